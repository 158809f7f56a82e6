"""Strings as their characters or code points, and back."""

from __future__ import annotations

from typing import Any

from tfcompat._api.array import creation, shapes
from tfcompat._api.math import reductions
from tfcompat._api.ragged.tensor import RaggedTensor, dense_or_ragged
from tfcompat._api.strings.splitting import split_each
from tfcompat._api.strings.strings import on_strings
from tfcompat._graph.apply import apply, apply_all
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor


def _decode(op_type: str, input: Any, encoding: str, errors: str, mark: int, controls: bool) -> Any:
    """A tuple of the code points and, if the op has them, their offsets."""

    def decode(strings: Tensor, flat: bool) -> Any:
        splits, *parts = apply_all(
            op_type,
            strings,
            input_encoding=encoding,
            errors=errors,
            replacement_char=mark,
            replace_control_characters=controls,
        )
        return tuple(
            part if flat else RaggedTensor.from_row_splits(part, splits, validate=False)
            for part in parts
        )

    return split_each(input, decode)


def unicode_decode(
    input: Any,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = 65533,
    replace_control_characters: bool = False,
    name: str | None = None,
) -> Any:
    """Each string's code points, along a new, ragged dimension."""
    options = input_encoding, errors, replacement_char, replace_control_characters
    with name_scope_v1(name, "UnicodeDecode", [input]):
        return _decode("UnicodeDecode", input, *options)[0]


def unicode_decode_with_offsets(
    input: Any,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = 65533,
    replace_control_characters: bool = False,
    name: str | None = None,
) -> Any:
    """Each string's code points, and the byte at which each starts."""
    options = input_encoding, errors, replacement_char, replace_control_characters
    with name_scope_v1(name, "UnicodeDecodeWithOffsets", [input]):
        return _decode("UnicodeDecodeWithOffsets", input, *options)


def unicode_encode(
    input: Any,
    output_encoding: str,
    errors: str = "replace",
    replacement_char: int = 65533,
    name: str | None = None,
) -> Any:
    """Join the code points along the last dimension into strings."""

    def encode(points: Any) -> Any:
        if not points.shape.rank:
            raise ValueError(f"`input` must have a known rank from 1 up, not {points.shape}.")
        if not isinstance(points, RaggedTensor):
            sizes = shapes.shape(points, dtypes.int64)
            flat, count = shapes.reshape(points, [-1]), reductions.reduce_prod(sizes[:-1])
            rows = RaggedTensor.from_uniform_row_length(flat, sizes[-1], count, validate=False)
            strings = shapes.reshape(encode(rows), sizes[:-1])
            strings.set_shape(points.shape[:-1])
            return strings
        if points.shape.rank != 2:
            return points.with_values(encode(points.values))
        options: dict[str, Any] = {"errors": errors, "replacement_char": replacement_char}
        parts = points.values, points.row_splits
        return apply("UnicodeEncode", *parts, output_encoding=output_encoding, **options)

    with name_scope_v1(name, "UnicodeEncode", [input]):
        return encode(dense_or_ragged(input, None, "input"))


def _characters(points: Any, *options: Any) -> Any:
    if isinstance(points, RaggedTensor):
        return points.with_flat_values(_characters(points.flat_values, *options))
    splits = creation.range(shapes.size(points, dtypes.int64) + 1)
    return unicode_encode(RaggedTensor.from_row_splits(points, splits, validate=False), *options)


def unicode_split(
    input: Any,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = 65533,
    name: str | None = None,
) -> Any:
    """Each string's characters, along a new, ragged dimension."""
    options = input_encoding, errors, replacement_char
    with name_scope_v1(name, "UnicodeSplit", [input]):
        return _characters(unicode_decode(input, *options), *options)


def unicode_split_with_offsets(
    input: Any,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = 65533,
    name: str | None = None,
) -> tuple[Any, Any]:
    """Each string's characters, and the byte at which each starts."""
    options = input_encoding, errors, replacement_char
    with name_scope_v1(name, "UnicodeSplitWithOffsets", [input]):
        points, offsets = unicode_decode_with_offsets(input, *options)
        return _characters(points, *options), offsets


def unicode_transcode(
    input: Any,
    input_encoding: str,
    output_encoding: str,
    errors: str = "replace",
    replacement_char: int = 65533,
    replace_control_characters: bool = False,
    name: str | None = None,
) -> Any:
    """Convert each string to UTF-8, UTF-16-BE or UTF-32-BE."""
    return on_strings(
        "UnicodeTranscode",
        input,
        input_encoding=input_encoding,
        output_encoding=output_encoding,
        errors=errors,
        replacement_char=replacement_char,
        replace_control_characters=replace_control_characters,
        name=name,
    )


def unicode_script(input: Any, name: str | None = None) -> Any:
    """ICU's number for the script of each code point, such as 25 for Latin; -1 if it is none."""
    return on_strings("UnicodeScript", input, name=name)
