"""TensorFlow's ops in JAX.

A rule takes `np`, the node's inputs by position, and the attrs that it needs by keyword. `np` is
NumPy where all inputs are known while tracing, as sizes are, and otherwise jax.numpy. A rule raises
`Unfit`, ValueError, TypeError or IndexError for what it cannot do.
"""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy
from jax import lax


class Unfit(ValueError):
    """The host has to compute this."""


class Rule(NamedTuple):
    compute: Callable[..., Any]
    keywords: tuple[str, ...]
    """Attrs; `check`, which takes conditions that must hold; and `attrs`, for all of them."""
    static: Sequence[int]
    """The inputs whose values decide shapes, and so must be known while tracing."""
    only: dict[str, Any]
    """The attrs that it is right for with these values alone."""


RULES: dict[str, Rule] = {}


def rule(ops: str, static: Sequence[int] = (), **only: Any) -> Callable[[Any], Any]:
    def enter(compute: Any) -> Any:
        code = compute.__code__
        keywords = code.co_varnames[code.co_argcount :][: code.co_kwonlyargcount]
        RULES.update(dict.fromkeys(ops.split(), Rule(compute, keywords, static, only)))
        return compute

    return enter


def need(condition: object) -> None:
    if not condition:
        raise Unfit


def ints(array: Any) -> tuple[int, ...]:
    return tuple(array.ravel().tolist())


def vector(array: Any) -> tuple[int, ...]:
    need(array.ndim == 1)
    return ints(array)


def scalar(array: Any) -> Any:
    need(not array.ndim)
    return array


def _same_name(op: str, name: str) -> None:
    rule(op)(lambda np, *inputs: getattr(np, name)(*inputs))


def _float_function(op: str, function: Callable[..., Any]) -> None:
    rule(op, T=["float32"])(lambda np, *inputs: function(*inputs))


_SAME = """Abs:abs Add:add AddV2:add BitwiseAnd:bitwise_and BitwiseOr:bitwise_or Greater:greater
GreaterEqual:greater_equal IsFinite:isfinite IsInf:isinf IsNan:isnan Less:less LessEqual:less_equal
LogicalAnd:logical_and LogicalNot:logical_not LogicalOr:logical_or Maximum:maximum Minimum:minimum
Mul:multiply Neg:negative OnesLike:ones_like SelectV2:where Sign:sign Square:square Sub:subtract
ZerosLike:zeros_like"""
_IN_LAX = "Ceil Cos Erf Erfc Exp Expm1 Floor Log Log1p Reciprocal Rsqrt Sin Sqrt Tanh"
for _pair in _SAME.split():
    _same_name(*_pair.split(":"))
for _op in _IN_LAX.split():
    _float_function(_op, getattr(lax, _op.lower()))
for _op in ("Elu", "Relu", "Relu6", "Selu", "Sigmoid", "Softmax", "Softplus"):
    _float_function(_op, getattr(jax.nn, _op.lower()))
_float_function("LogSoftmax", jax.nn.log_softmax)
_float_function("Softsign", lambda x: x / (abs(x) + 1))
_float_function("Pow", jnp.power)
_float_function("RealDiv", jnp.divide)
_float_function("Round", jnp.round)
_float_function("DivNoNan", lambda x, y: jnp.where(y == 0, 0, jnp.divide(x, y)))

rule("LeakyRelu")(lambda np, x, *, alpha: np.where(x > 0, x, x * alpha))
rule("SquaredDifference")(lambda np, x, y: np.square(x - y))
rule("AddN")(lambda np, *items: functools.reduce(operator.add, items))
rule("Equal", incompatible_shape_error=[True])(lambda np, x, y: np.equal(x, y))
rule("NotEqual", incompatible_shape_error=[True])(lambda np, x, y: np.not_equal(x, y))
rule("Cast", Truncate=[False])(lambda np, x, *, DstT: x.astype(DstT))
rule("Einsum")(lambda np, *inputs, equation: np.einsum(equation, *inputs))


@rule("FloorDiv FloorMod", T=["int32", "int64"])
def _floor_division(np: Any, x: Any, y: Any, *, op: str, check: Any) -> Any:
    check(y != 0)
    return x // y if op == "FloorDiv" else x % y


@rule("Sum Prod Max Min Mean", static=[1], T=["float32", "int32", "int64"])
@rule("All Any", static=[1])
def _reduce(np: Any, x: Any, axes: Any, *, op: str, keep_dims: bool) -> Any:
    need(op != "Mean" or x.dtype.kind == "f")
    return getattr(np, op.lower())(x, ints(axes), keepdims=keep_dims)


