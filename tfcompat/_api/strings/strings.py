"""Ops on strings, which are bytes."""

from __future__ import annotations

from typing import Any

from tfcompat._api.dispatch import dispatching
from tfcompat._api.math import reductions
from tfcompat._api.math.elementwise import on_values
from tfcompat._graph.apply import apply
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor


def on_strings(op_type: str, input: Any, *others: Any, **options: Any) -> Any:
    return on_values(lambda values: apply(op_type, values, *others, **options), input)


def length(input: Any, unit: str = "BYTE", name: str | None = None) -> Any:
    """Count each string's bytes, or with unit="UTF8_CHAR" its characters."""
    return on_strings("StringLength", input, unit=unit, name=name)


def lower(input: Any, encoding: str = "", name: str | None = None) -> Any:
    """Make ASCII letters lowercase, or with encoding="utf-8" all letters."""
    return on_strings("StringLower", input, encoding=encoding, name=name)


def upper(input: Any, encoding: str = "", name: str | None = None) -> Any:
    """Make ASCII letters uppercase, or with encoding="utf-8" all letters."""
    return on_strings("StringUpper", input, encoding=encoding, name=name)


def strip(input: Any, name: str | None = None) -> Any:
    """Remove ASCII white space from both ends."""
    return on_strings("StringStrip", input, name=name)


def substr(input: Any, pos: Any, len: Any, unit: str = "BYTE", name: str | None = None) -> Any:
    """Take at most `len` bytes or characters from `pos`, which may count from the end."""
    return on_strings("Substr", input, pos, len, unit=unit, name=name)


@dispatching
def join(inputs: Any, separator: str = "", name: str | None = None) -> Any:
    """Join the corresponding strings of a list of tensors."""
    if isinstance(inputs, list | tuple) and not inputs:
        return convert_to_tensor("", name=name)
    return apply("StringJoin", list(inputs), separator=separator, name=name)


@dispatching
def reduce_join(
    inputs: Any,
    axis: Any = None,
    keepdims: bool = False,
    separator: str = "",
    name: str | None = None,
) -> Tensor:
    """Join the strings along `axis`, or all of them."""
    inputs = convert_to_tensor(inputs, dtypes.string)
    axis = reductions.every_axis(inputs)[::-1] if axis is None else axis
    return apply("ReduceJoin", inputs, axis, keep_dims=keepdims, separator=separator, name=name)


def unsorted_segment_join(
    inputs: Any, segment_ids: Any, num_segments: Any, separator: str = "", name: str | None = None
) -> Tensor:
    """Join the strings that have the same segment id, in their order."""
    parts = inputs, segment_ids, num_segments
    return apply("UnsortedSegmentJoin", *parts, separator=separator, name=name)


def to_hash_bucket_fast(input: Any, num_buckets: int, name: str | None = None) -> Any:
    """Each string's FarmHash fingerprint, modulo `num_buckets`."""
    return on_strings("StringToHashBucketFast", input, num_buckets=num_buckets, name=name)


def to_hash_bucket_strong(input: Any, num_buckets: int, key: Any, name: str | None = None) -> Any:
    """Each string's SipHash under `key`, which is two integers, modulo `num_buckets`."""
    return on_strings(
        "StringToHashBucketStrong", input, num_buckets=num_buckets, key=key, name=name
    )


def to_hash_bucket(input: Any, num_buckets: int, name: str | None = None) -> Any:
    """Each string's hash, by TensorFlow's oldest method, modulo `num_buckets`."""
    return on_strings("StringToHashBucket", input, num_buckets=num_buckets, name=name)


def fingerprint(data: Any, method: Any = "farmhash64", name: str | None = None) -> Tensor:
    """Eight bytes that stand for each entry of the first axis."""
    return apply("Fingerprint", data, method, name=name)


def to_number(input: Any, out_type: Any = dtypes.float32, name: str | None = None) -> Any:
    """Read each string as a number."""
    return on_strings("StringToNumber", input, out_type=out_type, name=name)


def as_string(
    input: Any,
    precision: int = -1,
    scientific: bool = False,
    shortest: bool = False,
    width: int = -1,
    fill: str = "",
    name: str | None = None,
) -> Any:
    """Format each element as C's printf does."""
    options = {"precision": precision, "scientific": scientific, "shortest": shortest}
    return on_strings("AsString", input, width=width, fill=fill, name=name, **options)


def encode_base64(input: Any, pad: bool = False, name: str | None = None) -> Any:
    """Encode in web-safe base64, which has - and _ for + and /."""
    return on_strings("EncodeBase64", input, pad=pad, name=name)


def decode_base64(input: Any, name: str | None = None) -> Any:
    """Decode web-safe base64, padded or not."""
    return on_strings("DecodeBase64", input, name=name)
