"""TensorInfos."""

from tfcompat import _namespace
from tfcompat._models.tensor_info import deprecated_build_tensor_info as build_tensor_info
from tfcompat._models.tensor_info import get_tensor_from_tensor_info

__all__ = ["build_tensor_info", "get_tensor_from_tensor_info"]

_namespace.install(__name__)
