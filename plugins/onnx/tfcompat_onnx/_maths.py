"""Rules for arithmetic, reductions and matrix products."""

from __future__ import annotations

import functools
import math
import string
from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from tfcompat.plugin import Value
from tfcompat_onnx._graph import (
    FLOATS,
    INTS,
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


def _direct(types: Collection[str], same: str = "", **renamed: str) -> None:
    """Enter ops that ONNX has too, by the same name or another."""

    def enter(op: str, target: str) -> None:
        rule(op, types=types)(lambda g, *inputs: g(target, *inputs))

    for op, target in ({name: name for name in same.split()} | renamed).items():
        enter(op, target)


def _composed(types: Collection[str], **functions: Callable[..., Any]) -> None:
    for op, function in functions.items():
        rule(op, types=types)(function)


def number(like: Value, value: float) -> Any:
    return np.array(value, like.dtype)


_direct(NUMBERS, "Abs Add Greater Less Mul Neg Sub", AddV2="Add", Maximum="Max", Minimum="Min")
_direct(NUMBERS, GreaterEqual="GreaterOrEqual", LessEqual="LessOrEqual")
_direct(INTS, "BitwiseAnd BitwiseOr BitwiseXor", Invert="BitwiseNot")
_direct(FLOATS, "Acos Asin Atan Ceil Cos Cosh Elu Erf Exp Floor Log Pow Reciprocal Round Selu")
_direct(FLOATS, "Sin Sinh Softplus Softsign Sqrt Tan Tanh Relu", IsNan="IsNaN")
_direct(FLOATS, "IsInf", RealDiv="Div", Inv="Reciprocal", Rint="Round")
_direct(TYPES, LogicalAnd="And", LogicalOr="Or", LogicalNot="Not")
_composed(
    NUMBERS,
    AddN=lambda g, *items: g.name(functools.reduce(functools.partial(g, "Add"), items)),
    ClipByValue=lambda g, x, low, high: g("Max", g("Min", x, high), low),
    Sign=lambda g, x: g("Sign", x),
    Square=lambda g, x: g("Mul", x, x),
    SquaredDifference=lambda g, x, y: g("Mul", g("Sub", x, y), g("Sub", x, y)),
)
_composed(
    FLOATS,
    DivNoNan=lambda g, x, y: g("Where", g("Equal", y, 0.0), 0.0, g("Div", x, y)),
    Erfc=lambda g, x: g("Sub", 1.0, g("Erf", x)),
    IsFinite=lambda g, x: g("Less", g("Abs", x), math.inf),
    LeakyRelu=lambda g, x, *, alpha: g("LeakyRelu", x, alpha=alpha),
    MulNoNan=lambda g, x, y: g("Where", g("Equal", y, 0.0), 0.0, g("Mul", x, y)),
    Relu6=lambda g, x: g("Clip", x, 0.0, 6.0),
    Rsqrt=lambda g, x: g("Reciprocal", g("Sqrt", x)),
)


@rule("Sigmoid", types=FLOATS)
def _sigmoid(g: Graph, x: Value) -> str:
    """onnxruntime's own rounds small probabilities to 0, and does only for gates, as in loops."""
    return (
        g("Sigmoid", x)
        if g.inputs and g.outer
        else g("Reciprocal", g("Add", g("Exp", g("Neg", x)), 1.0))
    )


@rule("Log1p", types=FLOATS)
def _log1p(g: Graph, x: Value) -> str:
    """The second term makes up for what the sum loses of a small x."""
    total = g("Add", x, 1.0)
    lost = g("Div", g("Sub", x, g("Sub", total, 1.0)), total)
    return g("Add", g("Log", total), g("Where", g("Less", g("Abs", x), 0.5), lost, 0.0))


@rule("Equal", "NotEqual", types=(*NUMBERS, "bool"))
def _equal(g: Graph, x: Value, y: Value, *, incompatible_shape_error: bool) -> str:
    need(incompatible_shape_error or not (x.shape and y.shape))
    return g("Equal", x, y) if g.node.op == "Equal" else g("Not", g("Equal", x, y))


@rule("FloorDiv", "FloorMod", types=INTS)
def _floor_division(g: Graph, x: Value, y: Value) -> str:
    """A divisor of 0 or -1 could stop the process, so the host does all but positive ones."""
    need(y.constant is None or (y.constant > 0).all())
    divisor = y if y.constant is not None else g.checked(y, g("Greater", y, number(y, 0)))
    rest = g("Mod", x, divisor)
    if g.node.op == "FloorMod":
        return rest
    truncated = g("Div", x, divisor)
    return g("Sub", truncated, g.cast(g("Less", x, g("Mul", truncated, divisor)), x.dtype))


@rule("Cast")
def _cast(g: Graph, x: Value, *, DstT: str, Truncate: bool) -> str:
    need(not Truncate and x.dtype in TYPES)
    return g.cast(x, DstT)


def _reduced(g: Graph, op: str, x: Any, axes: Value, keep_dims: bool) -> str:
    need(axes.constant is None or len({*listed(axes)}) == len(listed(axes)))
    given = listed(axes) if axes.constant is not None else g("Reshape", g.longs(axes), [-1])
    return g(op, x, given, keepdims=int(keep_dims), noop_with_empty_axes=1)


@rule("Sum", "Prod", "Max", "Min", types=("float32", "int32"))
@rule("Mean", types=FLOATS)
def _reduce(g: Graph, x: Value, axes: Value, *, keep_dims: bool) -> str:
    result = _reduced(g, f"Reduce{g.node.op}", x, axes, keep_dims)
    if x.dtype == "int32" and g.node.op in ("Sum", "Prod"):  # It would stop where these wrap.
        low, high = number(x, -(2**31)), number(x, 2**31 - 1)
        return g.checked(result, g("And", g("Greater", result, low), g("Less", result, high)))
    return result


@rule("All", "Any")
def _reduce_bools(g: Graph, x: Value, axes: Value, *, keep_dims: bool) -> str:
    op = "ReduceMin" if g.node.op == "All" else "ReduceMax"
    return g("Greater", _reduced(g, op, g.cast(x, "int32"), axes, keep_dims), np.int32(0))


@rule("ArgMax", "ArgMin", types=("float32", "int32"))
def _arg_extreme(g: Graph, x: Value, axis: Value, *, output_type: str) -> str:
    return g.narrowed(g(g.node.op, x, axis=single(axis), keepdims=0), output_type)


@rule("Bucketize", types=FLOATS)
def _bucketize(g: Graph, x: Value, *, boundaries: list[float]) -> str:
    need(0 < len(boundaries) <= 256 and boundaries == sorted(boundaries))
    below = g("Less", g("Unsqueeze", x, [-1]), np.array(boundaries, np.float32))
    return g("ReduceSum", g.cast(g("Not", below), "int32"), [-1], keepdims=0)


@rule("Cumsum", types=NUMBERS)
def _cumsum(g: Graph, x: Value, axis: Value, *, exclusive: bool, reverse: bool) -> str:
    need(axis.shape == ())
    return g("CumSum", x, axis, exclusive=int(exclusive), reverse=int(reverse))


@rule("TopKV2", types=NUMBERS)
def _top_k(g: Graph, x: Value, k: Value, *, sorted: bool, index_type: str) -> Any:
    need(sorted)
    values, indices = g.several(2, "TopK", x, g("Unsqueeze", g.longs(k), [0]))
    return values, g.narrowed(indices, index_type)


@rule("Softmax", "LogSoftmax", types=FLOATS)
def _softmax(g: Graph, x: Value) -> str:
    return g(g.node.op, x, axis=-1)


@rule("MatMul", types=FLOATS)
def _matmul(g: Graph, a: Value, b: Value, *, transpose_a: bool, transpose_b: bool) -> str:
    if a.shape is None or b.shape is None or transpose_a or transpose_b:
        return g("Gemm", a, b, transA=int(transpose_a), transB=int(transpose_b))
    return g("MatMul", a, b)


@rule("BatchMatMul", "BatchMatMulV2", types=FLOATS)
def _batch_matmul(g: Graph, a: Value, b: Value, *, adj_x: bool, adj_y: bool) -> str:
    def turned(value: Value) -> str:
        rank = len(shape_of(value))
        return g.transposed(value, [*range(rank - 2), rank - 1, rank - 2])

    return g("MatMul", turned(a) if adj_x else a, turned(b) if adj_y else b)


def _labels(equation: str, inputs: tuple[Value, ...]) -> list[str]:
    """The labels of each input and then the output, with letters in place of an ellipsis."""
    terms = equation.replace("->", ",").split(",")
    need(len(terms) == len(inputs) + 1)
    pairs = zip(terms, inputs, strict=False)
    counts = {len(shape_of(value)) + 3 - len(term) for term, value in pairs if "..." in term}
    need(len(counts) <= 1)
    spare = "".join(letter for letter in string.ascii_letters if letter not in equation)
    terms = [term.replace("...", spare[: max(counts, default=0)]) for term in terms]
    need(all(len({*term}) == len(term) for term in terms))
    return terms


@rule("Einsum", types=FLOATS)
def _einsum(g: Graph, *inputs: Value, equation: str) -> str:
    """As a MatMul where it can be, since onnxruntime prepares its weights and fuses around it."""
    *terms, out = _labels(equation, inputs)
    general = g("Einsum", *inputs, equation=f"{','.join(terms)}->{out}")
    if len(terms) != 2 or {*terms[0]} ^ {*terms[1]} != {*out} - ({*terms[0]} & {*terms[1]}):
        return general
    (a, b), (left, right) = inputs, terms
    batch = [label for label in out if label in left and label in right]
    rows = [label for label in out if label not in right]
    columns = [label for label in out if label not in left]
    summed = [label for label in right if label not in out]
    x = g.transposed(a, map(left.index, batch + rows + summed))
    y = g.transposed(b, map(right.index, batch + summed + columns))
    if len(summed) == len(columns) == 1 and (len(rows) == 1 or not batch):
        product = g("MatMul", x, y)
    elif not batch and b.shape and all(b.shape):
        inner, outer = ([shape_of(b)[right.index(n)] for n in part] for part in (summed, columns))
        matrix = [math.prod(inner), math.prod(outer)]
        y = g.name(g.constants[y].reshape(matrix)) if y in g.constants else g("Reshape", y, matrix)
        x = g("Reshape", x, [0] * len(rows) + matrix[:1]) if len(inner) != 1 else x
        product = g("MatMul", x, y)
        product = g("Reshape", product, [0] * len(rows) + outer) if len(outer) != 1 else product
    else:
        return general
    return g.transposed(product, map((batch + rows + columns).index, out))


@rule("Range", types=INTS)
def _range(g: Graph, start: Value, limit: Value, delta: Value) -> str:
    need(start.dtype in INTS and known(delta))
    ordered = g("LessOrEqual" if known(delta) > 0 else "GreaterOrEqual", start, limit)
    return g("Range", start, g.checked(limit, ordered), delta)
