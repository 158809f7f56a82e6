"""Strings as their bytes, characters or code points, and back. Text is UTF-8."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tfcompat._api.array import shapes
from tfcompat._api.math import reductions
from tfcompat._api.ragged.tensor import RaggedTensor
from tfcompat._api.strings.strings import ragged_rows, split_each
from tfcompat._graph.apply import apply, apply_all
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor


def _decoder(encoding: str, errors: str, mark: int, controls: bool) -> Callable[[Tensor], Any]:
    def decode(strings: Tensor) -> RaggedTensor:
        splits, points = apply_all(
            "UnicodeDecode",
            strings,
            input_encoding=encoding,
            errors=errors,
            replacement_char=mark,
            replace_control_characters=controls,
        )
        if strings.shape[0] is not None:
            splits = shapes.ensure_shape(splits, [strings.shape[0] + 1])
        return RaggedTensor.from_row_splits(points, splits, validate=False)

    return decode


def unicode_decode(
    input: Any,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = 65533,
    replace_control_characters: bool = False,
    name: str | None = None,
) -> Any:
    """Each string's code points, along a new, ragged dimension."""
    with name_scope_v1(name, "UnicodeDecode", [input]):
        decode = _decoder(input_encoding, errors, replacement_char, replace_control_characters)
        return split_each(input, decode)


def unicode_encode(
    input: Any,
    output_encoding: str,
    errors: str = "replace",
    replacement_char: int = 65533,
    name: str | None = None,
) -> Any:
    """Join the code points along the last dimension into strings."""

    def encode(points: Any) -> Any:
        if not isinstance(points, RaggedTensor):
            points = convert_to_tensor(points, dtypes.int32, name="input")
            if not points.shape.rank:
                raise ValueError(f"`input` must have a known rank from 1 up, not {points.shape}.")
            rows = shapes.shape(points)[:-1]
            flat = shapes.reshape(points, [reductions.reduce_prod(rows), shapes.shape(points)[-1]])
            strings = shapes.reshape(encode(RaggedTensor.from_tensor(flat)), rows)
            return shapes.ensure_shape(strings, points.shape[:-1])
        if points.shape.rank != 2:
            return points.with_values(encode(points.values))
        options: dict[str, Any] = {"errors": errors, "replacement_char": replacement_char}
        parts = points.values, points.row_splits
        return apply("UnicodeEncode", *parts, output_encoding=output_encoding, **options)

    with name_scope_v1(name, "UnicodeEncode", [input]):
        return encode(input)


def unicode_split(
    input: Any,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = 65533,
    name: str | None = None,
) -> Any:
    """Each string's characters, along a new, ragged dimension."""

    def characters(strings: Tensor) -> Any:
        points = _decoder(input_encoding, errors, replacement_char, False)(strings)
        return points.with_values(unicode_encode(points.values[:, None], input_encoding))

    with name_scope_v1(name, "UnicodeSplit", [input]):
        return split_each(input, characters)


def bytes_split(input: Any, name: str | None = None) -> Any:
    """Each string's bytes, as strings along a new, ragged dimension."""
    with name_scope_v1(name, "StringsByteSplit", [input]):
        return split_each(
            input, lambda rows: ragged_rows("StringSplit", rows, "", skip_empty=False)
        )