rule("TopKV2", static=[1], sorted=[True])(lambda np, x, k: lax.top_k(x, k.item()))


@rule("ArgMax ArgMin", static=[1])
def _arg_extreme(np: Any, x: Any, axis: Any, *, op: str, check: Any) -> Any:
    check(x == x)
    return getattr(np, op.lower())(x, scalar(axis).item())


@rule("Cumsum", static=[1], exclusive=[False], reverse=[False])
def _cumsum(np: Any, x: Any, axis: Any) -> Any:
    need(x.ndim)
    return np.cumsum(x, scalar(axis).item())


@rule("MatMul")
def _matmul(np: Any, a: Any, b: Any, *, transpose_a: bool, transpose_b: bool) -> Any:
    need(a.ndim == b.ndim == 2)
    return np.matmul(a.T if transpose_a else a, b.T if transpose_b else b)


@rule("BatchMatMulV2")
def _batch_matmul(np: Any, a: Any, b: Any, *, adj_x: bool, adj_y: bool) -> Any:
    need(min(a.ndim, b.ndim) >= 2)
    return np.matmul(a.swapaxes(-1, -2) if adj_x else a, b.swapaxes(-1, -2) if adj_y else b)


MEASURES = ("Shape", "Size", "Rank", "TensorListLength")
"""The ops whose results are known while tracing, whatever their inputs are."""
rule("Shape")(lambda np, x: numpy.array(x.shape))
rule("Size")(lambda np, x: numpy.array(x.size))
rule("Rank")(lambda np, x: numpy.array(x.ndim))

rule("ExpandDims", static=[1])(lambda np, x, axis: np.expand_dims(x, axis.item()))
rule("Squeeze")(lambda np, x, *, squeeze_dims: np.squeeze(x, tuple(squeeze_dims) or None))
rule("Transpose", static=[1])(lambda np, x, perm: np.transpose(x, ints(perm)))
rule("ReverseV2", static=[1])(lambda np, x, axes: np.flip(x, vector(axes)))
rule("BroadcastTo", static=[1])(lambda np, x, shape: np.broadcast_to(x, ints(shape)))
rule("Fill", static=[0])(lambda np, dims, value: np.broadcast_to(scalar(value), vector(dims)))
rule("ConcatV2", static=[-1])(lambda np, *items: np.concatenate(items[:-1], items[-1].item()))
rule("Pack")(lambda np, *items, axis: np.stack(items, axis))
rule("Unpack")(lambda np, x, *, axis: list(np.moveaxis(x, axis, 0)))
rule("Split", static=[0])(lambda np, axis, x, *, num_split: np.split(x, num_split, axis.item()))


@rule("Roll", static=[1, 2])
def _roll(np: Any, x: Any, shift: Any, axis: Any) -> Any:
    need(shift.shape == axis.shape)
    return np.roll(x, ints(shift), ints(axis))


@rule("Reshape", static=[1])
def _reshape(np: Any, x: Any, shape: Any) -> Any:
    need(min(ints(shape), default=0) >= -1)
    return x.reshape(ints(shape))


@rule("Range", static=[0, 1, 2], Tidx=["int32", "int64"])
def _range(np: Any, start: Any, limit: Any, delta: Any) -> Any:
    need(delta and (int(limit) - int(start)) * int(delta) >= 0)
    return numpy.arange(start, limit, delta)


@rule("Tile", static=[1])
def _tile(np: Any, x: Any, multiples: Any) -> Any:
    need(multiples.shape == (x.ndim,) and (multiples >= 0).all())
    return np.tile(x, ints(multiples))


@rule("SplitV", static=[1, 2])
def _split_v(np: Any, x: Any, sizes: Any, axis: Any) -> Any:
    length = x.shape[axis.item()]
    sizes = numpy.where(sizes == -1, length - sizes.sum() - 1, sizes)
    need(sizes.sum() == length and sizes.min() >= 0)
    return np.split(x, sizes.cumsum()[:-1].tolist(), axis.item())


@rule("Slice", static=[1, 2])
def _slice(np: Any, x: Any, begin: Any, size: Any) -> Any:
    end = numpy.where(size == -1, x.shape, begin + size)
    need(begin.shape == (x.ndim,) and ((begin >= 0) & (begin <= end) & (end <= x.shape)).all())
    return x[tuple(map(slice, ints(begin), ints(end)))]


