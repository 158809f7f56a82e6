"""The NumPy backend: the readable reference, and the fallback for every other backend."""

from __future__ import annotations

import numpy as np

from tfcompat.plugin import Array, Backend, ElementType, Limits, hookimpl
from tfcompat_numpy import _tensor


@hookimpl
def tfcompat_backend() -> Backend:
    return Backend(contract=1, summary="the reference, in Python and NumPy")


@hookimpl
def tfcompat_set_threads(count: int) -> None:
    """Every kernel runs on the calling thread, which is within any count."""


@hookimpl
def tfcompat_parse_tensor(serialized: bytes, element: ElementType, limits: Limits) -> Array:
    return _tensor.parse(serialized, element, limits)


@hookimpl
def tfcompat_serialize_tensor(array: Array, element: ElementType) -> bytes:
    return _tensor.serialize(array, element)


@hookimpl
def tfcompat_linearize(array: Array, minor_to_major: tuple[int, ...]) -> Array:
    moved = _tensor.as_bits(array).transpose(minor_to_major[::-1]).copy()
    return moved.reshape(-1).view(np.uint8)


@hookimpl
def tfcompat_copy(array: Array) -> Array:
    return _tensor.as_bits(array).copy().view(array.dtype)
