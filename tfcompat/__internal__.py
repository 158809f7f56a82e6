"""The few names that libraries take from `tf.__internal__`."""

from tfcompat import _namespace
from tfcompat._values.tensor import EagerTensor

__all__ = ["EagerTensor"]

_namespace.install(__name__)
_namespace.view(f"{__name__}.tracking", _namespace.borrow("tfcompat._api.state.trackable"))