@rule("StridedSlice", static=[1, 2, 3])
def _strided_slice(np: Any, x: Any, begin: Any, end: Any, strides: Any, *, attrs: Any) -> Any:
    def entry(place: int, start: int, stop: int, step: int) -> Any:
        def has(mask: str) -> Any:
            return attrs[f"{mask}_mask"] >> place & 1

        if has("ellipsis") or has("new_axis"):
            return ... if has("ellipsis") else None
        if has("shrink_axis"):
            return start
        return slice(None if has("begin") else start, None if has("end") else stop, step)

    index = tuple(map(entry, range(len(strides)), ints(begin), ints(end), ints(strides)))
    numpy.broadcast_to(0, x.shape)[index]  # JAX would clamp an index that is out of range.
    return x[index]


@rule("Pad PadV2", static=[1])
def _pad(np: Any, x: Any, paddings: Any, *fill: Any) -> Any:
    need(paddings.shape == (x.ndim, 2))
    return np.pad(x, paddings.tolist(), constant_values=scalar(fill[0]) if fill else 0)


@rule("MirrorPad", static=[1])
def _mirror_pad(np: Any, x: Any, paddings: Any, *, mode: str) -> Any:
    need(paddings.shape == (x.ndim, 2) and (paddings.T + (mode == "REFLECT") <= x.shape).all())
    return np.pad(x, paddings.tolist(), mode.lower())


@rule("GatherV2", static=[2], batch_dims=[0])
def _gather(np: Any, params: Any, indices: Any, axis: Any, *, check: Any) -> Any:
    check((indices >= 0) & (indices < params.shape[axis.item()]))
    return np.take(params, indices, axis.item())


@rule("Select")
def _select(np: Any, condition: Any, x: Any, y: Any) -> Any:
    need(x.shape == y.shape and condition.shape in ((), x.shape[:1], x.shape))
    return np.where(condition.reshape(condition.shape + (1,) * (x.ndim - condition.ndim)), x, y)


@rule("OneHot", static=[1])
def _one_hot(np: Any, indices: Any, depth: Any, on: Any, off: Any, *, axis: int) -> Any:
    need(depth >= 0 and on.shape == off.shape == ())
    return np.moveaxis(np.where(indices[..., None] == numpy.arange(depth), on, off), -1, axis)


@rule("MatrixBandPart", static=[1, 2])
def _band_part(np: Any, x: Any, lower: Any, upper: Any) -> Any:
    need(x.ndim >= 2 and lower <= x.shape[-2] and upper <= x.shape[-1])
    x = np.triu(x, -lower.item()) if lower >= 0 else x
    return np.tril(x, upper.item()) if upper >= 0 else x


_LAST = ["NHWC", "NDHWC"]
_LAYER: dict[str, Any] = {"T": ["float32"], "data_format": _LAST, "padding": ["SAME", "VALID"]}


@rule("BiasAdd", data_format=_LAST)
def _bias_add(np: Any, x: Any, bias: Any) -> Any:
    need(x.ndim >= 2 and bias.shape == x.shape[-1:])
    return x + bias


@rule("FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3", exponential_avg_factor=[1], T=["float32"])
def _batch_norm(
    np: Any, x: Any, scale: Any, offset: Any, *moments: Any, op: str, attrs: Any
) -> Any:
    axis = 1 if attrs["data_format"][1] == "C" else -1
    x, kept = np.moveaxis(x, axis, -1), moments
    if attrs["is_training"]:
        rows = x.reshape(-1, x.shape[-1])
        moments = rows.mean(0), rows.var(0)
        kept = moments[0], moments[1] * (len(rows) / max(len(rows) - 1, 1))
    need(x.ndim in (4, 5) and all(each.shape == x.shape[-1:] for each in (scale, offset, *moments)))
    y = (x - moments[0]) * (scale / np.sqrt(moments[1] + attrs["epsilon"])) + offset
    return [np.moveaxis(y, -1, axis), *kept, *moments, *[numpy.zeros(())] * op.endswith("3")]


def _spatial(values: Sequence[int]) -> Sequence[int]:
    need(values[0] == values[-1] == 1 and min(values) > 0)
    return values[1:-1]


def _starts_at_the_edge(op: str, sizes: Sequence[int], strides: Any, padding: str) -> bool:
    """Unlike XLA, TensorFlow centres a volume's windows if they leave places over."""
    gaps = (stride - size for stride, size in zip(_spatial(strides), sizes, strict=False))
    return not (op.endswith("3D") and padding == "SAME" and max(gaps) > 1)


