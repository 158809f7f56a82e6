"""The op table: all that tfcompat knows of each op that it can run.

Names, dtypes and defaults come from `signatures`, so a definition is only a kernel and its rules:

    @op("ExpandDims", shape=_expand_dims_shape, batch=batched.reshaped)
    def _expand_dims(input, dim): ...

The kernel and the shape rule take the op's inputs by position (a list for a list input), and as
keyword-only parameters the attrs that they need. The kernel gets arrays, which it must not modify,
and returns one array for each output argument; for bad input it raises ValueError or IndexError.
The shape rule gets symbolic tensors and returns shapes likewise. `batches` describes batch rules.

A kernel may also take `cell`, where its node keeps state between runs; `memo`, a dict for work
that is done once for each node; and `node`, its Operation, or None when it runs eagerly.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from tfcompat import errors
from tfcompat._graph.signatures import Signature
from tfcompat._values import arrays
from tfcompat.plugin import Array

Kernel = TypeVar("Kernel", bound=Callable[..., Any])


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
    batch: Callable[..., Any] | None
    """None has the executor loop over the elements."""
    moves_only: bool
    """It only rearranges its data inputs' elements, so it can run on partly known ones."""
    stateful: bool
    """Two runs on the same inputs may differ."""
    effects: bool
    """It changes something, so it runs in program order, and even if its result is unused."""
    only: Mapping[str, Collection[Any]]
    """The attrs for which the kernel is right with these values alone. Others are refused."""
    ignores: Collection[str]
    """The attrs that cannot change the result."""


DEFINITIONS: dict[str, Definition] = {}
LOADERS: list[Callable[[str], None]] = []
"""Functions that enter an op, given its type, if its module loads on first use."""


def find(op_type: str) -> Definition | None:
    """An op's definition, if tfcompat can run it."""
    if op_type not in DEFINITIONS:
        for load in LOADERS:
            load(op_type)
    return DEFINITIONS.get(op_type)


def keywords(function: Callable[..., Any]) -> tuple[str, ...]:
    """The names of a function's keyword-only parameters."""
    code = getattr(function, "__code__", None)
    return code.co_varnames[code.co_argcount :][: code.co_kwonlyargcount] if code else ()


def op(
    *op_types: str,
    shape: Callable[..., Any] | None = None,
    batch: Callable[..., Any] | None = None,
    moves_only: bool = False,
    stateful: bool = False,
    effects: bool = False,
    only: Mapping[str, Collection[Any]] | None = None,
    ignores: Collection[str] = (),
) -> Callable[[Kernel], Kernel]:
    """Enter the decorated function in the op table, as the kernel of `op_types`."""

    def enter(compute: Kernel) -> Kernel:
        has_state = stateful or effects or "cell" in keywords(compute)
        for op_type in op_types:
            DEFINITIONS[op_type] = Definition(
                compute, shape, batch, moves_only, has_state, effects, only or {}, ignores
            )
        return compute

    return enter


def lacking(op_types: Sequence[str], op: Any = None) -> errors.OpError:
    ops = f"op {op_types[0]}" if len(op_types) == 1 else f"ops {', '.join(op_types)}"
    return errors.UnimplementedError(
        None,
        op,
        f"tfcompat cannot run the {ops}. It has TensorFlow's standard ops for inference, and none "
        "that train or that come from another library.",
    )


def definition_of(op_type: str, op: Any = None) -> Definition:
    if (definition := find(op_type)) is None:
        raise lacking([op_type], op)
    return definition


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


def settings(
    signature: Signature,
    attrs: Mapping[str, Any],
    op: Any = None,
    cell: Cell | None = None,
    definition: Definition | None = None,
) -> dict[str, Any]:
    """All that one node's kernel may take by keyword."""
    for name, values in (definition or definition_of(signature.name, op)).only.items():
        if attrs[name] not in values:
            raise errors.UnimplementedError(
                None,
                op,
                f"tfcompat runs {signature.name} only with {name} = "
                f"{' or '.join(map(repr, values))}, not {attrs[name]!r}.",
            )
    return {**attrs, "cell": cell, "memo": {}, "node": op}


def bind(
    signature: Signature, settings: Mapping[str, Any], definition: Definition | None = None
) -> Callable[..., list[Array]]:
    """The op as a function from flat input arrays to flat output arrays.

    The caller silences NumPy's floating-point warnings.
    """
    compute, op = (definition or DEFINITIONS[signature.name]).compute, settings["node"]
    options = {name: settings[name] for name in keywords(compute)}
    spans = _spans(signature, settings) if any(a.is_list for a in signature.inputs) else None
    lists = [argument.is_list for argument in signature.outputs]
    single = lists == [False]

    def run(*inputs: Any) -> list[Array]:
        try:
            result = compute(*(map([*inputs].__getitem__, spans) if spans else inputs), **options)
        except errors.OpError as error:
            error.op = error.op or op
            raise
        except (ValueError, IndexError, OverflowError, np.linalg.LinAlgError) as error:
            raise errors.InvalidArgumentError(None, op, f"{signature.name}: {error}") from None
        except (MemoryError, RecursionError) as error:
            raise errors.ResourceExhaustedError(None, op, f"{signature.name}: {error}") from None
        except (ArithmeticError, AttributeError, KeyError, TypeError) as error:
            if getattr(op, "_source", None) is None:
                raise  # The functions that build nodes have checked their arguments.
            message = f"{signature.name} cannot take these inputs and attrs: {error!r}"
            raise errors.InvalidArgumentError(None, op, message) from error
        if single and type(result) is np.ndarray:
            return [result]
        return [x if type(x) is np.ndarray else _as_array(x) for x in ungroup(lists, result)]

    return run


def _as_array(item: Any) -> Array:
    """NumPy gives scalars where an op must give arrays of rank 0."""
    if isinstance(item, bytes | Cell) or not hasattr(item, "__array__"):
        return arrays.box(item)
    return np.asarray(item)
