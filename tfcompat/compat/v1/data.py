"""tf.data, with TensorFlow 1's Iterator."""

from tfcompat import _namespace
from tfcompat._data.graph_iterators import GraphIterator as Iterator

__all__ = ["Iterator"]

_namespace.install(__name__, fallback=_namespace.borrow("tfcompat.data"))
