"""TensorFlow 1's `tf.debugging`."""

from typing import TYPE_CHECKING

from tfcompat import _namespace
from tfcompat._api.control.assertions import assert_near_v1 as assert_near
from tfcompat._api.math.elementwise import is_finite, is_inf, is_nan
from tfcompat._api.math.statistics import is_non_decreasing, is_strictly_increasing
from tfcompat._api.v1.assertions import (
    assert_all_finite,
    assert_equal,
    assert_greater,
    assert_greater_equal,
    assert_integer,
    assert_less,
    assert_less_equal,
    assert_negative,
    assert_non_negative,
    assert_non_positive,
    assert_none_equal,
    assert_positive,
    assert_rank,
    assert_rank_at_least,
    assert_rank_in,
    assert_scalar,
    assert_type,
)

__all__ = [
    "assert_all_finite",
    "assert_equal",
    "assert_greater",
    "assert_greater_equal",
    "assert_integer",
    "assert_less",
    "assert_less_equal",
    "assert_near",
    "assert_negative",
    "assert_non_negative",
    "assert_non_positive",
    "assert_none_equal",
    "assert_positive",
    "assert_rank",
    "assert_rank_at_least",
    "assert_rank_in",
    "assert_scalar",
    "assert_type",
    "is_finite",
    "is_inf",
    "is_nan",
    "is_non_decreasing",
    "is_strictly_increasing",
]

if TYPE_CHECKING:
    from tfcompat.debugging import *  # type: ignore[assignment]  # noqa: F403

_namespace.extend(__name__, "tfcompat.debugging")
