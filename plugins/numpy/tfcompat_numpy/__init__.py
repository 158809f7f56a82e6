"""The NumPy backend: the readable reference, and the fallback for every other backend."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from tfcompat.plugin import Array, Backend, ElementType, FeatureKeys, Limits, Spans, hookimpl
from tfcompat_numpy import _examples, _hashes, _lists, _pixels, _png, _random, _records, _tensor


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


@hookimpl
def tfcompat_crc32c(data: bytes | bytearray | memoryview | Array, crc: int) -> int:
    return _records.crc32c(data, crc)


@hookimpl
def tfcompat_split_records(data: bytes | memoryview, limits: Limits) -> tuple[list[bytes], int]:
    return _records.split(bytes(data), limits.record_bytes)


@hookimpl
def tfcompat_find_records(data: bytes, limits: Limits) -> tuple[Array, int]:
    return _records.find(data, limits.record_bytes)


@hookimpl
def tfcompat_cut_spans(spans: Spans) -> Array:
    return np.array(_records.cut(spans), object)


@hookimpl
def tfcompat_read_records(
    descriptor: int, offset: int, size: int, limits: Limits
) -> tuple[list[bytes], int]:
    return _records.read(descriptor, offset, size, limits.record_bytes)


@hookimpl
def tfcompat_frame_records(records: list[bytes]) -> bytes:
    return _records.frame(records)


@hookimpl
def tfcompat_record_appender(
    pending: list[bytes], otherwise: Callable[[Any, int], int]
) -> Callable[[Any], None]:
    return _records.appender(pending, otherwise)


@hookimpl
def tfcompat_parse_examples(
    records: list[bytes], features: FeatureKeys
) -> list[tuple[Array, Array]]:
    return [column[:2] for column in _examples.parse(records, features, _examples.FEATURES)]


@hookimpl
def tfcompat_parse_example_spans(spans: Spans, features: FeatureKeys) -> list[tuple[Array, Array]]:
    return tfcompat_parse_examples(_records.cut(spans), features)


@hookimpl
def tfcompat_parse_feature_lists(
    records: list[bytes], features: FeatureKeys
) -> list[tuple[Array, Array, Array]]:
    return _examples.parse(records, features, _examples.FEATURE_LISTS)


@hookimpl
def tfcompat_sparse_indices(counts: Array) -> Array:
    return _examples.sparse_indices(counts)


@hookimpl
def tfcompat_hash_strings(strings: list[bytes], method: str, key: tuple[int, int]) -> Array:
    return np.array([_hashes.HASHES[method](data, key) for data in strings], np.uint64)


@hookimpl
def tfcompat_measure_strings(strings: Array) -> Array:
    return np.fromiter(map(len, strings.tolist()), np.int64, len(strings))


@hookimpl
def tfcompat_pack_numbers(values: Any, limits: Limits) -> Array | Literal[False]:
    return _lists.pack(values, limits)


@hookimpl
def tfcompat_philox(streams: Array, count: int) -> Array:
    return _random.philox(streams, count)


@hookimpl
def tfcompat_permute(words: Array) -> Array:
    return _random.permute(words)


@hookimpl
def tfcompat_interpolate(images: Array, rows: Array, columns: Array) -> Array:
    with np.errstate(all="ignore"):
        return _pixels.interpolate(images, rows, columns)


@hookimpl
def tfcompat_resample(
    images: Array, rows: Array, row_weights: Array, columns: Array, column_weights: Array
) -> Array:
    with np.errstate(all="ignore"):
        return _pixels.resample(images, rows, row_weights, columns, column_weights)


@hookimpl
def tfcompat_adjust_hue(pixels: Array, deltas: Array) -> Array:
    with np.errstate(all="ignore"):
        return _pixels.adjust_hue(pixels, deltas)


@hookimpl
def tfcompat_adjust_saturation(pixels: Array, factors: Array) -> Array:
    with np.errstate(all="ignore"):
        return _pixels.adjust_saturation(pixels, factors)


@hookimpl
def tfcompat_unfilter_png(lines: Array, pixel_bytes: int) -> Array:
    return _png.unfilter(lines, pixel_bytes)
