"""Ops that join strings: side by side, along axes, by segment, and into n-grams."""

from __future__ import annotations

import itertools
import math
from typing import Any

import numpy as np

from tfcompat import errors, limits
from tfcompat._graph.batches import Call, Outputs, Same
from tfcompat._graph.registry import op
from tfcompat._ops import batched, rows, rules
from tfcompat._ops.math import reductions
from tfcompat._ops.strings.strings import vector
from tfcompat._values import arrays
from tfcompat._values.shape import SCALAR, UNKNOWN, TensorShape
from tfcompat._values.tensor import Tensor
from tfcompat.backends._selection import kernels
from tfcompat.plugin import Array


def _side_by_side(inputs: Any, separator: bytes) -> Array:
    shape = np.broadcast_shapes(*{array.shape for array in inputs})
    count = math.prod(shape)
    repeated = sum(len(array.item()) for array in inputs if not array.ndim)
    limits._check_gain("Joining", (count - 1) * repeated + count * len(separator) * len(inputs))
    parts = [x if x.shape == shape else np.broadcast_to(x, shape) for x in inputs]
    texts = map(separator.join, zip(*[part.ravel().tolist() for part in parts], strict=True))
    return (vector(texts, count) if inputs else vector([b""])).reshape(shape)


def _join_shape(inputs: list[Tensor]) -> TensorShape:
    shape = SCALAR if all(tensor.shape.rank == 0 for tensor in inputs) else UNKNOWN
    for tensor in inputs:
        shape = shape.merge_with(tensor.shape) if tensor.shape.rank else shape
    return shape


@batched.checking
def _join_batch(call: Call, *inputs: Any) -> Outputs:
    shapes: set[Any] = {x.array.shape for x in inputs if isinstance(x, Same)}
    shapes |= {x.shape[1:] for x in inputs if isinstance(x, np.ndarray)}
    shapes |= {(None, *x[0].shape[1:]) for x in inputs if isinstance(x, list)}
    if len(shapes - {()}) > 1:
        return None
    unchecked = call._replace(run=lambda *x: [_side_by_side(x, call.attrs["separator"])])
    return batched.elementwise(unchecked, *inputs)


@op("StringJoin", shape=_join_shape, batch=_join_batch)
def _join(inputs: list[Array], *, separator: bytes) -> Array:
    if len({array.shape for array in inputs} - {()}) > 1:
        raise ValueError("The inputs must be scalars, or all of one shape")
    return _side_by_side(inputs, separator)


def _joined_axes(axis: Array, rank: int) -> list[int]:
    given = axis.ravel().tolist()
    if not all(-rank <= one < rank for one in given):
        message = f"Invalid reduction dimensions {given} for an input of rank {rank}."
        raise errors.OutOfRangeError(None, None, message)
    axes = [one % rank for one in given]
    if len(set(axes)) < len(axes):
        raise ValueError(f"Duplicate reduction dimension in {given}")
    return axes


@batched.checking
def _reduce_join_batch(call: Call, inputs: Any, axis: Any) -> Outputs:
    if not isinstance(axis, Same):
        return None
    if not isinstance(inputs, list):
        return call.run(inputs, np.array(_joined_axes(axis.array, inputs.ndim - 1), int) + 1)
    if any(row.ndim != 1 for row in inputs) or _joined_axes(axis.array, 1) != [0]:
        return None
    separator = call.attrs["separator"]
    limits._check_gain("Joining", sum(map(len, inputs)) * len(separator))
    texts = vector(map(separator.join, map(np.ndarray.tolist, inputs)), call.length)
    return [texts[:, None] if call.attrs["keep_dims"] else texts]


