"""Reductions of the rows that share a segment id."""

from __future__ import annotations

from typing import Any, Protocol

from tfcompat._api.array import creation, shapes
from tfcompat._api.dispatch import dispatching
from tfcompat._api.math import elementwise
from tfcompat._graph.apply import apply
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._values.tensor import Tensor


class Sorted(Protocol):
    def __call__(self, data: Any, segment_ids: Any, name: str | None = None) -> Tensor: ...


class Unsorted(Protocol):
    def __call__(
        self, data: Any, segment_ids: Any, num_segments: Any, name: str | None = None
    ) -> Tensor: ...


def _sorted(kind: str) -> Sorted:
    def function(data: Any, segment_ids: Any, name: str | None = None) -> Tensor:
        return apply(f"Segment{kind}", data, segment_ids, name=name)

    function.__name__ = function.__qualname__ = f"segment_{kind.lower()}"
    function.__doc__ = f"Return the {kind} of the rows with each id. The ids must be sorted."
    return function


def _unsorted(kind: str) -> Unsorted:
    def function(data: Any, segment_ids: Any, num_segments: Any, name: str | None = None) -> Tensor:
        return apply(f"UnsortedSegment{kind}", data, segment_ids, num_segments, name=name)

    function.__name__ = function.__qualname__ = f"unsorted_segment_{kind.lower()}"
    function.__doc__ = f"Return the {kind} of the slices with each id. Negative ids are dropped."
    return dispatching(function)


segment_max = _sorted("Max")
segment_mean = _sorted("Mean")
segment_min = _sorted("Min")
segment_prod = _sorted("Prod")
segment_sum = _sorted("Sum")
unsorted_segment_max = _unsorted("Max")
unsorted_segment_min = _unsorted("Min")
unsorted_segment_prod = _unsorted("Prod")
unsorted_segment_sum = _unsorted("Sum")


def _totals_and_counts(data: Any, segment_ids: Any, num_segments: Any) -> tuple[Tensor, Tensor]:
    data, ids = convert_to_tensor(data), convert_to_tensor(segment_ids)
    counts = unsorted_segment_sum(creation.ones_like(ids, data.dtype), ids, num_segments)
    totals = unsorted_segment_sum(data, ids, num_segments)
    column = apply(
        "ConcatV2", [shapes.shape(counts), creation.fill([shapes.rank(totals) - 1], 1)], 0
    )
    return totals, shapes.reshape(elementwise.maximum(counts, 1), column)


@dispatching
def unsorted_segment_mean(
    data: Any, segment_ids: Any, num_segments: Any, name: str | None = None
) -> Any:
    """Return the mean of the slices with each id, or 0 if there are none."""
    with name_scope_v1(name, "UnsortedSegmentMean", [data, segment_ids]):
        totals, counts = _totals_and_counts(data, segment_ids, num_segments)
        return totals / counts


@dispatching
def unsorted_segment_sqrt_n(
    data: Any, segment_ids: Any, num_segments: Any, name: str | None = None
) -> Any:
    """Return the sum of the slices with each id, over the square root of their number."""
    with name_scope_v1(name, "UnsortedSegmentSqrtN", [data, segment_ids]):
        totals, counts = _totals_and_counts(data, segment_ids, num_segments)
        return totals / elementwise.sqrt(counts)
