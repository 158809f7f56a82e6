"""How ops run on a block of elements at once.

A rule gets a `Call` and the op's inputs, each `Same` or a column, and returns the outputs likewise.
It returns None where it does not apply, and the op then runs once for each element. It must give
exactly what that loop would, and fail only if some element fails.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from tfcompat._data.blocks import SMALL_BYTES
from tfcompat._graph import registry
from tfcompat._graph.operation import Operation
from tfcompat._ops.ragged_value import split_rows
from tfcompat._values import codec, dtypes
from tfcompat._values.uncut import Uncut
from tfcompat.plugin import Array


class Same(NamedTuple):
    """A value that is the same for all elements."""

    array: Array


class Call(NamedTuple):
    op: Operation
    run: Callable[..., list[Array]]
    """The op's computation."""
    length: int
    """The number of elements."""


class Counting(list[Array]):
    """The indices of sparse vectors that have no gaps."""


Outputs = list[Any] | None
Rule = Callable[..., Outputs]
_RULES: dict[str, Rule] = {}


def _rule(*op_types: str) -> Callable[[Rule], Rule]:
    def enter(rule: Rule) -> Rule:
        _RULES.update(dict.fromkeys(op_types, rule))
        return rule

    return enter


def rule_for(op: Operation) -> Rule | None:
    definition = registry.DEFINITIONS[op.type]
    if op.type in _RULES or len(op.outputs) != 1:
        return _RULES.get(op.type)
    return _elementwise if definition.elementwise else _moved if definition.moves_only else None


def _shared(first: Any, others: Sequence[Any]) -> list[Array] | None:
    """The arrays of `others`, if only `first` varies and it is stacked."""
    if isinstance(first, np.ndarray | Uncut) and all(isinstance(each, Same) for each in others):
        return [other.array for other in others]
    return None


def _elementwise(call: Call, *inputs: Any) -> Outputs:
    if any(isinstance(each, list) for each in inputs):
        return None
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


@_rule("Reshape", "ExpandDims", "Squeeze", "EnsureShape")
def _reshaped(call: Call, first: Any, *others: Any) -> Outputs:
    if (shared := _shared(first, others)) is None:
        return None
    return [first.reshape(call.length, *call.run(first[0, ...], *shared)[0].shape)]


@_rule("Shape", "Size", "Rank")
def _measured(call: Call, first: Any) -> Outputs:
    return None if isinstance(first, list) else [Same(call.run(first[0, ...])[0])]


