"""Strings split into rows of words or bytes, and rows of words joined into n-grams."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tfcompat._api.array import joining, shapes
from tfcompat._api.ragged.tensor import RaggedTensor, dense_or_ragged
from tfcompat._graph.apply import apply_all
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._values import dtypes, nest
from tfcompat._values.tensor import Tensor


def split_each(input: Any, split_vector: Callable[[Tensor, bool], Any]) -> Any:
    """Split strings of any rank. A scalar gives a vector, and any other a ragged tensor.

    `split_vector` gets a vector, and whether only the values of its rows are wanted.
    """
    input = dense_or_ragged(input, dtypes.string, "input")
    if isinstance(input, RaggedTensor):
        parts = split_each(input.flat_values, split_vector)
        return nest.map_structure(input.with_flat_values, parts)
    if input.shape.rank is None:
        raise ValueError("Splitting strings needs the input's rank; use tf.ensure_shape first.")
    if input.shape.rank > 1:
        return split_each(RaggedTensor.from_tensor(input), split_vector)
    return split_vector(
        input if input.shape.rank else shapes.reshape(input, [1]), not input.shape.rank
    )


def _splitter(op_type: str, separator: Any, **attrs: Any) -> Callable[[Tensor, bool], Any]:
    def split_vector(strings: Tensor, flat: bool) -> Any:
        indices, values, shape = apply_all(op_type, strings, separator, **attrs)
        if flat:
            return values
        count = shape[0] if strings.shape[0] is None else int(strings.shape[0])
        return RaggedTensor.from_value_rowids(values, indices[:, 0], count, validate=False)

    return split_vector


def split(input: Any, sep: Any = None, maxsplit: int = -1, name: str | None = None) -> Any:
    """Split at `sep`, or at white space. A scalar gives a vector, and any other a ragged tensor."""
    with name_scope_v1(name, "StringSplit", [input]):
        input = dense_or_ragged(input, dtypes.string, "input")
        split_vector = _splitter("StringSplitV2", "" if sep is None else sep, maxsplit=maxsplit)
        if isinstance(input, Tensor) and not input.shape:  # It is taken for a vector.
            return split_vector(input, False)
        return split_each(input, split_vector)


def bytes_split(input: Any, name: str | None = None) -> Any:
    """Each string's bytes, as strings along a new, ragged dimension."""
    with name_scope_v1(name, "StringsByteSplit", [input]):
        return split_each(input, _splitter("StringSplit", "", skip_empty=False))


def ngrams(
    data: Any,
    ngram_width: Any,
    separator: str = " ",
    pad_values: Any = None,
    padding_width: int | None = None,
    preserve_short_sequences: bool = False,
    name: str | None = None,
) -> Any:
    """Join each run of `ngram_width` neighbours along the last axis. It may be several widths."""
    pads = pad_values[:2] if isinstance(pad_values, list | tuple) else [pad_values] * 2
    widths = ngram_width if isinstance(ngram_width, list | tuple) else [ngram_width]
    if pad_values is not None and not all(isinstance(pad, str | bytes) for pad in pads):
        raise TypeError("pad_values must be a string, tuple of strings, or None.")
    if padding_width is not None and (padding_width < 1 or pad_values is None):
        raise ValueError("padding_width must be greater than 0, and needs pad_values.")
    if any(width < 1 for width in widths):
        raise ValueError(f"All ngram_widths must be greater than 0. Got {ngram_width}.")

    def of_rows(words: Tensor, splits: Any) -> list[Tensor]:
        return apply_all(
            "StringNGrams",
            words,
            splits,
            separator=separator,
            ngram_widths=widths,
            left_pad=pads[0] or "",
            right_pad=pads[1] or "",
            pad_width=0 if pad_values is None else padding_width or -1,
            preserve_short_sequences=preserve_short_sequences,
        )

    def of(data: Any) -> Any:
        if isinstance(data, RaggedTensor):
            if data.values.shape.rank not in (None, 1) or data.ragged_rank > 1:
                return data.with_values(of(data.values))
            grams, splits = of_rows(data.values, data.row_splits)
            return RaggedTensor.from_row_splits(grams, splits, validate=False)
        if not data.shape.rank:
            raise ValueError(f"The data must have a known rank from 1 up, not {data.shape}.")
        if data.shape.rank == 1:
            return of_rows(data, joining.stack([0, shapes.size(data, dtypes.int64)]))[0]
        rows = of(RaggedTensor.from_tensor(data, ragged_rank=data.shape.rank - 1))
        return shapes.reshape(rows.flat_values, joining.concat([shapes.shape(data)[:-1], [-1]], 0))

    with name_scope_v1(name, "StringNGrams", [data]):
        return of(dense_or_ragged(data, dtypes.string, "data"))
