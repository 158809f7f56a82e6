"""Older names for the device settings, and those on precision."""

from tfcompat import _namespace
from tfcompat._runtime import (
    enable_op_determinism,
    enable_tensor_float_32_execution,
    get_visible_devices,
    list_logical_devices,
    list_physical_devices,
    set_memory_growth,
    set_visible_devices,
)

__all__ = [
    "enable_op_determinism",
    "enable_tensor_float_32_execution",
    "get_visible_devices",
    "list_logical_devices",
    "list_physical_devices",
    "set_memory_growth",
    "set_visible_devices",
]

_namespace.install(__name__)
