"""Rules for the ops that make, move and pick elements."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfcompat.plugin import Value
from tfcompat_onnx._graph import (
    END,
    NUMBERS,
    TYPES,
    Graph,
    known,
    listed,
    need,
    rule,
    shape_of,
    single,
)


def size_along(g: Graph, x: Any, axis: int) -> str:
    """As an int64 scalar."""
    return g("Gather", g("Shape", x), axis)


def indices(g: Graph, value: Value) -> str:
    """Indices, with the negative ones out of range: ONNX would count them from the end."""
    if value.constant is not None:
        need((value.constant >= 0).all())
        return g.longs(value)
    given = g.longs(value)
    return given if given in g.nonnegative else g("Where", g("Less", given, 0), END, given)


def where(g: Graph, condition: Any, x: Value, y: Value) -> str:
    if x.dtype == "bool":
        return g("Or", g("And", condition, x), g("And", g("Not", condition), y))
    return g("Where", condition, x, y)


@rule("Shape")
def _shape(g: Graph, x: Value, *, out_type: str) -> str:
    return g.narrowed(g("Shape", x), out_type)


@rule("ShapeN")
def _shapes(g: Graph, *inputs: Value, out_type: str) -> Any:
    return [_shape(g, x, out_type=out_type) for x in inputs]


@rule("Size")
def _size(g: Graph, x: Value, *, out_type: str) -> str:
    return g.narrowed(g("Size", x), out_type)


@rule("Rank")
def _rank(g: Graph, x: Value) -> str:
    return g.narrowed(g("Size", g("Shape", x)), "int32")


@rule("Reshape")
def _reshape(g: Graph, x: Value, shape: Value) -> str:
    """Where the target is computed, the constant that it must equal spares computing it."""
    need(shape.shape != ())
    sizes = g.node.outputs[0].shape
    if shape.constant is None and sizes and sizes.count(None) <= 1 and 0 not in sizes:
        return g("Reshape", x, [size or -1 for size in sizes])
    return g(
        "Reshape", x, g.longs(shape), allowzero=int(shape.constant is None or 0 in known(shape))
    )


@rule("ExpandDims")
def _expand_dims(g: Graph, x: Value, axis: Value) -> str:
    return g("Unsqueeze", x, [single(axis)])


@rule("Squeeze")
def _squeeze(g: Graph, x: Value, *, squeeze_dims: list[int]) -> str:
    return g("Squeeze", x, squeeze_dims) if squeeze_dims else g("Squeeze", x)


@rule("Transpose")
def _transpose(g: Graph, x: Value, perm: Value) -> str:
    need(sorted(listed(perm)) == list(range(len(listed(perm)))))
    return g.transposed(x, listed(perm))


@rule("Fill")
def _fill(g: Graph, dims: Value, value: Value) -> str:
    need(len(shape_of(dims)) == 1 and value.shape == ())
    return g("Expand", value, g.longs(dims))


@rule("ZerosLike", "OnesLike")
def _filled_like(g: Graph, x: Value) -> str:
    return g("Expand", np.array(g.node.op == "OnesLike", x.dtype), g("Shape", x))


@rule("BroadcastTo")
def _broadcast_to(g: Graph, x: Value, shape: Value) -> str:
    return g("Reshape", g("Expand", x, g.longs(shape)), g.longs(shape), allowzero=1)


@rule("Tile")
def _tile(g: Graph, x: Value, multiples: Value) -> str:
    if multiples.constant is not None and {*listed(multiples)} <= {1}:
        return g.name(x)
    return g("Tile", x, g.longs(multiples))


@rule("ConcatV2")
def _concat_v2(g: Graph, *inputs: Value) -> str:
    return g("Concat", *inputs[:-1], axis=single(inputs[-1]))


@rule("Concat")
def _concat(g: Graph, axis: Value, *inputs: Value) -> str:
    return _concat_v2(g, *inputs, axis)


@rule("Pack")
def _pack(g: Graph, *inputs: Value, axis: int) -> str:
    return g("Concat", *(g("Unsqueeze", x, [axis]) for x in inputs), axis=axis)


@rule("Unpack")
def _unpack(g: Graph, x: Value, *, num: int, axis: int) -> Any:
    return [g("Squeeze", part, [axis]) for part in g.several(num, "Split", x, [1] * num, axis=axis)]


@rule("Split")
def _split(g: Graph, axis: Value, x: Value, *, num_split: int) -> Any:
    along = single(axis)
    if x.shape and -len(x.shape) <= along < len(x.shape) and (size := x.shape[along]):
        sizes: Any = [size // num_split] * num_split
    else:
        sizes = g("Expand", g("Div", size_along(g, x, along), num_split), [num_split])
    return g.several(num_split, "Split", x, sizes, axis=along)


@rule("SplitV")
def _split_v(g: Graph, x: Value, sizes: Value, axis: Value, *, num_split: int) -> Any:
    along, given = single(axis), g.longs(sizes)
    if sizes.constant is None or -1 in listed(sizes):
        rest = g("Sub", size_along(g, x, along), g("ReduceSum", g("Max", given, 0)))
        given = g("Where", g("Equal", given, -1), rest, given)
    return g.several(num_split, "Split", x, given, axis=along)


@rule("Slice")
def _slice(g: Graph, x: Value, begin: Value, size: Value) -> str:
    first, count, shape = g.longs(begin), g.longs(size), g("Shape", x)
    last = g("Where", g("Equal", count, -1), shape, g("Add", first, count))
    fits = g("LessOrEqual", g("Max", first, last), shape), g("LessOrEqual", g("Abs", first), last)
    return g("Slice", x, first, g.checked(last, g("And", *fits)))


def _bounds(g: Graph, given: Value, places: list[int], absent: list[int | None]) -> Any:
    """The entries of `given` at some places, or where there is one the entry of `absent`."""
    if given.constant is not None:
        return [listed(given)[i] if a is None else a for i, a in zip(places, absent, strict=True)]
    picked = g("Gather", g.longs(given), places)
    return g("Where", np.array([a is None for a in absent]), picked, [a or 0 for a in absent])


@rule("StridedSlice")
def _strided_slice(
    g: Graph,
    x: Value,
    begin: Value,
    end: Value,
    strides: Value,
    *,
    begin_mask: int,
    end_mask: int,
    ellipsis_mask: int,
    new_axis_mask: int,
    shrink_axis_mask: int,
) -> str:
    steps = listed(strides)
    need(all(steps) and not ellipsis_mask & (ellipsis_mask - 1))
    places = [i for i in range(len(steps)) if not ellipsis_mask >> i & 1]

    def axes(among: list[int]) -> dict[int, int]:
        """The axis for each place. Those after the ellipsis count from the end."""
        late = [0 < ellipsis_mask < 1 << place for place in among]
        return {place: index - len(among) * late[index] for index, place in enumerate(among)}

    new = [i for i in places if new_axis_mask >> i & 1]
    before = axes([i for i in places if i not in new])
    shrunk = [i for i in before if shrink_axis_mask >> i & 1]
    whole = [i for i in before if (begin_mask & end_mask) >> i & 1 and steps[i] == 1]
    result = g.name(x)
    if cut := [i for i in before if i not in shrunk + whole]:
        # Going back from before an axis's start gives nothing, but one element in ONNX.
        need(all(steps[i] > 0 or begin_mask >> i & 1 or listed(begin)[i] >= -1 for i in cut))
        starts = [(0 if steps[i] > 0 else -1) if begin_mask >> i & 1 else None for i in cut]
        stops = [(END if steps[i] > 0 else -END) if end_mask >> i & 1 else None for i in cut]
        bounds = _bounds(g, begin, cut, starts), _bounds(g, end, cut, stops)
        result = g("Slice", result, *bounds, [before[i] for i in cut], [steps[i] for i in cut])
    for place in sorted(shrunk, key=lambda i: -abs(before[i])):
        need(steps[place] > 0)
        index = listed(begin)[place] if begin.constant is not None else g("Gather", begin, place)
        result = g("Gather", result, index, axis=before[place])
    after = axes([i for i in places if i not in shrunk])
    return g("Unsqueeze", result, [after[i] for i in new]) if new else result


@rule("ReverseV2")
def _reverse(g: Graph, x: Value, axis: Value) -> str:
    need(len(shape_of(axis)) == 1)
    if not (count := len(listed(axis))):
        return g.name(x)
    return g("Slice", x, [-1] * count, [-END] * count, listed(axis), [-1] * count)


@rule("ReverseSequence")
def _reverse_sequence(g: Graph, x: Value, lengths: Value, *, seq_dim: int, batch_dim: int) -> str:
    need({seq_dim, batch_dim} == {0, 1})
    length = size_along(g, x, seq_dim)
    places = g("Range", 0, length, 1)
    counts = g("Unsqueeze", g.longs(lengths), [1])
    counts = g.checked(counts, g("GreaterOrEqual", counts, 0))
    sources = g("Where", g("Less", places, counts), g("Sub", g("Sub", counts, 1), places), places)
    # ONNX's own op leaves zeros after each sequence, where TensorFlow leaves what was there.
    rows = g("Unsqueeze", g("Range", 0, size_along(g, x, batch_dim), 1), [1])
    pairs = [sources, g("Expand", rows, g("Shape", sources))]
    pairs = [g("Transpose", each) for each in pairs] if batch_dim else pairs[::-1]
    return g("GatherND", x, g("Concat", *(g("Unsqueeze", each, [2]) for each in pairs), axis=2))


@rule("Roll")
def _roll(g: Graph, x: Value, shift: Value, axis: Value) -> str:
    result = g.name(x)
    need(shift.shape == axis.shape)
    for by, along in zip(listed(shift), listed(axis), strict=True):
        cut = g("Unsqueeze", g("Mod", -by, g("Max", size_along(g, x, along), 1)), [0])
        parts = g("Slice", result, cut, [END], [along]), g("Slice", result, [0], cut, [along])
        result = g("Concat", *parts, axis=along)
    return result


def _pads(g: Graph, paddings: Value) -> Any:
    if paddings.constant is not None:
        need((paddings.constant >= 0).all())
        return paddings.constant.T.ravel().tolist()
    flat = g("Reshape", g("Transpose", g.longs(paddings)), [-1])
    return g.checked(flat, g("GreaterOrEqual", flat, 0))


@rule("Pad", "PadV2")
def _pad(g: Graph, x: Value, paddings: Value, *fill: Value) -> str:
    need(all(each.shape == () for each in fill))
    return g("Pad", x, _pads(g, paddings), *fill)


@rule("MirrorPad")
def _mirror_pad(g: Graph, x: Value, paddings: Value, *, mode: str) -> str:
    need(mode == "REFLECT" or max(listed(paddings)) <= 1)
    return g("Pad", x, _pads(g, paddings), mode="reflect" if mode == "REFLECT" else "edge")


@rule("Gather")
def _gather(g: Graph, params: Value, places: Value) -> str:
    return g("Gather", params, indices(g, places))


@rule("GatherV2")
def _gather_v2(g: Graph, params: Value, places: Value, axis: Value, *, batch_dims: int) -> str:
    if not batch_dims:
        return g("Gather", params, indices(g, places), axis=single(axis))
    need(listed(axis) == [batch_dims] and batch_dims > 0)
    return g("GatherND", params, g("Unsqueeze", indices(g, places), [-1]), batch_dims=batch_dims)


@rule("GatherNd")
def _gather_nd(g: Graph, params: Value, places: Value) -> str:
    need(g.node.attrs.get("bad_indices_policy", "") in ("", "DEFAULT", "ERROR"))
    return g("GatherND", params, indices(g, places))


@rule("SelectV2")
def _select_v2(g: Graph, condition: Value, x: Value, y: Value) -> str:
    return where(g, condition, x, y)


@rule("Select")
def _select(g: Graph, condition: Value, x: Value, y: Value) -> str:
    """A vector picks rows."""
    if len(shape_of(condition)) != 1:
        return where(g, condition, x, y)
    rank = len(shape_of(y if x.shape is None else x))
    return where(g, g("Reshape", condition, [-1] + [1] * (rank - 1)), x, y)


@rule("OneHot", types=NUMBERS)
def _one_hot(g: Graph, places: Value, depth: Value, on: Value, off: Value, *, axis: int) -> str:
    need(on.shape == off.shape == depth.shape == () and known(depth) >= 0)
    classes = g("Range", 0, known(depth), 1)
    if axis != -1:
        classes = g("Reshape", classes, [-1] + [1] * (len(shape_of(places)) - axis))
    return g("Where", g("Equal", g("Unsqueeze", g.longs(places), [axis]), classes), on, off)


@rule("MatrixBandPart")
def _band_part(g: Graph, x: Value, lower: Value, upper: Value) -> str:
    need(max(known(lower), known(upper)) <= 0)
    result = g.name(x) if x.dtype == "float32" else g.cast(x, "int64")
    result = result if known(lower) else g("Trilu", result, upper=1)
    return g.cast(result if known(upper) else g("Trilu", result, upper=0), x.dtype)


@rule("EnsureShape", types=TYPES)
def _ensure_shape(g: Graph, x: Value, *, shape: Any) -> str:
    if shape is None:
        return g.name(x)
    need(len(shape_of(x)) == len(shape))
    if all(wanted in (None, size) for wanted, size in zip(shape, shape_of(x), strict=True)):
        return g.name(x)
    sizes = g("Shape", x)
    wanted = g("Where", np.array([n is None for n in shape]), sizes, [n or 0 for n in shape])
    return g("Reshape", x, g.checked(sizes, g("Equal", sizes, wanted)), allowzero=1)
