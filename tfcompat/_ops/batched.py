"""Batch rules that many ops share. `_graph/batches.py` has their contract."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tfcompat import errors
from tfcompat._graph.batches import SMALL_BYTES, Call, Outputs, Same, tidy
from tfcompat._graph.registry import keywords
from tfcompat._ops import rows
from tfcompat._values.uncut import Uncut
from tfcompat.plugin import Array


def shared_by(first: Any, others: Sequence[Any]) -> list[Array] | None:
    """The arrays of `others`, if only `first` varies and it is stacked."""
    if isinstance(first, np.ndarray | Uncut) and all(isinstance(each, Same) for each in others):
        return [other.array for other in others]
    return None


def elementwise(call: Call, *inputs: Any) -> Outputs:
    """Each output element depends on the corresponding elements of the broadcast inputs."""
    if any(isinstance(each, list) for each in inputs):
        return rows.elementwise(call, *inputs)
    shapes = [each.array.shape if isinstance(each, Same) else each.shape[1:] for each in inputs]
    rank = max(map(len, shapes))
    lifted = [
        each.array
        if isinstance(each, Same)
        else each.reshape(call.length, *[1] * (rank - len(shape)), *shape)
        for each, shape in zip(inputs, shapes, strict=True)
    ]
    outputs = call.run(*lifted)
    return outputs if outputs[0].ndim == rank + 1 else None  # `==` of unlike shapes is a scalar.


def checking(rule: Callable[..., Outputs]) -> Callable[..., Outputs]:
    """For a rule that raises as a kernel does. The loop then finds the element at fault."""

    def guarded(call: Call, *inputs: Any) -> Outputs:
        try:
            return rule(call, *inputs)
        except (ValueError, IndexError):
            return None

    return guarded


def reshaped(call: Call, first: Any, *others: Any) -> Outputs:
    if (shared := shared_by(first, others)) is None:
        return None
    return [first.reshape(call.length, *call.run(first[0, ...], *shared)[0].shape)]


def measured(call: Call, first: Any) -> Outputs:
    if not isinstance(first, list):
        return [Same(call.run(first[0, ...])[0])]
    shapes = [each.shape for each in first]
    examples = dict(zip(shapes, first, strict=True))
    found = {shape: call.run(each)[0] for shape, each in examples.items()}
    return [Same(found[shapes[0]]) if len(found) == 1 else tidy([found[each] for each in shapes])]


def moved(call: Call, *inputs: Any) -> Outputs:
    """Run an op that only rearranges elements on their positions, and then move them all."""
    signature = call.signature
    is_data = [
        argument.type_attr == signature.outputs[0].type_attr
        for argument in signature.inputs
        for _ in argument.dtypes(call.attrs)
    ]
    arguments, data, start = [], [], 0
    for each, moved in zip(inputs, is_data, strict=True):
        if isinstance(each, Same) and not moved:
            arguments.append(each.array)
            continue
        if isinstance(each, Same):
            each = np.broadcast_to(each.array, (call.length, *each.array.shape))
        if isinstance(each, list) or not moved or each.nbytes > call.length * SMALL_BYTES:
            return None
        size = each.size // call.length
        arguments.append(np.arange(start, start + size).reshape(each.shape[1:]))
        data.append(each.reshape(call.length, size))
        start += size
    joined = data[0] if len(data) == 1 else np.concatenate(data, axis=1)
    return [joined.take(positions, axis=1) for positions in call.run(*arguments)]


def first_varies(call: Call, first: Any, *others: Any) -> Outputs:
    """For a kernel that treats any leading axes of its first input as a batch."""
    shared = shared_by(first, others)
    return None if shared is None else call.run(first, *shared)


def stacked(call: Call, each: Any) -> Array:
    """An input with a row for each element, also if it is the same for all."""
    if isinstance(each, Same):
        return np.broadcast_to(each.array, (call.length, *each.array.shape))
    return np.asarray(each)


def leading(compute: Callable[..., Any] | None = None, varying: int = 1) -> Callable[..., Outputs]:
    """A rule for when only the first `varying` inputs vary; if it is negative, all but so many.

    `compute` is like the kernel, but those inputs and its outputs have a leading axis for the
    elements. By default it is the kernel. For new shapes or options, the first element runs alone,
    which checks them.
    """

    def rule(call: Call, *inputs: Any) -> Outputs:
        columns, others = inputs[:varying], inputs[varying:]
        if not all(isinstance(each, np.ndarray | Same) for each in columns):
            return None
        if not all(isinstance(each, Same) for each in others):
            return None
        rows, shared = [stacked(call, each) for each in columns], [each.array for each in others]
        shapes, memo = [each.shape[1:] for each in rows], call.attrs["memo"]
        checked = memo.get("checked", ((), ()))
        if shapes != checked[0] or not all(map(operator.is_, shared, checked[1])):
            call.run(*(each[0, ...] for each in rows), *shared)
            memo["checked"] = shapes, shared
        try:
            if compute is None:
                return call.run(*rows, *shared)
            result = compute(*rows, *shared, **{key: call.attrs[key] for key in keywords(compute)})
        except (ValueError, IndexError, errors.OpError):
            return None  # The loop finds the element at fault, or keeps within the limits.
        return [result] if isinstance(result, np.ndarray) else result and list(result)

    return rule


def shifted(axes: Any, rank: int) -> Array:
    """Axes of an element, as those of a stack of rank `rank`."""
    return np.asarray(np.asarray(axes) % max(rank - 1, 1) + 1)
