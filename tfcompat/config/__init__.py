"""Devices and threads."""

from tfcompat import _namespace
from tfcompat._api.control.functions import functions_run_eagerly, run_functions_eagerly
from tfcompat._api.control.functions import (
    functions_run_eagerly as experimental_functions_run_eagerly,
)
from tfcompat._api.control.functions import (
    run_functions_eagerly as experimental_run_functions_eagerly,
)
from tfcompat._graph.scopes import get_soft_device_placement, set_soft_device_placement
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
    "experimental_functions_run_eagerly",
    "experimental_run_functions_eagerly",
    "functions_run_eagerly",
    "get_soft_device_placement",
    "get_visible_devices",
    "list_logical_devices",
    "list_physical_devices",
    "run_functions_eagerly",
    "set_soft_device_placement",
    "set_visible_devices",
    "threading",
]

_namespace.install(__name__)
