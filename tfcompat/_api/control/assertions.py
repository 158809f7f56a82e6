"""Checks of values, ranks, shapes and dtypes. In a graph, each returns the op that checks."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, Protocol, TypeAlias

import numpy as np

from tfcompat._api.array import shapes, sizes
from tfcompat._api.control.checks import Assert, group, no_op
from tfcompat._api.math import elementwise as ops
from tfcompat._api.math import reductions
from tfcompat._graph.apply import apply, invalid
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.context import state
from tfcompat._graph.inference import static_value
from tfcompat._graph.operation import Operation
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._values import dtypes
from tfcompat._values.specs import CompositeTensor
from tfcompat._values.tensor import Tensor

Check: TypeAlias = "Operation | None"

_TESTS: dict[str, tuple[ops.Binary, Callable[[Any, Any], Any]]] = {
    "==": (ops.equal, np.equal),
    "!=": (ops.not_equal, np.not_equal),
    "<": (ops.less, np.less),
    "<=": (ops.less_equal, np.less_equal),
    ">": (ops.greater, np.greater),
    ">=": (ops.greater_equal, np.greater_equal),
}


class OfTwo(Protocol):
    def __call__(
        self, x: Any, y: Any, message: Any = None, summarize: Any = None, name: str | None = None
    ) -> Check: ...


class OfOne(Protocol):
    def __call__(
        self, x: Any, message: Any = None, summarize: Any = None, name: str | None = None
    ) -> Check: ...


def _operand(value: Any, dtype: Any = None) -> Any:
    return value if isinstance(value, CompositeTensor) else convert_to_tensor(value, dtype)


def _require(holds: Any, shown: Iterable[Any], summarize: Any, message: Any) -> Check:
    data = [getattr(each, "flat_values", each) for each in shown]
    return Assert(
        reductions.reduce_all(holds), data if message is None else [message, *data], summarize
    )


def compare(
    symbol: str, x: Any, y: Any, data: Any, summarize: Any, message: Any, name: str | None
) -> Check:
    """Check that `x symbol y` throughout. Without `y`, compare with 0."""
    with name_scope_v1(name, "assert", [x, y]):
        x = _operand(x)
        rule = f"Condition x {symbol} {'0' if y is None else 'y'} did not hold element-wise:"
        shown = [rule, x] if y is None else [rule, x, y]
        y = convert_to_tensor(0, x.dtype.base_dtype) if y is None else _operand(y)
        test, at_once = _TESTS[symbol]
        holds = test(x, y)
        if state.graph is not None and isinstance(holds, Tensor):
            left, right = static_value(x), static_value(y)
            if left is not None and right is not None and not np.all(at_once(left, right)):
                raise invalid(f"{message or ''} {rule} {left} {right}".lstrip())
        return _require(holds, shown if data is None else data, summarize, message)


def _of_two(suffix: str, symbol: str) -> OfTwo:
    def function(
        x: Any, y: Any, message: Any = None, summarize: Any = None, name: str | None = None
    ) -> Check:
        return compare(symbol, x, _operand(y), None, summarize, message, name or f"assert_{suffix}")

    function.__name__ = function.__qualname__ = f"assert_{suffix}"
    function.__doc__ = f"Fail with InvalidArgumentError unless `x {symbol} y` throughout."
    return function


def _of_one(suffix: str, symbol: str) -> OfOne:
    def function(
        x: Any, message: Any = None, summarize: Any = None, name: str | None = None
    ) -> Check:
        return compare(symbol, x, None, None, summarize, message, name or f"assert_{suffix}")

    function.__name__ = function.__qualname__ = f"assert_{suffix}"
    function.__doc__ = f"Fail with InvalidArgumentError unless `x {symbol} 0` throughout."
    return function


assert_equal = _of_two("equal", "==")
assert_greater = _of_two("greater", ">")
assert_greater_equal = _of_two("greater_equal", ">=")
assert_less = _of_two("less", "<")
assert_less_equal = _of_two("less_equal", "<=")
assert_negative = _of_one("negative", "<")
assert_non_negative = _of_one("non_negative", ">=")
assert_non_positive = _of_one("non_positive", "<=")
assert_positive = _of_one("positive", ">")


def assert_none_equal(
    x: Any, y: Any, summarize: Any = None, message: Any = None, name: str | None = None
) -> Check:
    """Fail with InvalidArgumentError unless `x != y` throughout."""
    return compare("!=", x, _operand(y), None, summarize, message, name or "assert_none_equal")


def assert_near_v1(
    x: Any,
    y: Any,
    rtol: Any = None,
    atol: Any = None,
    data: Any = None,
    summarize: Any = None,
    message: Any = None,
    name: str | None = None,
) -> Check:
    """Like `tf.debugging.assert_near`, but it can show other `data`."""
    with name_scope_v1(name, "assert_near", [x, y]):
        x = _operand(x)
        y, usual = _operand(y, x.dtype.base_dtype), 10 * np.finfo(x.dtype.real_dtype._numpy).eps
        bounds = [usual if each is None else each for each in (rtol, atol)]
        near = ops.abs(x - y) < ops.abs(y) * bounds[0] + bounds[1]
        shown = ["x and y not equal to tolerance rtol, atol =", *bounds, x, y]
        return _require(near, shown if data is None else data, summarize, message)


def assert_near(
    x: Any,
    y: Any,
    rtol: Any = None,
    atol: Any = None,
    message: Any = None,
    summarize: Any = None,
    name: str | None = None,
) -> Check:
    """Fail unless `|x - y| < atol + rtol |y|` throughout. Both default to 10 units of rounding."""
    return assert_near_v1(x, y, rtol, atol, None, summarize, message, name)


def _prefix(message: Any) -> str:
    return f"{message}. " if message else ""


def check_rank(
    x: Any, ranks: Any, least: bool, data: Any, summarize: Any, message: Any, name: str | None
) -> Check:
    """Check that the rank is one of `ranks`, or with `least`, no lower. Known ones fail at once."""
    with name_scope_v1(name, "assert_rank", [x]):
        x, wanted = _operand(x), [sizes.known(each) for each in ranks]
        rule = f"must have rank {'at least ' * least}{' or '.join(map(str, wanted))}"
        if x.shape and all(isinstance(each, int) for each in wanted):
            if not (len(x.shape) >= wanted[0] if least else len(x.shape) in wanted):
                raise ValueError(f"{_prefix(message)}The tensor {rule}, but has shape {x.shape}.")
            return no_op("static_checks_determined_all_ok")
        fits = (ops.greater_equal if least else ops.equal)(shapes.rank(x), wanted)
        shown = [f"The tensor {rule}, but has shape", shapes.shape(x)] if data is None else data
        return _require(reductions.reduce_any(fits), shown, summarize, message)


def assert_rank(x: Any, rank: Any, message: Any = None, name: str | None = None) -> Check:
    """Fail unless `x` has this rank: with ValueError if that is known at once."""
    return check_rank(x, [rank], False, None, None, message, name)


def assert_rank_at_least(x: Any, rank: Any, message: Any = None, name: str | None = None) -> Check:
    """Like `assert_rank`, but a higher rank will do."""
    return check_rank(x, [rank], True, None, None, message, name)


def assert_rank_in(x: Any, ranks: Any, message: Any = None, name: str | None = None) -> Check:
    """Like `assert_rank`, but any of `ranks` will do."""
    return check_rank(x, ranks, False, None, None, message, name)


def _stated_sizes(x: Any, stated: Any, message: Any) -> tuple[list[tuple[int, Any]], Check]:
    """Each axis with what is stated of its size, and the check of the rank."""
    if not hasattr(stated, "__iter__"):
        raise ValueError(f"{_prefix(message)}A shape must be an iterable, not {stated!r}.")
    items = [getattr(item, "value", item) for item in stated]
    open_ = [
        at
        for at, item in enumerate(items)
        if item is ... or (isinstance(item, str) and item == "*")
    ]
    if open_ not in ([], [0]):
        raise ValueError(f"{_prefix(message)}Only the first of the sizes {items} may be `...`.")
    items = items[len(open_) :]
    if not items and not open_:  # A scalar, or a vector of one.
        if x.shape.rank != 0 and not x.shape.is_compatible_with([1]):
            raise ValueError(f"{_prefix(message)}Expected a scalar, but got the shape {x.shape}.")
        return [], compare("==", shapes.size(x), 1, None, None, message, None)
    rank = check_rank(x, [len(items)], bool(open_), None, None, message, None)
    return list(enumerate(items, -len(items))), rank


def assert_shapes(
    shapes: Any, data: Any = None, summarize: Any = None, message: Any = None, name: Any = None
) -> Check:
    """Check tensors against their sizes: numbers, None, names that must agree, a first `...`."""
    named: dict[Any, Any] = {}
    checks = []
    with name_scope_v1(name, "assert_shapes"):
        for value, stated in shapes.items() if isinstance(shapes, dict) else shapes:
            if stated is None:
                continue
            pairs, rank = _stated_sizes(x := _operand(value), stated, message)
            checks.append(rank)
            for axis, item in pairs:
                if item is None or (isinstance(item, str) and item == "."):
                    continue
                own = x.shape[axis]
                own = (
                    sizes.known(
                        apply("Shape", x)[axis] if isinstance(x, Tensor) else x.dense_shape[axis]
                    )
                    if own is None
                    else own
                )
                if isinstance(item, Tensor):
                    raise ValueError(f"{_prefix(message)}A stated size cannot be a tensor: {item}.")
                symbolic = not (
                    item.isdigit() if isinstance(item, str) else hasattr(item, "__index__")
                )
                wanted = (
                    named.setdefault(item, own)
                    if symbolic
                    else sizes.known(int(item) if isinstance(item, str) else item)
                )
                rule = f"Dimension {axis} of the shape {x.shape} must have size {item}"
                if not isinstance(own + wanted, int):
                    shown = [rule, wanted, own] if data is None else data
                    checks.append(_require(ops.equal(own, wanted), shown, summarize, message))
                elif own != wanted:
                    raise ValueError(f"{_prefix(message)}{rule}, which is {wanted}; it has {own}.")
        return group([check for check in checks if check is not None])


def assert_type(tensor: Any, tf_type: Any, message: Any = None, name: str | None = None) -> None:
    """Raise TypeError unless the tensor has this dtype."""
    found, wanted = _operand(tensor).dtype, dtypes.as_dtype(tf_type)
    if found != wanted:
        raise TypeError(f"{_prefix(message)}The tensor must be of type {wanted!r}; got {found!r}.")


def assert_integer(x: Any, message: Any = None, name: str | None = None) -> None:
    """Raise TypeError unless the dtype is an integer."""
    if not (found := _operand(x).dtype).is_integer:
        raise TypeError(f'{_prefix(message)}Expected "x" to be integer type. Found: {found!r}.')


def assert_scalar(tensor: Any, message: Any = None, name: str | None = None) -> None:
    """Raise ValueError unless the tensor is known to be a scalar."""
    if (shape := convert_to_tensor(tensor).shape).rank != 0:
        raise ValueError(f"{_prefix(message)}Expected scalar shape, saw shape: {shape}.")


def assert_same_float_dtype(tensors: Any = None, dtype: Any = None) -> Any:
    """Return the float dtype that `tensors` and `dtype` share, by default float32."""
    found = {each.dtype.base_dtype for each in tensors or () if each is not None}
    found = (found | {dtypes.as_dtype(dtype)} if dtype else found) or {dtypes.float32}
    if len(found) > 1 or not next(iter(found)).is_floating:
        raise ValueError(f"Expected one floating point type, got {found}.")
    return found.pop()


def assert_proper_iterable(values: Any) -> None:
    """Raise TypeError unless `values` is iterable, and neither a tensor, an array nor a string."""
    single = isinstance(values, Tensor | np.ndarray | str | bytes) or hasattr(values, "dense_shape")
    if single or not hasattr(values, "__iter__"):
        raise TypeError(f"Expected `values` to be a proper iterable, not {type(values).__name__}.")


def is_numeric_tensor(tensor: Any) -> bool:
    """Whether `tensor` is a tensor of numbers."""
    return isinstance(tensor, Tensor) and tensor.dtype.is_numeric


def check_numerics(tensor: Any, message: str, name: str | None = None) -> Any:
    """Return the tensor, or fail with InvalidArgumentError if it holds a NaN or an infinity."""
    return ops.on_values(lambda x: apply("CheckNumerics", x, message=message, name=name), tensor)


def assert_all_finite(x: Any, message: str, name: str | None = None) -> Any:
    """The same as `check_numerics`."""
    return check_numerics(x, message, name or "VerifyFinite")
