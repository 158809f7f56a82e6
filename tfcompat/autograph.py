"""AutoGraph's logging, which programs turn down as they start."""

from tfcompat import _namespace
from tfcompat._runtime import set_autograph_verbosity as set_verbosity

__all__ = ["set_verbosity"]

_namespace.install(__name__)
