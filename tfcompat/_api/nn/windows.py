"""The arguments of sliding windows, as ops take them: formats, strides, dilations and paddings."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tfcompat._api.array import blocks, shapes, sizes
from tfcompat._graph.apply import apply, invalid
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._values.tensor import Tensor


def channels_first(data_format: str | None, rank: int) -> bool:
    """`rank` counts the spatial axes."""
    space = "DHW"[-rank:]
    usual = (None, f"N{space}C", f"NC{space}", *(("NHWC", "NCHW") if rank == 1 else ()))
    if not 1 <= rank <= 3 or data_format not in usual:
        raise ValueError(f"Cannot slide a window along {rank} axes in the format {data_format!r}.")
    return data_format is not None and data_format.startswith("NC")


def for_each_axis(value: Any, rank: int, first: bool, name: str) -> list[int]:
    """One number, or one for each spatial axis, as one for each axis."""
    value = 1 if value is None else value
    items: list[int] = [value] if type(value) is int else np.ravel(value).tolist()
    if len(items) == rank + 2:
        return items
    if len(items) not in (1, rank):
        raise ValueError(f"`{name}` should be of length 1, {rank} or {rank + 2}, not {items}.")
    items *= rank // len(items)
    return [1, 1, *items] if first else [1, *items, 1]


def slide(
    op_type: str,
    inputs: Sequence[Any],
    rank: int,
    padding: Any,
    data_format: str | None,
    name: str | None,
    **lists: Any,
) -> Tensor:
    """Apply a convolution or a pool. One of rank 1 runs as one of rank 2, on a single row.

    The inputs are an image and a filter; with three, the result's sizes, the filter and an image.
    """
    first = channels_first(data_format, rank)
    attrs: dict[str, Any] = {key: for_each_axis(x, rank, first, key) for key, x in lists.items()}
    pairs = [list(pair) for pair in padding] if isinstance(padding, list | tuple) else None
    if padding == "EXPLICIT" or any(len(pair) != 2 for pair in pairs or ()):
        raise ValueError("An explicit `padding` must be a list with a pair for each axis.")
    if pairs is None and padding not in ("SAME", "VALID", b"SAME", b"VALID"):
        raise invalid(f"`padding` must be 'SAME', 'VALID' or a list of pairs, not {padding!r}.")
    inputs, row = list(inputs), 2 if first else 1
    if rank == 1:
        for items in attrs.values():
            items.insert(row, 1)
        if pairs:
            pairs.insert(row, [0, 0])
        image = 2 if len(inputs) == 3 else 0
        inputs[image] = shapes.expand_dims(inputs[image], row)
        if len(inputs) > 1:
            inputs[1] = shapes.expand_dims(inputs[1], 0)
        if image:
            inputs[0] = apply("ConcatV2", [inputs[0][:row], [1], inputs[0][row:]], 0)
    if pairs is not None:
        if op_type.startswith("Avg") or rank == 3:
            raise ValueError(f"{op_type} takes the padding 'SAME' or 'VALID', not {padding}.")
        padding, attrs["explicit_paddings"] = "EXPLICIT", [size for pair in pairs for size in pair]
    space = "DHW"[-max(rank, 2) :]
    form = f"NC{space}" if first else f"N{space}C"
    result = apply(op_type, *inputs, padding=padding, data_format=form, name=name, **attrs)
    return shapes.squeeze(result, row) if rank == 1 else result


def with_space_to_batch(
    input: Any,
    dilation_rate: Any,
    padding: Any,
    op: Callable[..., Any],
    filter_shape: Any = None,
    spatial_dims: Any = None,
    data_format: str | None = None,
) -> Any:
    """Call `op(input, spatial rank, padding)` as if its window had gaps between its elements."""
    x, rates = convert_to_tensor(input, name="input"), np.ravel(dilation_rate).tolist()
    start = 2 if data_format and data_format.startswith("NC") else 1
    axes = list(range(start, start + len(rates)) if spatial_dims is None else spatial_dims)
    if min(rates) < 1 or axes != sorted(set(axes)) or len(axes) != len(rates) or axes[0] < 1:
        raise ValueError(f"Cannot dilate the axes {axes} by {rates}.")
    if max(rates) == 1:
        return op(x, len(rates), padding)
    base: dict[int, Any] = {}
    if isinstance(padding, list | tuple):
        base = {axis: padding[axis] for axis in axes}
    elif padding == "SAME" and filter_shape is not None:
        for at, (axis, rate) in enumerate(zip(axes, rates, strict=True)):
            gap = (sizes.known(filter_shape[at]) - 1) * rate
            base[axis] = [gap // 2, gap - gap // 2]
    elif padding != "VALID":
        raise ValueError(
            f"`padding` must be VALID, pairs, or SAME with `filter_shape`: {padding!r}."
        )
    span = range(1, axes[-1] + 1)
    block = [rates[axes.index(axis)] if axis in axes else 1 for axis in span]
    lengths, pairs = [sizes.size_at(x, a) for a in span], [base.get(a, [0, 0]) for a in span]
    paddings, crops = blocks.required_space_to_batch_paddings(lengths, block, pairs)
    result = op(blocks.space_to_batch(x, block, paddings), len(rates), "VALID")
    return blocks.batch_to_space_nd(result, block, crops)
