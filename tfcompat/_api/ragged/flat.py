"""Functions that act on the flat values of ragged tensors, and keep their rows."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tfcompat._api.array import expansion, indexing, shapes
from tfcompat._api.math import functions
from tfcompat._api.math.elementwise import equal
from tfcompat._api.nn import activations
from tfcompat._api.parsing import raw_bytes
from tfcompat._api.ragged import broadcasting, levels, partitions
from tfcompat._api.ragged.tensor import RaggedTensor, dense_or_ragged
from tfcompat._api.strings import patterns, printing, strings
from tfcompat._values import dtypes, nest
from tfcompat._values.ragged_value import RaggedTensorValue


def map_flat_values(op: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Call `op` with the flat values of ragged arguments, and give its result their rows."""
    given = nest.flatten((args, kwargs))
    leaves = [dense_or_ragged(x) if isinstance(x, RaggedTensorValue) else x for x in given]
    ragged = levels.matched(x for x in leaves if isinstance(x, RaggedTensor))[0]
    if not ragged:
        return op(*args, **kwargs)
    if len({x.ragged_rank for x in ragged}) > 1:
        raise ValueError("The ragged arguments must all have the same ragged_rank.")
    if len({x.flat_values.shape[0] for x in ragged} - {None}) > 1:
        raise ValueError("The ragged arguments must all have the same number of flat values.")
    flat = [x.flat_values if isinstance(x, RaggedTensor) else x for x in leaves]
    args, kwargs = nest.pack_sequence_as((args, kwargs), flat)
    return broadcasting.checked_rows(ragged[0], ragged[1:]).with_flat_values(op(*args, **kwargs))


def add_n(inputs: Any) -> Any:
    return map_flat_values(functions.add_n, inputs)


def join(inputs: Any, separator: str) -> Any:
    return map_flat_values(strings.join, inputs, separator)


def bitcast(input: RaggedTensor, type: Any) -> RaggedTensor:
    if input.dtype.size < dtypes.as_dtype(type).size and input.flat_values.shape.rank == 1:
        raise ValueError("A wider dtype takes up the last axis, which therefore must be dense.")
    return input.with_flat_values(raw_bytes.bitcast(input.flat_values, type))


def one_hot(indices: RaggedTensor, depth: Any, on: Any, off: Any, axis: Any, dtype: Any) -> Any:
    if isinstance(axis, int) and axis >= 0:
        if axis <= indices.ragged_rank:
            raise ValueError(f"`axis`, {axis}, must exceed the ragged_rank, {indices.ragged_rank}.")
        axis -= indices.ragged_rank
    return map_flat_values(expansion.one_hot, indices, depth, on, off, axis, dtype)


def _refuse_noise_shape(noise_shape: Any) -> None:
    if noise_shape is not None:
        raise ValueError("A ragged tensor takes no noise_shape.")


def dropout(x: RaggedTensor, rate: Any, noise_shape: Any, seed: Any) -> Any:
    _refuse_noise_shape(noise_shape)
    return map_flat_values(activations.dropout, x, rate, seed=seed)


def stateless_dropout(x: RaggedTensor, rate: Any, seed: Any, rng_alg: Any, noise_shape: Any) -> Any:
    _refuse_noise_shape(noise_shape)
    return map_flat_values(activations.stateless_dropout, x, rate, seed, rng_alg)


def _text(ragged: RaggedTensor, summarize: int | None) -> Any:
    """Nested brackets, with at most `summarize` entries from each end of a row."""
    whole = shapes.expand_dims(ragged, 0)
    rows = levels.as_rows(whole, ragged.row_splits.dtype, levels.rank_of(ragged))
    if ragged.dtype is dtypes.string:
        texts = "'" + patterns.regex_replace(rows.flat_values, r"['\\]", r"\\\0") + "'"
    else:
        texts = strings.as_string(rows.flat_values)
    for level in reversed(rows._levels):
        row, place = partitions.places(level.row_splits)
        if summarize not in (None, -1):
            length = indexing.gather(level.row_lengths(), row)
            hidden = (place >= summarize) & (place < length - summarize)
            kept = ~hidden | equal(place, summarize)
            texts = indexing.boolean_mask(indexing.where(hidden, "...", texts), kept)
            row = indexing.boolean_mask(row, kept)
        texts = "[" + strings.unsorted_segment_join(texts, row, level.nrows(), ", ") + "]"
    return texts[0]


def format(template: str, inputs: Any, placeholder: str, summarize: int) -> Any:
    if not (summarize in (None, -1) or (isinstance(summarize, int) and summarize > 0)):
        raise ValueError(f"`summarize` must be -1 or a positive int, not {summarize!r}.")
    inputs = inputs if isinstance(inputs, list | tuple) else [inputs]
    first, *tails = template.split(placeholder)
    if len(tails) != len(inputs):
        raise ValueError(f"{template!r} needs one {placeholder} for each of {len(inputs)} tensors.")
    pieces: list[Any] = [first]
    for value, tail in zip(map(dense_or_ragged, inputs), tails, strict=True):
        ragged = isinstance(value, RaggedTensor)
        pieces += [
            _text(value, summarize) if ragged else printing.format("{}", value, "{}", summarize),
            tail,
        ]
    return strings.join(pieces)
