"""Devices and threads."""

from tfcompat import _namespace
from tfcompat._api.control.functions import functions_run_eagerly, run_functions_eagerly
from tfcompat._api.control.functions import (
    run_functions_eagerly as experimental_run_functions_eagerly,
)
from tfcompat._runtime import (
    LogicalDevice,
    PhysicalDevice,
    get_visible_devices,
    list_logical_devices,
    list_physical_devices,
    set_visible_devices,
)
from tfcompat.config import experimental, threading

__all__ = [
    "LogicalDevice",
    "PhysicalDevice",
    "experimental",
    "experimental_run_functions_eagerly",
    "functions_run_eagerly",
    "get_visible_devices",
    "list_logical_devices",
    "list_physical_devices",
    "run_functions_eagerly",
    "set_visible_devices",
    "threading",
]

_namespace.install(__name__)
