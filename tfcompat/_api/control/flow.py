"""tf.cond and tf.map_fn. They run as Python where values and sizes are known, or else as nodes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tfcompat._api.array import creation, joining, shapes
from tfcompat._api.ragged import joining as ragged_ops
from tfcompat._api.ragged.tensor import RaggedTensor, RaggedTensorSpec
from tfcompat._graph.apply import apply
from tfcompat._graph.constants import constant, convert_to_tensor
from tfcompat._graph.context import state
from tfcompat._graph.inference import static_value
from tfcompat._graph.operation import Operation
from tfcompat._graph.scopes import control_dependencies, name_scope_v1
from tfcompat._graph.tracing import Subgraph
from tfcompat._values import dtypes, nest
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import TensorShape
from tfcompat._values.specs import (
    CompositeTensor,
    TensorSpec,
    TypeSpec,
    assemble,
    components_of,
    spec_of,
)
from tfcompat._values.tensor import Tensor, TensorLike


def _adds_nodes() -> bool:
    return state.graph is not None and state.graph._has_control_flow


def _as_result(leaf: Any) -> Any:
    """What a branch returns, as tensors of its own graph. An op gives True once it has run."""
    if isinstance(leaf, Operation):
        with control_dependencies([leaf]):
            return constant(True)
    return leaf if leaf is None else shapes.identity(leaf)


def _common_spec(first: Any, second: Any) -> TypeSpec:
    if first is None or second is None:
        raise ValueError("Where one of true_fn and false_fn returns None, so must the other.")
    ours, theirs = spec_of(first), spec_of(second)
    details = ours._serialize()[1:]
    if type(ours) is not type(theirs) or details != theirs._serialize()[1:]:
        raise TypeError(f"true_fn and false_fn must return the same types: {ours} and {theirs}.")
    return type(ours)(ours.shape.most_specific_compatible_shape(theirs.shape), *details)


def _cond_node(pred: Any, true_fn: Any, false_fn: Any, name: str) -> Any:
    from tfcompat._graph import subgraphs

    pred = convert_to_tensor(pred)
    pred = pred if pred.shape.rank == 0 else shapes.squeeze(pred)
    then_graph, else_graph = Subgraph(), Subgraph()
    with then_graph.as_default():
        if_true = nest.map_structure(_as_result, true_fn())
    with else_graph.as_default():
        if_false = nest.map_structure(_as_result, false_fn())
    nest.assert_same_structure(if_true, if_false, check_types=False)
    leaves = list(zip(nest.flatten(if_true), nest.flatten(if_false), strict=True))
    pairs = [(a, b) for a, b in leaves if a is not None or b is not None]
    specs = [_common_spec(*pair) for pair in pairs]
    outputs = subgraphs.choose(
        pred,
        (then_graph, [part for value, _ in pairs for part in components_of(value)]),
        (else_graph, [part for _, value in pairs for part in components_of(value)]),
        name,
    )
    results = iter(assemble(specs, map(shapes.identity, outputs)))
    return nest.pack_sequence_as(if_true, [a if a is None else next(results) for a, _ in leaves])


def cond(pred: Any, true_fn: Any = None, false_fn: Any = None, name: str | None = None) -> Any:
    """Return what `true_fn` or `false_fn` does. A graph that lacks `pred`'s value traces both."""
    if not callable(true_fn) or not callable(false_fn):
        raise TypeError("cond() needs two callables, true_fn and false_fn.")
    known = static_value(pred) if isinstance(pred, Tensor) else None
    with name_scope_v1(name, "cond", [pred]) as scope:
        if known is None and isinstance(pred, Tensor | TensorLike) and _adds_nodes():
            return _cond_node(pred, true_fn, false_fn, scope)
        return true_fn() if (pred if known is None else known) else false_fn()


def cond_v1(
    pred: Any,
    true_fn: Any = None,
    false_fn: Any = None,
    strict: bool = False,
    name: str | None = None,
    fn1: Any = None,
    fn2: Any = None,
) -> Any:
    """Like `tf.cond`, but a list of one result gives that result, unless `strict`."""
    result = cond(pred, true_fn or fn1, false_fn or fn2, name)
    single = isinstance(result, list | tuple) and len(result) == 1
    return result[0] if single and not strict else result


