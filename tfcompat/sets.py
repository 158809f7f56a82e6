"""Sets, along the last axis of dense or sparse tensors."""

from tfcompat import _namespace
from tfcompat._api.sparse.sets import difference, intersection, size, union

__all__ = ["difference", "intersection", "size", "union"]

_namespace.install(__name__)
