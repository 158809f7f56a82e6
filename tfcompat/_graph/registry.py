"""The op table: how to compute each op that tfcompat can run, and how to infer its shapes.

Names, dtypes and defaults come from `signatures`, so a definition is only these two functions:

    @define("ExpandDims", shape=_expand_dims_shape)
    def _expand_dims(input, dim): ...

Both take the op's inputs by position (a list for a list input), and as keyword-only parameters
the attrs that they need. The computation gets arrays, which it must not modify, and returns one
array for each output argument; for bad input it raises ValueError or IndexError. The shape rule
gets symbolic tensors and returns shapes likewise. An op with state takes the keyword `cell`.
One that has work to do once for each node takes the keyword `memo`, a dict that it alone fills.
One that needs its graph takes the keyword `node`, its Operation.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from tfcompat import errors
from tfcompat._graph.signatures import Signature
from tfcompat._values import arrays
from tfcompat.plugin import Array

Function = TypeVar("Function", bound=Callable[..., Any])


class Cell:
    """Where a node keeps a value between runs. It is also the value of a handle or a reference."""

    def __init__(self, name: str, value: Any = None) -> None:
        self.name = name
        self.value = value

    def read(self) -> Any:
        if self.value is None:
            raise errors.FailedPreconditionError(
                None,
                None,
                f"The variable {self.name!r} is uninitialized. Run its initializer, or "
                "tf.compat.v1.global_variables_initializer(), in this session first.",
            )
        return self.value


class Definition(NamedTuple):
    compute: Callable[..., Any]
    shape: Callable[..., Any] | None
    """None leaves the shapes unknown."""
    elementwise: bool
    """Each output element depends only on the corresponding elements of the broadcast inputs."""
    moves_only: bool
    """It only rearranges its data inputs' elements, so it can run on partly known ones."""
    stateful: bool
    """Two runs on the same inputs may differ."""


DEFINITIONS: dict[str, Definition] = {}
LOADERS: list[Callable[[], None]] = []
"""Functions that enter the ops whose modules load on first use."""


def find(op_type: str) -> Definition | None:
    """An op's definition, if tfcompat can run it."""
    if op_type not in DEFINITIONS:
        for load in LOADERS:
            load()
    return DEFINITIONS.get(op_type)


def keywords(function: Callable[..., Any]) -> tuple[str, ...]:
    """The names of a function's keyword-only parameters."""
    code = getattr(function, "__code__", None)
    return code.co_varnames[code.co_argcount :][: code.co_kwonlyargcount] if code else ()


def define(
    *op_types: str,
    shape: Callable[..., Any] | None = None,
    elementwise: bool = False,
    moves_only: bool = False,
    stateful: bool = False,
) -> Callable[[Function], Function]:
    """Enter the decorated function in the op table, as the computation of `op_types`."""

    def enter(compute: Function) -> Function:
        has_state = stateful or "cell" in keywords(compute)
        for op_type in op_types:
            DEFINITIONS[op_type] = Definition(compute, shape, elementwise, moves_only, has_state)
        return compute

    return enter


def definition_of(op_type: str, op: Any = None) -> Definition:
    if find(op_type) is None:
        raise errors.UnimplementedError(
            None,
            op,
            f"tfcompat cannot run the op {op_type}: it moves tensors and does not run a model's "
            "maths. Convert the model and use tf.lite.Interpreter, or call TensorFlow Serving.",
        )
    return DEFINITIONS[op_type]


def _spans(signature: Signature, attrs: Mapping[str, Any]) -> list[Any]:
    """Where each argument is among the flat inputs: an index, or a slice for a list."""
    spans: list[Any] = []
    start = 0
    for argument in signature.inputs:
        count = len(argument.dtypes(attrs)) if argument.is_list else 1
        spans.append(slice(start, start + count) if argument.is_list else start)
        start += count
    return spans


def group(signature: Signature, attrs: Mapping[str, Any], inputs: Sequence[Any]) -> list[Any]:
    """Flat inputs as one item for each argument."""
    return list(map(list(inputs).__getitem__, _spans(signature, attrs)))


def ungroup(lists: Sequence[bool], result: Any) -> list[Any]:
    """What a computation or a shape rule returned, as one item for each output tensor.

    `lists` says which output arguments are lists.
    """
    if len(lists) == 1:
        return list(result) if lists[0] else [result]
    flat: list[Any] = []
    for is_list, item in zip(lists, result if lists else (), strict=True):
        flat += item if is_list else [item]
    return flat


def bind(
    signature: Signature, attrs: Mapping[str, Any], op: Any = None, cell: Cell | None = None
) -> Callable[..., list[Array]]:
    """The op as a function from flat input arrays to flat output arrays.

    The caller silences NumPy's floating-point warnings.
    """
    compute = definition_of(signature.name, op).compute
    own: dict[str, Any] = {"cell": cell, "memo": {}, "node": op}
    options = {name: own[name] if name in own else attrs[name] for name in keywords(compute)}
    spans = _spans(signature, attrs) if any(a.is_list for a in signature.inputs) else None
    lists = [argument.is_list for argument in signature.outputs]
    single = lists == [False]

    def run(*inputs: Any) -> list[Array]:
        try:
            result = compute(*(map([*inputs].__getitem__, spans) if spans else inputs), **options)
        except errors.OpError as error:
            error.op = error.op or op
            raise
        except (ValueError, IndexError, OverflowError) as error:
            raise errors.InvalidArgumentError(None, op, f"{signature.name}: {error}") from None
        except (MemoryError, RecursionError) as error:
            raise errors.ResourceExhaustedError(None, op, f"{signature.name}: {error}") from None
        if single and type(result) is np.ndarray:
            return [result]
        return [x if type(x) is np.ndarray else _as_array(x) for x in ungroup(lists, result)]

    return run


def _as_array(item: Any) -> Array:
    """NumPy gives scalars where an op must give arrays of rank 0."""
    if isinstance(item, bytes | Cell) or not hasattr(item, "__array__"):
        return arrays.box(item)
    return np.asarray(item)
