"""Functions that put elements at given indices: the inverses of gathering."""

from __future__ import annotations

from typing import Any, Protocol

from tfcompat._api.dispatch import dispatching
from tfcompat._graph.apply import apply, apply_all
from tfcompat._values.tensor import Tensor


class Scatter(Protocol):
    def __call__(
        self,
        tensor: Any,
        indices: Any,
        updates: Any,
        bad_indices_policy: str = "",
        name: str | None = None,
    ) -> Tensor: ...


def scatter_nd(
    indices: Any, updates: Any, shape: Any, bad_indices_policy: str = "", name: str | None = None
) -> Tensor:
    """Add `updates` to zeros of `shape`, at the coordinates that are the rows of `indices`."""
    policy = bad_indices_policy
    return apply("ScatterNd", indices, updates, shape, bad_indices_policy=policy, name=name)


def tensor_scatter_nd_update(
    tensor: Any, indices: Any, updates: Any, name: str | None = None
) -> Tensor:
    """Return `tensor` with `updates` at the coordinates that are the rows of `indices`."""
    return apply("TensorScatterUpdate", tensor, indices, updates, name=name)


def _combining(kind: str) -> Scatter:
    def function(
        tensor: Any,
        indices: Any,
        updates: Any,
        bad_indices_policy: str = "",
        name: str | None = None,
    ) -> Tensor:
        inputs = tensor, indices, updates
        return apply(
            f"TensorScatter{kind}", *inputs, bad_indices_policy=bad_indices_policy, name=name
        )

    function.__name__ = function.__qualname__ = f"tensor_scatter_nd_{kind.lower()}"
    function.__doc__ = f"Like `tensor_scatter_nd_update`, but combine old and new with {kind}."
    return function


tensor_scatter_nd_add = _combining("Add")
tensor_scatter_nd_sub = _combining("Sub")
tensor_scatter_nd_max = _combining("Max")
tensor_scatter_nd_min = _combining("Min")


@dispatching
def dynamic_partition(
    data: Any, partitions: Any, num_partitions: int, name: str | None = None
) -> list[Tensor]:
    """Deal out the slices of `data` to the outputs that `partitions` names."""
    return apply_all("DynamicPartition", data, partitions, num_partitions=num_partitions, name=name)


def dynamic_stitch(indices: Any, data: Any, name: str | None = None) -> Tensor:
    """Merge tensors: each slice of `data[i]` goes to the row that `indices[i]` names."""
    return apply("DynamicStitch", indices, data, name=name)
