"""Devices and threads."""

from tfcompat import _namespace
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
    "get_visible_devices",
    "list_logical_devices",
    "list_physical_devices",
    "set_visible_devices",
    "threading",
]

_namespace.install(__name__)
