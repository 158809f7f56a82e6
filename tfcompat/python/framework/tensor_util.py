"""Between values and TensorProtos."""

from tfcompat import _namespace
from tfcompat._graph.inference import get_static_value as constant_value
from tfcompat._values.specs import is_tensor
from tfcompat._values.tensor_proto import make_ndarray as MakeNdarray
from tfcompat._values.tensor_proto import make_tensor_proto

__all__ = ["MakeNdarray", "constant_value", "is_tensor", "make_tensor_proto"]

_namespace.install(__name__)