@_rule("Transpose", "Tile", "ReverseV2", "Unpack", "Split", "SplitV")
def _moved(call: Call, *inputs: Any) -> Outputs:
    """Run an op that only rearranges elements on their positions, and then move them all."""
    signature = call.op._signature
    is_data = [
        argument.type_attr == signature.outputs[0].type_attr
        for argument in signature.inputs
        for _ in argument.dtypes(call.op._attrs)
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


@_rule("DecodeRaw")
def _decode_raw(call: Call, strings: Any) -> Outputs:
    if isinstance(strings, list) or len(set(map(len, strings.flat))) != 1:
        return None
    return call.run(strings)


@_rule("DecodeCSV", "RegexFullMatch", "RegexReplace")
def _per_string(call: Call, strings: Any, *others: Any) -> Outputs:
    shared = _shared(strings, others)
    return None if shared is None else call.run(strings, *shared)


@_rule("OneHot")
def _one_hot(call: Call, indices: Any, *others: Any) -> Outputs:
    shared = _shared(indices, others)
    return None if shared is None or call.op._attrs["axis"] != -1 else call.run(indices, *shared)


@_rule("ParseTensor")
def _parse_tensor(call: Call, serialized: Any) -> Outputs:
    """Tensors of one dtype and shape, as SerializeTensor writes them, differ only at their end."""
    dtype = call.op.outputs[0].dtype
    plain = dtype is not dtypes.bool and dtype._numpy.kind in "iufc"  # Any bytes are a value.
    if not plain or isinstance(serialized, list) or serialized.ndim != 1:
        return None
    strings = serialized.tolist()
    length = len(strings[0])
    if length > SMALL_BYTES or len(set(map(len, strings))) != 1:
        return None
    (first,) = call.run(serialized[0, ...])
    header = length - first.nbytes
    if not first.size or codec.serialize(first, dtype) != strings[0]:
        return None
    rows = np.frombuffer(b"".join(strings), np.uint8).reshape(call.length, length)
    if rows[:, :header].tobytes() != strings[0][:header] * call.length:
        return None
    return [rows[:, header:].copy().view(first.dtype).reshape(call.length, *first.shape)]


@_rule("SparseToDense")
def _to_dense(call: Call, indices: Any, shape: Any, values: Any, default: Any) -> Outputs:
    whole = (
        isinstance(indices, Counting)
        and isinstance(default, Same)
        and not default.array.ndim
        and len({id(tensor.op) for tensor in call.op.inputs[:3]}) == 1
        and not isinstance(values, Same)
        and shape.tolist() == [[len(each)] for each in values] == [[len(i)] for i in indices]
    )
    return [values] if whole else None


def _by_argument(call: Call, outputs: list[Array]) -> Callable[[int], list[list[Array]]]:
    """A function that takes the next so many of the op's output lists."""
    flat = iter(outputs)
    sizes = (len(argument.dtypes(call.op._attrs)) for argument in call.op._signature.outputs)
    return lambda count: [[next(flat) for _ in range(next(sizes))] for _ in range(count)]


def _features(length: int, lists: list[list[Array]]) -> list[list[Any]]:
    """The six lists of a batch of parsed Examples, as those of each."""
    indices, values, _, dense, ragged, splits = lists
    bounds = [np.searchsorted(each[:, 0], np.arange(length + 1)) for each in indices]
    return [
        [
            Counting(split_rows(each[:, 1:].copy(), at))
            for each, at in zip(indices, bounds, strict=True)
        ],
        list(map(split_rows, values, bounds)),
        [np.diff(at).astype(np.int64)[:, None] for at in bounds],
        dense,
        list(map(split_rows, ragged, splits)),
        [np.stack([np.zeros_like(each[1:]), np.diff(each)], axis=1) for each in splits],
    ]


def _unpadded(padded: Array, lengths: Array) -> list[Array]:
    return [row[:length] for row, length in zip(padded, lengths.tolist(), strict=True)]


@_rule("ParseExampleV2")
def _parse_example(call: Call, serialized: Any, *others: Any) -> Outputs:
    shared = _shared(serialized, others)
    if shared is None or serialized.ndim != 1 or shared[0].size:
        return None
    lists = _features(call.length, _by_argument(call, call.run(serialized, *shared))(6))
    attrs = call.op._attrs
    for index, shape in enumerate(attrs["dense_shapes"]):
        if not shape.is_fully_defined():  # It is padded. Parsed as ragged, it shows its lengths.
            stride = shape[1:].num_elements()
            if not stride:
                return None
            ragged = dict.fromkeys(("Tdense", "sparse_types", "dense_shapes"), ()) | {
                "ragged_value_types": [attrs["Tdense"][index]],
                "ragged_split_types": [dtypes.int64],
            }
            parse = registry.bind(call.op._signature, {**attrs, **ragged, "num_sparse": 0}, call.op)
            nothing, key = shared[0], shared[2].reshape(-1)[index : index + 1]
            splits = parse(serialized, nothing, nothing, nothing, key)[1]
            lists[3][index] = _unpadded(lists[3][index], np.diff(splits) // stride)
    return [column for each in lists for column in each]


@_rule("ParseSequenceExampleV2")
def _parse_sequence_example(call: Call, serialized: Any, *others: Any) -> Outputs:
    shared, attrs = _shared(serialized, others), call.op._attrs
    if shared is None or serialized.ndim != 1 or shared[0].size:
        return None
    if attrs["feature_list_sparse_types"] or attrs["feature_list_ragged_value_types"]:
        return None
    take = _by_argument(call, call.run(serialized, *shared))
    context = _features(call.length, take(6))
    *_, dense, lengths = take(5)
    return [*(c for each in context for c in each), *map(_unpadded, dense, lengths), *lengths]
