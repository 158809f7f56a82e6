"""Exports host arrays through DLPack."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfcompat._values import arrays
from tfcompat._values.dtypes import DType
from tfcompat.plugin import Array

HOST = (1, 0)  # kDLCPU, device 0

# DLDataTypeCode for the types that NumPy does not export.
_TYPE_CODES = {
    "bfloat16": 4,
    "float8_e4m3b11fnuz": 9,
    "float8_e4m3fn": 10,
    "float8_e4m3fnuz": 11,
    "float8_e5m2": 12,
    "float8_e5m2fnuz": 13,
}
_EXPORTS_READ_ONLY = tuple(map(int, np.__version__.split(".")[:2])) >= (2, 1)


def _relabel(capsule: object, code: int, versioned: bool) -> None:
    """Overwrite `DLTensor.dtype.code` in a capsule that nobody else has seen."""
    import ctypes

    pointer = ctypes.sizeof(ctypes.c_void_p)
    prototype = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    get_pointer = prototype(("PyCapsule_GetPointer", ctypes.pythonapi))
    address = get_pointer(capsule, b"dltensor_versioned" if versioned else b"dltensor")
    if versioned:  # The tensor follows a version, a context, a deleter and flags.
        address += 8 + 2 * pointer + 8
    # The dtype follows the data pointer, the device and the rank.
    ctypes.c_uint8.from_address(address + pointer + 8 + 4).value = code


def export(
    array: Array,
    dtype: DType,
    stream: Any,
    max_version: tuple[int, int] | None,
    dl_device: tuple[int, int] | None,
    copy: bool | None,
) -> Any:
    """A capsule for `array` that is marked read-only, or else holds a copy."""
    if dl_device is not None and tuple(dl_device) != HOST:
        raise BufferError(f"This tensor is on the host and cannot be exported to {dl_device}.")
    code = _TYPE_CODES.get(dtype.name)
    if code is not None:
        array = array.view(f"u{array.itemsize}")
    elif array.dtype.kind not in "biufc":
        raise BufferError(f"DLPack cannot hold a tensor of dtype {dtype.name}.")
    # Before version 1 a capsule cannot say that it is read-only.
    versioned = _EXPORTS_READ_ONLY and max_version is not None and max_version[0] >= 1
    if copy or not (versioned and array.flags.aligned and array.flags.c_contiguous):
        if copy is False:
            raise BufferError(
                "This tensor is misaligned or strided, or the consumer could write it."
            )
        array = arrays.copy(array)
    else:
        array = array.view()
        array.flags.writeable = False
    options: dict[str, Any] = {"max_version": max_version} if versioned else {}
    capsule = array.__dlpack__(stream=stream, **options)
    if code is not None:
        _relabel(capsule, code, versioned)
    return capsule
