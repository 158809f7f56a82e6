"""Ops on strings, which are bytes."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from tfcompat._api.array import shapes
from tfcompat._api.math import reductions
from tfcompat._api.math.elementwise import on_values
from tfcompat._api.ragged.tensor import RaggedTensor
from tfcompat._graph.apply import apply, apply_all
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._values import dtypes
from tfcompat._values.specs import RAGGED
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


def join(inputs: Any, separator: str = "", name: str | None = None) -> Any:
    """Join the corresponding strings of a list of tensors."""
    if isinstance(inputs, list | tuple) and not inputs:
        return convert_to_tensor("", name=name)
    return on_values(
        lambda *parts: apply("StringJoin", parts, separator=separator, name=name), *inputs
    )


def reduce_join(
    inputs: Any,
    axis: Any = None,
    keepdims: bool = False,
    separator: str = "",
    name: str | None = None,
) -> Tensor:
    """Join the strings along `axis`, or all of them."""
    if isinstance(inputs, RaggedTensor):
        dense = functools.partial(reduce_join, separator=separator)
        return RAGGED["reduce"]("Join", dense, inputs, axis, keepdims, name, separator=separator)
    inputs = convert_to_tensor(inputs, dtypes.string)
    axis = reductions.every_axis(inputs)[::-1] if axis is None else axis
    return apply("ReduceJoin", inputs, axis, keep_dims=keepdims, separator=separator, name=name)


def ragged_rows(op_type: str, strings: Tensor, *others: Any, **options: Any) -> RaggedTensor:
    """The result of an op that splits a vector of strings into a sparse matrix."""
    indices, values, shape = apply_all(op_type, strings, *others, **options)
    count = shape[0] if strings.shape[0] is None else strings.shape[0]
    return RaggedTensor.from_value_rowids(values, indices[:, 0], count, validate=False)


def split_each(input: Any, split_vector: Callable[[Tensor], RaggedTensor]) -> Any:
    """Split strings of any rank. A scalar gives a vector, and any other a ragged tensor."""
    if isinstance(input, RaggedTensor):
        return input.with_flat_values(split_each(input.flat_values, split_vector))
    input = convert_to_tensor(input, dtypes.string, name="input")
    if input.shape.rank is None:
        raise ValueError("Splitting strings needs the input's rank; use tf.ensure_shape first.")
    if input.shape.rank > 1:
        return split_each(RaggedTensor.from_tensor(input), split_vector)
    rows = split_vector(shapes.reshape(input, [-1]))
    return rows if input.shape.rank else rows.values


def split(input: Any, sep: Any = None, maxsplit: int = -1, name: str | None = None) -> Any:
    """Split at `sep`, or at white space. A scalar gives a vector, and any other a ragged tensor."""
    sep = "" if sep is None else sep
    with name_scope_v1(name, "StringSplit", [input]):
        return split_each(
            input, lambda rows: ragged_rows("StringSplitV2", rows, sep, maxsplit=maxsplit)
        )


def to_number(input: Any, out_type: Any = dtypes.float32, name: str | None = None) -> Any:
    """Read each string as a decimal number."""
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
