"""The C backend: SIMD and threads behind the same hooks as the NumPy one."""

from __future__ import annotations

import os

from tfcompat.plugin import Array, Backend, ElementType, Limits, hookimpl

try:
    import tfcompat_c._native as _native
except ModuleNotFoundError as error:
    if error.name != "tfcompat_c._native":
        raise
    raise ImportError(
        "tfcompat's C extension was not compiled for this Python. Install a C compiler and "
        "Python's headers, then reinstall tfcompat; set TFCOMPAT_REQUIRE_C=1 while you do, to "
        "see the compiler's errors."
    ) from None

if _level := os.environ.get("TFCOMPAT_SIMD"):
    if _level not in _native.simd_levels():
        raise ImportError(
            f"TFCOMPAT_SIMD is {_level!r}, but this CPU and build offer "
            f"{', '.join(_native.simd_levels())}. Set it to one of these, or unset it."
        )
    _native.set_simd(_level)


@hookimpl
def tfcompat_backend() -> Backend:
    return Backend(contract=1, summary=f"C, with threads and {_native.get_simd()} kernels")


@hookimpl
def tfcompat_set_threads(count: int) -> None:
    _native.set_threads(count)


@hookimpl
def tfcompat_parse_tensor(serialized: bytes, element: ElementType, limits: Limits) -> Array:
    return _native.parse_tensor(serialized, element, limits)


@hookimpl
def tfcompat_serialize_tensor(array: Array, element: ElementType) -> bytes:
    return _native.serialize_tensor(array, element)


@hookimpl
def tfcompat_linearize(array: Array, minor_to_major: tuple[int, ...]) -> Array:
    return _native.linearize(array, minor_to_major)


@hookimpl
def tfcompat_copy(array: Array) -> Array:
    return _native.copy(array)
