"""TensorFlow 1's home of the TensorProto functions."""

from tfcompat import _namespace
from tfcompat._values.tensor_proto import make_ndarray, make_tensor_proto

__all__ = ["make_ndarray", "make_tensor_proto"]

_namespace.install(__name__)
