"""AutoGraph, which turns Python's control flow on tensors into ops."""

from tfcompat import _namespace
from tfcompat._api.control.autograph import set_verbosity, to_graph
from tfcompat.autograph import experimental

__all__ = ["experimental", "set_verbosity", "to_graph"]

_namespace.install(__name__)
