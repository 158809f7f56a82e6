"""What the machine offers."""

from tfcompat import _namespace
from tfcompat._runtime import gpu_device_name, is_built_with_cuda, is_gpu_available

__all__ = ["gpu_device_name", "is_built_with_cuda", "is_gpu_available"]

_namespace.install(__name__)
