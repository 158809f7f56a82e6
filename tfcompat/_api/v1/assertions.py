"""TensorFlow 1's checks, which can show other `data` when they fail."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tfcompat._api.control import assertions, checks
from tfcompat._api.control.assertions import Check, check_rank, compare
from tfcompat._api.v1.arguments import respelled
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._values.tensor import Tensor


def _of_two(symbol: str) -> Callable[..., Check]:
    def function(
        x: Any,
        y: Any,
        data: Any = None,
        summarize: Any = None,
        message: Any = None,
        name: Any = None,
    ) -> Check:
        return compare(symbol, x, y, data, summarize, message, name)

    function.__doc__ = f"Fail with InvalidArgumentError unless `x {symbol} y` throughout."
    return function


def _of_one(symbol: str) -> Callable[..., Check]:
    def function(
        x: Any, data: Any = None, summarize: Any = None, message: Any = None, name: Any = None
    ) -> Check:
        return compare(symbol, x, None, data, summarize, message, name)

    function.__doc__ = f"Fail with InvalidArgumentError unless `x {symbol} 0` throughout."
    return function


assert_equal = _of_two("==")
assert_none_equal = _of_two("!=")
assert_greater = _of_two(">")
assert_greater_equal = _of_two(">=")
assert_less = _of_two("<")
assert_less_equal = _of_two("<=")
assert_negative = _of_one("<")
assert_non_negative = _of_one(">=")
assert_non_positive = _of_one("<=")
assert_positive = _of_one(">")
assert_all_finite = respelled(
    assertions.assert_all_finite,
    "t=None, msg=None, name=None, x=None, message=None",
    t="x",
    msg="message",
)


def assert_rank(
    x: Any,
    rank: Any,
    data: Any = None,
    summarize: Any = None,
    message: Any = None,
    name: Any = None,
) -> Check:
    return check_rank(x, [rank], False, data, summarize, message, name)


def assert_rank_at_least(
    x: Any,
    rank: Any,
    data: Any = None,
    summarize: Any = None,
    message: Any = None,
    name: Any = None,
) -> Check:
    return check_rank(x, [rank], True, data, summarize, message, name)


def assert_rank_in(
    x: Any,
    ranks: Any,
    data: Any = None,
    summarize: Any = None,
    message: Any = None,
    name: Any = None,
) -> Check:
    return check_rank(x, ranks, False, data, summarize, message, name)


def assert_integer(x: Any, message: Any = None, name: str | None = None) -> Check:
    assertions.assert_integer(x, message)
    return checks.no_op(name)


def assert_type(tensor: Any, tf_type: Any, message: Any = None, name: str | None = None) -> Check:
    assertions.assert_type(tensor, tf_type, message)
    return checks.no_op(name)


def assert_scalar(tensor: Any, name: str | None = None, message: Any = None) -> Tensor:
    assertions.assert_scalar(tensor, message)
    return convert_to_tensor(tensor, name=name)
