"""The C backend: SIMD and threads behind the same hooks as the NumPy one."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any, Literal

from tfcompat.plugin import Array, Backend, ElementType, FeatureKeys, Limits, Spans, hookimpl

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


@hookimpl
def tfcompat_crc32c(data: bytes | bytearray | memoryview | Array, crc: int) -> int:
    return _native.crc32c(data, crc)


@hookimpl
def tfcompat_split_records(data: bytes | memoryview, limits: Limits) -> tuple[list[bytes], int]:
    return _native.split_records(data, limits)


@hookimpl
def tfcompat_find_records(data: bytes, limits: Limits) -> tuple[Array, int]:
    return _native.find_records(data, limits)


@hookimpl
def tfcompat_cut_spans(spans: Spans) -> Array:
    return _native.cut_spans(spans)


@hookimpl
def tfcompat_read_records(
    descriptor: int, offset: int, size: int, limits: Limits
) -> tuple[list[bytes], int]:
    return _native.read_records(descriptor, offset, size, limits)


@hookimpl
def tfcompat_frame_records(records: list[bytes]) -> bytes:
    return _native.frame_records(records)


@hookimpl
def tfcompat_record_appender(
    pending: list[bytes], otherwise: Callable[[Any, int], int]
) -> Callable[[Any], None]:
    return _native.record_appender(pending, otherwise)


@hookimpl
def tfcompat_parse_examples(
    records: list[bytes], features: FeatureKeys
) -> list[tuple[Array, Array]]:
    return _native.parse_examples(records, features)


@hookimpl
def tfcompat_parse_example_spans(spans: Spans, features: FeatureKeys) -> list[tuple[Array, Array]]:
    return _native.parse_example_spans(spans, features)


@hookimpl
def tfcompat_parse_feature_lists(
    records: list[bytes], features: FeatureKeys
) -> list[tuple[Array, Array, Array]]:
    return _native.parse_feature_lists(records, features)


@hookimpl
def tfcompat_sparse_indices(counts: Array) -> Array:
    return _native.sparse_indices(counts)


@hookimpl
def tfcompat_hash_strings(strings: list[bytes], method: str, key: tuple[int, int]) -> Array:
    return _native.hash_strings(strings, method, key)


@hookimpl
def tfcompat_measure_strings(strings: Array) -> Array:
    return _native.measure_strings(strings)


@hookimpl
def tfcompat_pack_numbers(values: Any, limits: Limits) -> Array | Literal[False]:
    return _native.pack_numbers(values, limits)


@hookimpl
def tfcompat_philox(streams: Array, count: int) -> Array:
    return _native.philox(streams, count)


@hookimpl
def tfcompat_permute(words: Array) -> Array:
    return _native.permute(words)


@hookimpl
def tfcompat_interpolate(images: Array, rows: Array, columns: Array) -> Array:
    return _native.interpolate(images, rows, columns)


@hookimpl
def tfcompat_resample(
    images: Array, rows: Array, row_weights: Array, columns: Array, column_weights: Array
) -> Array:
    return _native.resample(images, rows, row_weights, columns, column_weights)


@hookimpl
def tfcompat_adjust_hue(pixels: Array, deltas: Array) -> Array:
    return _native.adjust_hue(pixels, deltas)


@hookimpl
def tfcompat_adjust_saturation(pixels: Array, factors: Array) -> Array:
    return _native.adjust_saturation(pixels, factors)


@hookimpl
def tfcompat_unfilter_png(lines: Array, pixel_bytes: int) -> Array:
    return _native.unfilter_png(lines, pixel_bytes)
