"""Between values and TensorProtos."""

from tfcompat import _namespace
from tfcompat._values.specs import is_tensor
from tfcompat._values.tensor_proto import make_ndarray as MakeNdarray
from tfcompat._values.tensor_proto import make_tensor_proto

__all__ = ["MakeNdarray", "is_tensor", "make_tensor_proto"]

_namespace.install(__name__)