@op("ReduceJoin", shape=reductions.reduced_shape, batch=_reduce_join_batch)
def _reduce_join(inputs: Array, axis: Array, *, keep_dims: bool, separator: bytes) -> Array:
    axes = _joined_axes(axis, inputs.ndim)[::-1]  # The first that is listed varies fastest.
    kept = [one for one in range(inputs.ndim) if one not in axes]
    shape = [inputs.shape[one] for one in kept]
    count = math.prod(shape)
    limits._check_gain("Joining", inputs.size * len(separator) + 8 * (count - inputs.size))
    table = inputs.transpose(kept + axes).reshape(count, inputs.size // max(count, 1))
    joined = vector(map(separator.join, table.tolist()), count).reshape(shape)
    return np.expand_dims(joined, tuple(axes)) if keep_dims else joined


def _segment_shape(inputs: Tensor, ids: Tensor, count: Tensor) -> Any:
    if not (inputs.shape and ids.shape):
        return UNKNOWN
    return [rules.static_int(count), *inputs.shape[len(ids.shape) :]]


@op("UnsortedSegmentJoin", shape=_segment_shape)
def _segment_join(inputs: Array, ids: Array, num_segments: Array, *, separator: bytes) -> Array:
    count, inner = rules.one(num_segments, "num_segments"), inputs.shape[ids.ndim :]
    if not ids.ndim or inputs.shape[: ids.ndim] != ids.shape:
        raise ValueError(f"The shape of the segment ids, {ids.shape}, must start {inputs.shape}")
    if count < 0 or ((ids < 0) | (ids >= count)).any():
        raise ValueError(f"Segment ids must be from 0 to below num_segments, {count}")
    limits._check_fill("Joining segments", (count, *inner), inputs.nbytes, 8)
    limits._check_gain("Joining", inputs.size * len(separator))
    order = np.argsort(ids.ravel(), kind="stable")
    bounds = np.searchsorted(ids.ravel()[order], np.arange(count + 1)).tolist()
    columns = inputs.reshape(ids.size, math.prod(inner))[order].T.tolist()
    joined = vector(  # A segment's leading empty strings get no separators.
        separator.join(itertools.dropwhile(b"".__eq__, column[start:stop]))
        for start, stop in itertools.pairwise(bounds)
        for column in columns
    )
    return joined.reshape(count, *inner)


def _ngrams_batch(call: Call, data: Any, splits: Any) -> Outputs:
    flat = rows.joined(data, call.length)
    if isinstance(splits, Same):
        splits = np.broadcast_to(splits.array, (call.length, *splits.array.shape))
    if flat is None or flat[0].ndim != 1 or isinstance(splits, list) or splits.shape[1:] != (2,):
        return None
    words, bounds = flat
    lengths = np.diff(bounds)
    if splits[:, 0].any() or (splits[:, 1] != lengths).any():
        return None
    filled = lengths > 0  # An element without words has no n-grams, not even of padding.
    grams, found = call.run(words, rows.splits_of(lengths[filled]))
    counts = np.zeros((call.length, 2), splits.dtype)
    counts[filled, 1] = np.diff(found)
    return [rows.Rows(grams, rows.splits_of(counts[:, 1])), counts]


def _cut_ngrams(
    text: bytes, sizes: Array, gap: int, splits: Array, widths: list[int]
) -> tuple[Array, Array]:
    """Without padding, each n-gram is a piece of the `text` that all the words make."""
    ends = np.cumsum(sizes + gap)
    starts, lengths = ends - sizes - gap, splits[1:] - splits[:-1]
    counts = np.maximum(lengths[:, None] + 1 - np.array(widths), 0)  # For each row and width.
    runs = rows.splits_of(counts.ravel())
    shifts = splits[:-1, None] - runs[:-1].reshape(counts.shape)
    first = np.arange(runs[-1]) + shifts.ravel().repeat(counts.ravel())
    more = widths[0] if len(widths) == 1 else np.tile(widths, len(lengths)).repeat(counts.ravel())
    bounds = np.empty((len(first), 2), np.int64)
    bounds[:, 0], bounds[:, 1] = starts.take(first), ends.take(first + (more - 1)) - gap
    new_splits = runs[:: len(widths)].astype(splits.dtype)
    return kernels().cut_spans([(text, bounds)]), new_splits


@op(
    "StringNGrams",
    shape=lambda data, splits: ([None], splits.shape.with_rank(1)),
    batch=_ngrams_batch,
)
def _ngrams(
    data: Array,
    splits: Array,
    *,
    separator: bytes,
    ngram_widths: list[int],
    left_pad: bytes,
    right_pad: bytes,
    pad_width: int,
    preserve_short_sequences: bool,
) -> tuple[Array, Array]:
    if data.ndim != 1 or min(ngram_widths, default=1) < 1:
        raise ValueError("The data must be a vector, and the widths positive")
    rows.check_splits(splits, data)
    if not len(data):
        return data, splits
    lengths = splits[1:] - splits[:-1]
    words, longest = data.tolist(), int(lengths.max())
    sizes = [(w, w - 1 if pad_width < 0 else min(pad_width, w - 1)) for w in ngram_widths]
    word_sizes = arrays.string_lengths(data)
    plain = int(word_sizes.sum()) + len(words) * (len(separator) + 8)
    padding = len(lengths) * (len(left_pad + right_pad) + 2 * (len(separator) + 8))
    uses = [(min(w, max(longest + 2 * pad - w + 1, 0)), pad) for w, pad in sizes]
    uses += [(1, max(pad_width, 0))] * preserve_short_sequences
    limits._check_gain(
        "Making n-grams", sum(n * (plain + pad * padding) for n, pad in uses) - plain
    )
    is_plain = sizes and not any(pad for _, pad in sizes)
    if (
        is_plain
        and len(words) > 200
        and (not preserve_short_sequences or lengths.min() >= min(ngram_widths))
    ):
        return _cut_ngrams(separator.join(words), word_sizes, len(separator), splits, ngram_widths)
    grams, ends = list[bytes](), [0]
    for start, stop in itertools.pairwise(splits.tolist()):
        row = words[start:stop]
        for width, pad in sizes:
            if (count := len(row) + 2 * pad - width + 1) > 0:
                padded = [left_pad] * pad + row + [right_pad] * pad
                shifted = [padded[at : at + count] for at in range(width)]
                grams += map(separator.join, zip(*shifted, strict=True))
        if preserve_short_sequences and row and len(grams) == ends[-1]:
            grams.append(separator.join([left_pad] * pad_width + row + [right_pad] * pad_width))
        ends.append(len(grams))
    return vector(grams), np.array(ends, splits.dtype)
