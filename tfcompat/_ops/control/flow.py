"""Branches and loops. Their function attrs arrive compiled."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from tfcompat._graph import batches, executor
from tfcompat._graph.batches import Call, Outputs, Same
from tfcompat._graph.executor import Plan
from tfcompat._graph.lowering import is_true
from tfcompat._graph.registry import op
from tfcompat._graph.spreading import Spreader
from tfcompat._ops import rules
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import TensorShape
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array

_ROWS_AT_ONCE = 1024
_STATED = ("Tout", "output_shapes")  # What its functions return tells these.


def _stated(*inputs: Any, Tout: list[DType], output_shapes: list[TensorShape]) -> Any:
    return output_shapes if len(output_shapes) == len(Tout) else [None] * len(Tout)


def _truths(value: Any, length: int) -> Array:
    """What a predicate is for each element of a batch."""
    if isinstance(value, np.ndarray) and value.ndim == 1:
        return value.astype(bool, copy=False)
    if type(value) is Same:
        return np.full(length, is_true(value.array))
    return np.array(list(map(is_true, batches.items(batches.as_column(value, length)))))


def _merged(length: int, parts: Sequence[tuple[Array, Sequence[Any]]]) -> list[Any]:
    """The results for a whole batch, from those for some rows of it at a time."""
    places = range(len(parts[0][1]))
    return [batches.scatter(length, [(rows, each[i]) for rows, each in parts]) for i in places]


def _split_rows(choices: Array, branches: Sequence[Plan], inputs: Sequence[Any]) -> Outputs:
    """Run each branch on the elements that choose it."""
    parts = []
    for index, branch in enumerate(branches):
        rows = np.flatnonzero(choices == index)
        if len(rows) == len(choices):
            return list(branch.batch(len(rows), inputs))
        if len(rows):
            parts.append((rows, branch.batch(len(rows), [batches.pick(x, rows) for x in inputs])))
    return _merged(len(choices), parts)


def _if_batch(call: Call, cond: Any, *inputs: Any) -> Outputs:
    branches = call.attrs["else_branch"], call.attrs["then_branch"]
    return _split_rows(_truths(cond, call.length), branches, inputs)


@op("If", "StatelessIf", shape=_stated, batch=_if_batch, ignores=_STATED)
def _if(cond: Array, input: list[Array], *, then_branch: Plan, else_branch: Plan) -> Any:
    return (then_branch if is_true(cond) else else_branch)(*input)


def _case_batch(call: Call, index: Any, *inputs: Any) -> Outputs:
    indices, last = batches.as_column(index, call.length), len(call.attrs["branches"]) - 1
    if isinstance(indices, list) or indices.ndim != 1:
        return None
    choices = np.where(indices < 0, last, np.minimum(indices, last))
    return _split_rows(choices, call.attrs["branches"], inputs)


@op("Case", "StatelessCase", shape=_stated, batch=_case_batch, ignores=_STATED)
def _case(branch_index: Array, input: list[Array], *, branches: list[Plan]) -> Any:
    index = rules.one(branch_index, "branch_index")
    return branches[index if 0 <= index < len(branches) else -1](*input)


def _while_shapes(input: list[Tensor], *, output_shapes: list[TensorShape]) -> Any:
    return output_shapes if len(output_shapes) == len(input) else [None] * len(input)


def _while_batch(call: Call, *inputs: Any) -> Outputs:
    """All elements go round together, and each leaves when it is done."""
    cond, body = call.attrs["cond"], call.attrs["body"]
    if not (cond.pure and body.pure):  # Random numbers go to one element after another.
        return None
    count, rows, values = len(body.program.outputs), np.arange(call.length), list(inputs)
    parts = []
    while (goes_on := _truths(cond.batch(len(rows), values)[0], len(rows))).any():
        if not goes_on.all():
            done, rest = np.flatnonzero(~goes_on), np.flatnonzero(goes_on)
            parts.append((rows[done], [batches.pick(x, done) for x in values[:count]]))
            rows, values = rows[rest], [batches.pick(x, rest) for x in values]
        values[:count] = body.batch(len(rows), values)
    return _merged(call.length, [*parts, (rows, values[:count])])


@op(
    "While",
    "StatelessWhile",
    shape=_while_shapes,
    batch=_while_batch,
    ignores=("output_shapes", "parallel_iterations"),
)
def _while(input: list[Array], *, cond: Plan, body: Plan) -> Any:
    values, count = list(input), len(body.program.outputs)
    while is_true(cond(*values)[0]):
        values[:count] = body(*values)
    return values[:count]


def _map_shapes(arguments: list[Tensor], captured: Any, *, output_shapes: list[TensorShape]) -> Any:
    rows = next((each.shape[0] for each in arguments if each.shape[0] is not None), None)
    return [TensorShape([rows]).concatenate(shape) for shape in output_shapes]


def _row_count(arguments: Sequence[Array]) -> int:
    if not all(each.ndim for each in arguments) or len(set(map(len, arguments))) != 1:
        shapes = " and ".join(str(each.shape) for each in arguments)
        raise ValueError(f"All inputs must have the same number of rows, not the shapes {shapes}")
    return len(arguments[0])


def _stacked(column: batches.Column) -> Array:
    if isinstance(column, list):
        if len(shapes := dict.fromkeys(each.shape for each in column)) > 1:
            one, other, *_ = shapes
            raise ValueError(f"Tried to stack rows of the shapes {list(one)} and {list(other)}")
        return batches.stack(column)
    return column


def _map_batch(call: Call, *inputs: Any) -> Outputs:
    """The rows of all elements make one batch."""
    count = len(call.attrs["Targuments"])
    given = [batches.items(batches.as_column(each, call.length)) for each in inputs[:count]]
    try:
        sizes = list(map(_row_count, zip(*given, strict=True)))
        if not all(sizes) or sum(sizes) > 8 * _ROWS_AT_ONCE:
            return None
        owners, ends = np.repeat(np.arange(call.length), sizes), np.cumsum(sizes).tolist()
        rows = [
            *map(batches.join_columns, given),
            *(batches.pick(x, owners) for x in inputs[count:]),
        ]
        results = [batches.as_column(x, ends[-1]) for x in call.attrs["f"].batch(ends[-1], rows)]
        return [
            [_stacked(x[end - n : end]) for n, end in zip(sizes, ends, strict=True)]
            for x in results
        ]
    except ValueError:
        return None  # The element that fails will say so.


@op("MapDefun", shape=_map_shapes, batch=_map_batch, ignores=("max_intra_op_parallelism",))
def _map(
    arguments: list[Array],
    captured: list[Array],
    *,
    f: Plan,
    output_types: list[DType],
    output_shapes: list[TensorShape],
    memo: dict[str, Spreader],
) -> Any:
    if not (count := _row_count(arguments)):
        shapes = ([size or 0 for size in shape] if shape else [] for shape in output_shapes)
        return [np.empty([0, *s], t._numpy) for s, t in zip(shapes, output_types, strict=True)]
    pieces: list[Any] = []
    spreader = memo.get("spreader") or memo.setdefault("spreader", Spreader(f))
    for start in range(0, count, _ROWS_AT_ONCE):
        rows = [each[start : start + _ROWS_AT_ONCE] for each in arguments]
        length, inputs = len(rows[0]), [*rows, *map(Same, captured)]
        done = spreader.attempt(length, inputs) if f.batchable and length > 1 else None
        pieces += (columns for _, columns in done or ())
        pieces += [] if done else [executor.one_by_one(f, length, inputs, bounded=False)]
    return [_stacked(batches.join_columns(columns)) for columns in zip(*pieces, strict=True)]


@op("ToBool", shape=rules.scalar)
def _to_bool(input: Array) -> Array:
    return np.array(is_true(input))


@op("DeviceIndex", shape=rules.scalar)
def _device_index(*, device_names: list[bytes]) -> Array:
    """Keras 2 picks between a recurrent layer's loop and its cuDNN twin by this."""
    return np.array([*device_names, b"CPU"].index(b"CPU"), np.int32)
