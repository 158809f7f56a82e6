"""Rules for convolutions, pools, norms and resizes.

ONNX has the channels first. Each rule transposes on its way in and out, and onnxruntime cancels
the pairs that meet.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tfcompat.plugin import Array, Value
from tfcompat_onnx._arrays import size_along
from tfcompat_onnx._graph import FLOATS, Graph, listed, need, rule, shape_of

Ints = Sequence[int]


class _Layout:
    """The data format of the node in hand."""

    def __init__(self, g: Graph, rank: int) -> None:
        name = g.node.attrs.get("data_format", "NHWC")
        need(name != "NCHW_VECT_C")
        self.g, self.rank, self.last = g, rank, not name.startswith("NC") and "FIRST" not in name
        self.spatial = slice(1, -1) if self.last else slice(2, None)

    def enter(self, x: Any) -> str:
        order = [0, self.rank - 1, *range(1, self.rank - 1)]
        return self.g.transposed(x, order) if self.last else self.g.name(x)

    def leave(self, x: str) -> str:
        return self.g.transposed(x, [0, *range(2, self.rank), 1]) if self.last else x

    def steps(self, attr: str) -> list[int]:
        """The spatial entries of an attr, whose others must be 1."""
        given = list(self.g.node.attrs.get(attr) or [1] * self.rank)
        need(len(given) == self.rank and given[0] == given[-1 if self.last else 1] == 1)
        need(min(given) > 0)
        return given[self.spatial]

    def window(self, x: Value, sizes: Ints) -> dict[str, Any]:
        """ONNX's attrs for the node's sliding window."""
        strides, dilations = self.steps("strides"), self.steps("dilations")
        attrs: dict[str, Any] = {"kernel_shape": list(sizes), "strides": strides}
        if max(dilations) > 1:
            attrs["dilations"] = dilations
        if self.g.node.attrs["padding"] == "EXPLICIT":
            ends = self.g.node.attrs["explicit_paddings"]
            attrs["pads"] = [*ends[::2][self.spatial], *ends[1::2][self.spatial]]
            need(min(ends) >= 0 and sum(ends) == sum(attrs["pads"]))
        elif self.g.node.attrs["padding"] == "SAME":
            lengths = (x.shape or [None] * self.rank)[self.spatial]
            reaches = [(size - 1) * gap + 1 for size, gap in zip(sizes, dilations, strict=True)]
            # Of a volume, TensorFlow would pass over the first places, as no padding can say.
            need(self.rank < 5 or max(map(int.__sub__, strides, reaches)) < 2)
            needed = [
                max(reach - 1 - ((length or 1) - 1) % stride, 0)
                if length or 1 in (stride, reach)
                else None
                for length, reach, stride in zip(lengths, reaches, strides, strict=True)
            ]
            if None not in needed:
                attrs["pads"] = [((n or 0) + late) // 2 for late in (0, 1) for n in needed]
            else:
                need(max(dilations) == 1 and all(map(int.__ge__, reaches, strides)))
                attrs["auto_pad"] = "SAME_UPPER"
        return attrs


def _scalable(g: Graph, layout: _Layout, make: Callable[[Any, Any], str]) -> str:
    if layout.last:
        g.scalable[g.node.outputs[0]] = make
    return make(None, None)


def _reordered(filter: Array, scale: Array | None) -> Array:
    """A filter in ONNX's order. Copied a few channels at a time, it stays in the cache."""
    moved = filter.transpose(-1, -2, *range(filter.ndim - 2))
    result = np.empty(moved.shape, np.float32)
    step = max(16 // math.prod(filter.shape[:-2]), 4)
    for start in range(0, moved.shape[1], step):
        result[:, start : start + step] = moved[:, start : start + step]
    if scale is not None:
        result *= scale.reshape(-1, *[1] * (filter.ndim - 1))
    return result


def _side_by_side(g: Graph, layout: _Layout, x: Value, filter: Array, attrs: dict[str, Any]) -> Any:
    """A convolution with a wide window and few channels as one with more, if that is faster.

    onnxruntime computes 8 channels at a time, and needs three such blocks to keep a core busy. So
    the outputs at several neighbouring places become the channels of one.
    """
    height, size, depth, outputs = filter.shape
    (down, stride), (top, left, bottom, right) = attrs["strides"], attrs.get("pads", [0] * 4)
    count = (shape_of(x)[2] + left + right - size) // stride + 1

    def cost(places: int) -> float:
        blocks = max(-(-places * outputs // 8), 2.5)
        return float(-(-count // places) * (size + (places - 1) * stride) * blocks)

    places = min((1, 2, 4, 8, 16, 32), key=cost)
    if cost(places) > 0.6 * cost(1) or count < 4 * places or height * size * depth < 64:
        return None
    wide = np.zeros((height, size + (places - 1) * stride, depth, places, outputs), np.float32)
    for place in range(places):
        wide[:, place * stride : place * stride + size, :, place] = filter
    wide, spare = wide.reshape(*wide.shape[:3], -1), -count % places
    window = {
        "strides": [down, stride * places],
        "pads": [top, left, bottom, right + spare * stride],
    }

    def make(scale: Any, shift: Any) -> str:
        weights = g.constant(
            lambda: _reordered(wide, None if scale is None else np.tile(scale, places))
        )
        bias = "" if shift is None else np.tile(shift, places)
        joined = layout.leave(g("Conv", layout.enter(x), weights, bias, **window))
        apart = g("Reshape", joined, [0, 0, -1, outputs])
        return g("Slice", apart, [0], [count], [2]) if spare else apart

    return make


@rule("Conv2D", "Conv3D", "Conv", "DepthwiseConv2dNative", types=FLOATS)
def _convolution(g: Graph, x: Value, filter: Value) -> str:
    need(
        len(shape_of(filter)) > 2
        and all(shape_of(filter))
        and g.node.attrs.get("batch_dims", 1) == 1
    )
    *sizes, depth, outputs = shape_of(filter)
    layout = _Layout(g, len(sizes) + 2)
    channels = x.shape and x.shape[-1 if layout.last else 1]
    groups = max((channels or depth) // depth, 1)
    if g.node.op == "DepthwiseConv2dNative":
        groups, depth, outputs = depth, 1, depth * outputs
    attrs, shape, array = layout.window(x, sizes), (*sizes, depth, outputs), filter.constant
    if array is None:
        weights = g.transposed(
            g("Reshape", filter, shape), [layout.rank - 1, layout.rank - 2, *range(len(sizes))]
        )
        return layout.leave(g("Conv", layout.enter(x), weights, group=groups, **attrs))

    def make(scale: Any, shift: Any) -> str:
        weights = g.constant(lambda: _reordered(array.reshape(shape), scale))
        bias = "" if shift is None else shift
        return layout.leave(g("Conv", layout.enter(x), weights, bias, group=groups, **attrs))

    width = x.shape[2] if x.shape and layout.last and layout.rank == 4 and groups == 1 else None
    if width and not {"auto_pad", "dilations"} & attrs.keys():
        side_by_side = _side_by_side(g, layout, x, array.reshape(shape), attrs)
        return _scalable(g, layout, side_by_side or make)
    return _scalable(g, layout, make)


@rule("Conv2DBackpropInput", "Conv3DBackpropInputV2", types=FLOATS)
def _transposed(g: Graph, sizes: Value, filter: Value, x: Value, *, padding: str) -> str:
    """The whole of what the windows reach is computed, and then cut to the sizes."""
    *window, depth, _ = shape_of(filter)
    layout = _Layout(g, len(window) + 2)
    strides, dilations = layout.steps("strides"), layout.steps("dilations")
    need(padding != "EXPLICIT" and all(shape_of(filter)) and sizes.shape == (layout.rank,))
    weights = g.transposed(filter, [layout.rank - 1, layout.rank - 2, *range(len(window))])
    extra = [
        max(stride - (size - 1) * gap - 1, 0) if padding == "SAME" else stride - 1
        for stride, size, gap in zip(strides, window, dilations, strict=True)
    ]
    whole = g(
        "ConvTranspose",
        layout.enter(x),
        weights,
        strides=strides,
        dilations=dilations,
        output_padding=extra,
    )
    axes = list(range(layout.rank))
    wanted, spare = g("Gather", g.longs(sizes), axes[layout.spatial]), g("Shape", whole, start=2)
    spare = g("Sub", spare, wanted)
    excess = g("Sub", spare, extra)
    start = g("Div", g("Max", excess, 0), 2) if padding == "SAME" else [0] * len(window)
    # The sizes must be among those that a convolution turns into the input's.
    reaches = np.multiply(np.subtract(window, 1), dilations) + 1
    slack = g("Sub", excess, reaches - strides) if padding == "SAME" else spare
    fits = g("And", g("GreaterOrEqual", slack, 0), g("Less", slack, strides))
    same_depth = g("Equal", g("Gather", g.longs(sizes), -1 if layout.last else 1), depth)
    stop = g.checked(g("Add", start, wanted), g("And", fits, same_depth))
    return layout.leave(g("Slice", whole, start, stop, axes[2:]))


@rule("MaxPool", "MaxPool3D", "AvgPool", "AvgPool3D", types=FLOATS)
def _pool(g: Graph, x: Value) -> str:
    layout = _Layout(g, 5 if g.node.op.endswith("3D") else 4)
    op = "MaxPool" if g.node.op.startswith("Max") else "AveragePool"
    attrs = layout.window(x, layout.steps("ksize"))
    return layout.leave(g(op, layout.enter(x), **attrs))


def normalized(g: Graph, x: Value, scale: Array, shift: Array) -> str:
    """An image with each channel scaled and shifted, in the form that onnxruntime does best."""
    layout = _Layout(g, len(shape_of(x)))

    def make(more: Any, further: Any) -> str:
        factor, term = (scale, shift) if more is None else (scale * more, shift * more)
        vectors = (
            factor,
            term + (0 if further is None else further),
            0 * np.ones_like(scale),
            np.ones_like(scale),
        )
        return layout.leave(g("BatchNormalization", layout.enter(x), *vectors, epsilon=0.0))

    return _scalable(g, layout, make)


@rule("BiasAdd", "BiasAddV1")
def _bias_add(g: Graph, x: Value, bias: Value) -> str:
    need(x.dtype in FLOATS)
    if g.node.attrs.get("data_format") != "NCHW":
        return g("Add", x, bias)
    return g("Add", x, g("Reshape", bias, [-1] + [1] * (len(shape_of(x)) - 2)))


@rule("FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3", types=FLOATS)
def _batch_norm(
    g: Graph,
    x: Value,
    *vectors: Value,
    epsilon: float,
    exponential_avg_factor: float,
    data_format: str,
    is_training: bool,
) -> Any:
    layout, (scale, offset, *kept) = _Layout(g, len(data_format)), vectors
    moments: list[Any] = list(kept)
    if not is_training:
        y = layout.leave(g("BatchNormalization", layout.enter(x), *vectors, epsilon=epsilon))
    else:
        need(exponential_avg_factor == 1)
        first, axes = layout.enter(x), [0, *range(2, layout.rank)]
        mean = g("ReduceMean", first, axes)
        centred = g("Sub", first, mean)
        moments = [
            g("Reshape", each, [-1])
            for each in (mean, g("ReduceMean", g("Mul", centred, centred), axes))
        ]
        if x.shape and x.shape[0] == 1:  # Keras 2 normalizes layers in this way.
            y = g("InstanceNormalization", first, scale, offset, epsilon=epsilon)
        else:
            y = g("BatchNormalization", first, scale, offset, *moments, epsilon=epsilon)
        count = g.cast(g("Div", g("Size", x), g("Max", g("Size", scale), 1)), "float32")
        unbiased = g("Mul", moments[1], g("Div", count, g("Max", g("Sub", count, 1.0), 1.0)))
        y, kept = layout.leave(y), [moments[0], unbiased]  # type: ignore[list-item]
    return [g.name(each) for each in (y, *kept, *moments, 0.0)][: len(g.node.outputs)]


@rule("LRN", types=FLOATS)
def _local_response(
    g: Graph, x: Value, *, depth_radius: int, bias: float, alpha: float, beta: float
) -> str:
    need(depth_radius >= 0 and alpha > 0 and beta > 0)
    layout, size = _Layout(g, 4), 2 * depth_radius + 1
    return layout.leave(
        g("LRN", layout.enter(x), size=size, bias=bias, alpha=alpha * size, beta=beta)
    )


@rule("DepthToSpace", "SpaceToDepth", types=FLOATS)
def _blocks(g: Graph, x: Value, *, block_size: int) -> str:
    need(block_size > 0)
    layout = _Layout(g, 4)
    return layout.leave(g(g.node.op, layout.enter(x), blocksize=block_size))


def _sizes(g: Graph, *parts: Any) -> str:
    return g("Concat", *parts, axis=0)


def _nonnegative(g: Graph, ends: Value) -> str:
    """Paddings or crops, with those for the starts in the first row."""
    pairs = g("Transpose", g.longs(ends))
    return g.checked(pairs, g("GreaterOrEqual", pairs, 0))


@rule("SpaceToBatchND", types=FLOATS)
def _space_to_batch(g: Graph, x: Value, block_shape: Value, paddings: Value) -> str:
    count, block = len(listed(block_shape)), listed(block_shape)
    need(block and min(block) > 0)
    padded = g(
        "Pad", x, g("Reshape", _nonnegative(g, paddings), [-1]), "", list(range(1, count + 1))
    )
    lengths = g("Div", g("Shape", padded, start=1, end=count + 1), block)
    pairs = g("Reshape", g("Transpose", g("Reshape", _sizes(g, lengths, block), [2, -1])), [-1])
    rest = g("Shape", x, start=count + 1)
    cut = g("Reshape", padded, _sizes(g, [0], pairs, g("ReduceProd", _sizes(g, [1], rest))))
    order = [*range(2, 2 * count + 1, 2), 0, *range(1, 2 * count, 2), 2 * count + 1]
    return g("Reshape", g.transposed(cut, order), _sizes(g, [-1], lengths, rest))


@rule("BatchToSpaceND", types=FLOATS)
def _batch_to_space(g: Graph, x: Value, block_shape: Value, crops: Value) -> str:
    count, block = len(listed(block_shape)), listed(block_shape)
    need(block and min(block) > 0)
    lengths, rest = g("Shape", x, start=1, end=count + 1), g("Shape", x, start=count + 1)
    cut = g("Reshape", x, _sizes(g, [*block, -1], lengths, g("ReduceProd", _sizes(g, [1], rest))))
    pairs = [axis for index in range(count) for axis in (count + 1 + index, index)]
    full, ends = g("Mul", lengths, block), _nonnegative(g, crops)
    whole = g(
        "Reshape", g.transposed(cut, [count, *pairs, 2 * count + 1]), _sizes(g, [0], full, rest)
    )
    start, stop = g("Gather", ends, 0), g("Sub", full, g("Gather", ends, 1))
    stop = g.checked(stop, g("LessOrEqual", start, stop))
    return g("Slice", whole, start, stop, list(range(1, count + 1)))


@rule("ExtractImagePatches", types=FLOATS)
def _patches(g: Graph, x: Value, *, ksizes: Ints, strides: Ints, rates: Ints) -> str:
    """Only those that tile the image, as a vision transformer's do."""
    _, height, width, depth = shape_of(x)
    _, rows, columns, _ = ksizes
    need(ksizes == strides and {*rates} == {1} and height and width and depth and min(ksizes) > 0)
    need(not height % rows and not width % columns)
    grid = g("Reshape", x, [0, height // rows, rows, width // columns, columns * depth])
    return g("Reshape", g.transposed(grid, [0, 1, 3, 2, 4]), [0, 0, 0, -1])


@rule("ResizeBilinear", types=("float32", "uint8"))
def _resize_bilinear(
    g: Graph, x: Value, size: Value, *, align_corners: bool, half_pixel_centers: bool
) -> str:
    need(not (align_corners and half_pixel_centers))
    mode = (
        "align_corners" if align_corners else "half_pixel" if half_pixel_centers else "asymmetric"
    )
    layout = _Layout(g, 4)
    images = layout.enter(g.cast(x, "float32"))
    sizes = _sizes(
        g, g("Shape", images, end=2), g.checked(g.longs(size), g("Greater", g.longs(size), 0))
    )
    return layout.leave(
        g("Resize", images, "", "", sizes, mode="linear", coordinate_transformation_mode=mode)
    )


@rule("ResizeNearestNeighbor")
def _resize_nearest(
    g: Graph, x: Value, size: Value, *, align_corners: bool, half_pixel_centers: bool
) -> str:
    """ONNX's Resize rounds otherwise where a pixel falls between two."""
    need(not align_corners)
    result, counts = g.name(x), g.checked(g.longs(size), g("Greater", g.longs(size), 0))
    for axis in (1, 2):
        length, count = size_along(g, x, axis), g("Gather", counts, axis - 1)
        scale = g("Div", g.cast(length, "float32"), g.cast(count, "float32"))
        places = g("Add", g.cast(g("Range", 0, count, 1), "float32"), 0.5 * half_pixel_centers)
        sources = g("Min", g.cast(g("Mul", places, scale), "int64"), g("Sub", length, 1))
        result = g("Gather", result, sources, axis=axis)
    return result


@rule("FakeQuantWithMinMaxArgs", "FakeQuantWithMinMaxVars", "FakeQuantWithMinMaxVarsPerChannel")
def _fake_quant(g: Graph, x: Value, *ends: Value, num_bits: int, narrow_range: bool) -> str:
    given = [listed(end) for end in ends] or [[g.node.attrs["min"]], [g.node.attrs["max"]]]
    need(2 <= num_bits <= 16 and len(given[0]) == len(given[1]))
    low, high = np.array(given, np.float32).reshape(2, *(shape_of(ends[0]) if ends else ()))
    need(np.all(low < high))
    first, last, half = np.array([narrow_range, 2**num_bits - 1, 0.5], np.float32)
    step, inverse = (high - low) / (last - first), (last - first) / (high - low)
    zero = np.floor(np.clip(first - low / step, first, last) + half)
    bottom, top = (first - zero) * step, (last - zero) * step
    scaled = g("Mul", g("Sub", g("Max", g("Min", x, top), bottom), bottom), inverse)
    return g(
        "Mul", g("Floor", g("Add", g("Sub", scaled, np.floor(half - bottom * inverse)), 0.5)), step
    )


@rule("LSTMBlockCell", types=FLOATS)
def _lstm_cell(
    g: Graph,
    x: Value,
    cell: Value,
    hidden: Value,
    *weights: Value,
    forget_bias: float,
    cell_clip: float,
    use_peephole: bool,
) -> Any:
    matrix, peep_i, peep_f, peep_o, bias = weights

    def gate(total: str, state: Any, peephole: Value) -> str:
        return g("Sigmoid", g("Add", total, g("Mul", state, peephole)) if use_peephole else total)

    sums = g("Gemm", g("Concat", x, hidden, axis=1), matrix, bias)
    i, c, f, o = g.several(4, "Split", sums, axis=1, num_outputs=4)
    i, f, c = gate(i, cell, peep_i), gate(g("Add", f, forget_bias), cell, peep_f), g("Tanh", c)
    state = g("Add", g("Mul", i, c), g("Mul", f, cell))
    state = g("Clip", state, -cell_clip, cell_clip) if cell_clip > 0 else state
    o, squashed = gate(o, state, peep_o), g("Tanh", state)
    return i, state, f, o, c, squashed, g("Mul", o, squashed)


@rule("GRUBlockCell", types=FLOATS)
def _gru_cell(
    g: Graph, x: Value, hidden: Value, w_ru: Value, w_c: Value, b_ru: Value, b_c: Value
) -> Any:
    gates = g("Sigmoid", g("Gemm", g("Concat", x, hidden, axis=1), w_ru, b_ru))
    reset, update = g.several(2, "Split", gates, axis=1, num_outputs=2)
    new = g("Tanh", g("Gemm", g("Concat", x, g("Mul", hidden, reset), axis=1), w_c, b_c))
    return reset, update, new, g("Add", g("Mul", update, g("Sub", hidden, new)), new)