def _dtype_of(spec: Any) -> DType:
    """A leaf of an output signature is a dtype, or a spec or a tensor that has one."""
    return dtypes.as_dtype(spec.dtype if hasattr(spec, "shape") else spec).base_dtype


def _map_node(fn: Callable[[Any], Any], elems: Any, like: Any) -> Any:
    """`map_fn` as a loop, which pushes each result onto a list."""
    from tfcompat._graph import subgraphs

    specs, first = nest.flatten(like), nest.flatten(elems)[0]
    if any(isinstance(each, RaggedTensorSpec | CompositeTensor) for each in specs):
        raise NotImplementedError("tfcompat's map_fn makes ragged results only of known rows.")
    count, types = shapes.shape(first)[0], list(map(_dtype_of, specs))
    row_shapes: list[TensorShape] = []

    def step(index: Tensor, *lists: Tensor) -> list[Tensor]:
        result = fn(nest.map_structure(lambda each: each[index], elems))
        nest.assert_same_structure(like, result, check_types=False)
        rows = list(map(convert_to_tensor, nest.flatten(result), types))
        row_shapes.extend(row.shape for row in rows)
        pushed = (apply("TensorListPushBack", *pair) for pair in zip(lists, rows, strict=True))
        return [index + 1, *pushed]

    empty = [apply("EmptyTensorList", -1, -1, element_dtype=dtype) for dtype in types]
    _, *lists = subgraphs.loop(lambda index, *_: index < count, step, [constant(0), *empty])
    results = []
    for handle, dtype, shape in zip(lists, types, row_shapes, strict=True):
        sizes = np.array([-1 if n is None else n for n in shape] if shape else -1, np.int32)
        results.append(apply("TensorListStack", handle, sizes, element_dtype=dtype))
        results[-1].set_shape(TensorShape([first.shape[0]]) + shape)
    return nest.pack_sequence_as(like, results)


def _stack_rows(spec: Any, *rows: Any) -> Any:
    dtype = _dtype_of(spec)
    if not rows:
        inner: Any = spec.shape if isinstance(spec, TensorSpec) else []
        return creation.zeros([0, *(size or 0 for size in inner or ())], dtype)
    parts = [x if isinstance(x, RaggedTensor) else convert_to_tensor(x, dtype) for x in rows]
    if isinstance(spec, RaggedTensor | RaggedTensorSpec):
        splits = spec.row_splits.dtype if isinstance(spec, RaggedTensor) else spec.row_splits_dtype
        return ragged_ops.stack(parts).with_row_splits_dtype(splits)
    for part in parts:
        parts[0].shape.assert_is_compatible_with(part.shape)
    return joining.stack(parts)


def map_fn(
    fn: Callable[[Any], Any],
    elems: Any,
    dtype: Any = None,
    parallel_iterations: int | None = None,
    back_prop: bool = True,
    swap_memory: bool = False,
    infer_shape: bool = True,
    name: str | None = None,
    fn_output_signature: Any = None,
) -> Any:
    """Call `fn` on each row of `elems`, and stack the results.

    The rows are taken in turn, within any `parallel_iterations`, and nothing is differentiated.
    """
    with name_scope_v1(name, "map", nest.flatten(elems)):
        elems = nest.map_structure(
            lambda each: each if isinstance(each, RaggedTensor) else convert_to_tensor(each), elems
        )
        leaves = nest.flatten(elems)
        if any(each.shape.rank == 0 for each in leaves):
            raise ValueError("Each of `elems` must have rows, but one is a scalar.")
        stated = dtype if fn_output_signature is None else fn_output_signature
        like = elems if stated is None else stated
        counts = [each.shape[0] for each in leaves]
        if len(set(counts) - {None}) > 1:
            raise ValueError(f"All of `elems` must have the same number of rows, not {counts}.")
        if not all(counts) and _adds_nodes():
            return _map_node(fn, elems, like)
        results = [fn(nest.pack_sequence_as(elems, row)) for row in zip(*leaves, strict=True)]
        return nest.map_structure(_stack_rows, like, *results, check_types=False)