@rule("Conv2D Conv3D DepthwiseConv2dNative", **_LAYER)
def _convolution(np: Any, x: Any, filter: Any, *, op: str, attrs: Any) -> Any:
    if op == "DepthwiseConv2dNative":
        need(x.shape[-1] == filter.shape[-2])
        filter = filter.reshape(*filter.shape[:2], 1, -1)
    need(_starts_at_the_edge(op, filter.shape, attrs["strides"], attrs["padding"]))
    layout = attrs["data_format"]
    return lax.conv_general_dilated(
        x,
        filter,
        _spatial(attrs["strides"]),
        attrs["padding"],
        rhs_dilation=_spatial(attrs["dilations"]),
        dimension_numbers=(layout, f"{layout[1:-1]}IO", layout),
        feature_group_count=max(x.shape[-1] // filter.shape[-2], 1),
    )


@rule("Conv2DBackpropInput Conv3DBackpropInputV2", static=[0], **_LAYER)
def _transposed(np: Any, sizes: Any, filter: Any, x: Any, *, attrs: Any) -> Any:
    forward = functools.partial(_convolution, np, filter=filter, op="", attrs=attrs)
    return jax.linear_transpose(forward, jax.ShapeDtypeStruct(ints(sizes), x.dtype))(x)[0]


@rule("MaxPool MaxPool3D AvgPool AvgPool3D", **_LAYER)
def _pool(np: Any, x: Any, *, op: str, ksize: Any, strides: Any, padding: str) -> Any:
    need(_starts_at_the_edge(op, _spatial(ksize), strides, padding))
    window = (1, *_spatial(ksize), 1), (1, *_spatial(strides), 1), padding
    if op.startswith("Max"):
        return lax.reduce_window(x, -math.inf, lax.max, *window)
    counts = lax.reduce_window(jnp.ones((1, *x.shape[1:-1], 1), x.dtype), 0.0, lax.add, *window)
    return lax.reduce_window(x, 0.0, lax.add, *window) / counts


@rule("DepthToSpace", data_format=_LAST)
def _depth_to_space(np: Any, x: Any, *, block_size: int) -> Any:
    batch, height, width, _ = x.shape
    blocks = x.reshape(batch, height, width, block_size, block_size, -1).swapaxes(2, 3)
    return blocks.reshape(batch, height * block_size, width * block_size, -1)


@rule("ResizeBilinear ResizeNearestNeighbor", static=[1], align_corners=[False])
def _resize(np: Any, x: Any, size: Any, *, op: str, half_pixel_centers: bool) -> Any:
    need(x.ndim == 4 and size.shape == (2,) and size.min() > 0)
    half = numpy.float32(half_pixel_centers / 2)
    for axis, count in enumerate(ints(size), 1):
        last, scale = x.shape[axis] - 1, numpy.float32(x.shape[axis]) / numpy.float32(count)
        places = (numpy.arange(count, dtype=numpy.float32) + half) * scale
        if op == "ResizeNearestNeighbor":
            x = np.take(x, numpy.minimum(places.astype(int), last), axis)
            continue
        below, shares = numpy.divmod(places - half, numpy.float32(1))
        near = (numpy.clip(below.astype(int) + step, 0, last) for step in (0, 1))
        low, high = (np.take(x, each, axis).astype("float32") for each in near)
        x = low + (high - low) * shares.reshape(-1, *[1] * (3 - axis))
    return x


# A list is an array with its elements along the first axis. Until one is written, and gives them a
# shape, it is a matrix with no columns.


def is_blank(items: Any) -> bool:
    return bool(items.shape[1:] == (0,))


rule("TensorListFromTensor")(lambda np, tensor, shape: tensor)
rule("TensorListLength")(lambda np, items: numpy.array(len(items)))
rule("TensorListReserve", static=[1])(lambda np, shape, count: numpy.empty((count.item(), 0)))


@rule("TensorListStack")
def _stack(np: Any, items: Any, shape: Any, *, element_dtype: str) -> Any:
    need(not is_blank(items) and items.dtype == element_dtype)
    return items


@rule("TensorListGetItem TensorListGather")
def _get(np: Any, items: Any, indices: Any, shape: Any, *, element_dtype: str, check: Any) -> Any:
    rows = _stack(np, items, shape, element_dtype=element_dtype)
    return _gather(np, rows, indices, numpy.array(0), check=check)


@rule("TensorListSetItem", resize_if_index_out_of_bounds=[False])
def _set(np: Any, items: Any, index: Any, item: Any, *, check: Any) -> Any:
    check((index >= 0) & (index < len(items)))
    items = jnp.zeros((len(items), *item.shape), item.dtype) if is_blank(items) else items
    need(items.shape[1:] == item.shape)
    return lax.dynamic_update_index_in_dim(items, item, index, 0)


@rule("TensorListScatterIntoExistingList")
def _scatter(np: Any, items: Any, rows: Any, indices: Any, *, check: Any) -> Any:
    need(len(items) <= len(rows))
    check(indices == numpy.arange(len(rows)))
    return rows
