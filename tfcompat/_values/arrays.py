"""Helpers for the NumPy arrays inside tensors."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfcompat._values.dtypes import DType
from tfcompat.backends._selection import kernels
from tfcompat.plugin import Array

# Below this size a backend's threads and page advice gain nothing on NumPy's own copy.
LARGE_BYTES = 256 << 10


def copy(array: Array) -> Array:
    """A writable, aligned, C-ordered copy."""
    if array.nbytes < LARGE_BYTES or array.dtype.hasobject:
        return array.copy()
    copied: Array = kernels().copy(array)
    return copied


def aligned(array: Array) -> Array:
    """`array`, or a copy if it is misaligned: NumPy would be slower, and may round otherwise."""
    return array if array.flags.aligned else copy(array)


def export(array: Array) -> Any:
    """A value of the caller's own, as `Tensor.numpy()` gives it."""
    return copy(array) if array.ndim else array[()]


def box(value: object) -> Array:
    """A scalar array that holds `value`, such as one string, as it is."""
    array = np.empty((), object)
    array[()] = value
    return array


def string_lengths(strings: Array) -> Array:
    lengths: Array = kernels().measure_strings(strings.reshape(-1))
    return lengths.reshape(strings.shape)


def zeros(shape: Any, dtype: DType) -> Array:
    """An array of zeros, or of empty strings."""
    return np.full(shape, b"", object) if dtype.name == "string" else np.zeros(shape, dtype._numpy)


def cast(array: Array, dtype: DType) -> Array:
    """Convert numbers as C does: out-of-range integers wrap, and imaginary parts are dropped."""
    if array.dtype == dtype._numpy:
        return array
    if array.dtype.kind in "biu" and dtype.is_integer:  # Nothing below applies, or could warn.
        return array.astype(dtype._numpy)
    if array.dtype.kind == "c" and not dtype.is_complex:
        array = array.real
    with np.errstate(all="ignore"):
        if not np.can_cast(array.dtype, dtype._numpy, "unsafe"):  # between two ml_dtypes types
            array = array.astype(np.float32)
        return array.astype(dtype._numpy)
