"""Python objects in checkpoints."""

from tfcompat import _namespace
from tfcompat._api.state.trackable import PythonState

__all__ = ["PythonState"]

_namespace.install(__name__)
