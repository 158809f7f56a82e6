"""Loops over the rows of tensors: tf.map_fn, tf.vectorized_map, tf.scan, tf.foldl and tf.foldr."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from tfcompat._api.array import creation, joining, shapes
from tfcompat._api.array.shapes import is_symbolic_tensor
from tfcompat._api.control import autograph, functions
from tfcompat._api.control.loops import as_variable, while_loop
from tfcompat._api.control.tensor_array import TensorArray
from tfcompat._api.math import elementwise
from tfcompat._api.ragged.tensor import RaggedTensor, RaggedTensorSpec
from tfcompat._api.sparse.tensor import SparseTensor, SparseTensorSpec
from tfcompat._graph import tracing
from tfcompat._graph.apply import apply, invalid
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.context import state
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._values import dtypes, nest
from tfcompat._values.shape import TensorShape
from tfcompat._values.specs import TensorSpec, TypeSpec, spec_of
from tfcompat._values.tensor import Tensor


def _rows(elems: Any) -> tuple[Any, Any]:
    """`elems` as tensors, and how many rows they have: an int if that is known."""
    elems = nest.map_structure(as_variable, elems)
    if not (leaves := nest.flatten(elems)):
        raise ValueError("`elems` must hold at least one tensor.")
    if any(each.shape.rank == 0 for each in leaves):
        raise ValueError("Each of `elems` must have rows, but one is a scalar.")
    if len(counts := {each.shape[0] for each in leaves} - {None}) > 1:
        raise ValueError(f"All of `elems` must have the same number of rows, not {sorted(counts)}.")
    if counts:
        return elems, int(counts.pop())
    first = leaves[0]
    return elems, first.nrows(dtypes.int32) if isinstance(first, RaggedTensor) else shapes.shape(
        first
    )[0]


def _row(value: Any, index: Any) -> Any:
    if not isinstance(value, SparseTensor):
        return value[index]
    ours = apply("Equal", value.indices[:, 0], apply("Cast", index, DstT=dtypes.int64))
    places = apply("Where", ours)[:, 0]
    indices, values = (apply("GatherV2", each, places, 0) for each in (value.indices, value.values))
    return SparseTensor(indices[:, 1:], values, value.dense_shape[1:])


def _row_spec(stated: Any) -> TypeSpec:
    """The spec of each result, from a leaf of an output signature or else of `elems`."""
    if isinstance(stated, TypeSpec):
        return stated
    if isinstance(stated, RaggedTensor):
        return RaggedTensorSpec(None, stated.dtype, stated.ragged_rank - 1, stated.row_splits.dtype)
    if isinstance(stated, SparseTensor):
        return SparseTensorSpec(None, stated.dtype)
    return TensorSpec(None, stated.dtype if isinstance(stated, Tensor) else stated)


def _checked_parts(spec: TypeSpec, result: Any) -> list[Any]:
    """The dense tensors that hold one result. Those of a ragged one have lengths for splits."""
    value = as_variable(result, spec)
    if isinstance(spec, RaggedTensorSpec):
        if isinstance(value, Tensor) and spec.ragged_rank:
            value = RaggedTensor.from_tensor(value, ragged_rank=spec.ragged_rank)
        levels = list(value.nested_row_lengths()) if isinstance(value, RaggedTensor) else []
        if value.dtype is spec.dtype and len(levels) == spec.ragged_rank:
            lengths = [apply("Cast", each, DstT=spec.row_splits_dtype) for each in levels]
            return [*lengths, value.flat_values if levels else value]
    elif spec.is_compatible_with(value):
        return value._components if isinstance(value, SparseTensor) else [value]
    raise (invalid if isinstance(spec, TensorSpec) and spec.dtype != value.dtype else ValueError)(
        f"`fn` returned a {spec_of(value)}, but a {spec} was expected. If its results are unlike "
        "the rows of `elems`, describe them in `fn_output_signature`."
    )


class _Collector:
    """Gathers the results for one leaf, in TensorArrays that go round the loop."""

    def __init__(self, spec: TypeSpec, count: Any) -> None:
        self.spec, self.dense = spec, isinstance(spec, TensorSpec)
        types = [part.dtype for part in spec._component_specs]
        if isinstance(spec, RaggedTensorSpec):
            types = [*types[1:], types[0]]
        if not self.dense:  # The first array has the length of each result's first part.
            types.insert(0, getattr(spec, "row_splits_dtype", dtypes.int64))
        self.start = [TensorArray(each, count, infer_shape=self.dense) for each in types]
        self.shapes = [part.shape for part in spec._component_specs]

    def add(self, arrays: list[TensorArray], index: Any, result: Any) -> list[TensorArray]:
        parts = _checked_parts(self.spec, result)
        self.shapes = [part.shape for part in parts]
        if not self.dense:
            parts = [shapes.shape(parts[0], arrays[0].dtype)[:1], *parts]
        return [array.write(index, part) for array, part in zip(arrays, parts, strict=True)]

    def finish(self, arrays: list[TensorArray], rows: int | None) -> Any:
        if self.dense:
            arrays[0]._learn(self.spec.shape)
            stacked = arrays[0].stack()
            stacked.set_shape(TensorShape([rows]) + stacked.shape[1:])
            return stacked
        for array, shape in zip(arrays, [TensorShape([1]), *self.shapes], strict=True):
            array._element_shape = [TensorShape([None]) + shape[1:]]
        if isinstance(self.spec, RaggedTensorSpec):
            *lengths, values = (array.concat() for array in arrays)
            lengths[0].set_shape([rows])
            return RaggedTensor.from_nested_row_lengths(values, lengths, validate=False)
        counts, indices, values = (array.concat() for array in arrays[:3])
        arrays[3]._element_shape = [self.shapes[2]]
        owners = RaggedTensor.from_row_lengths(values, counts, validate=False).value_rowids()
        sizes = [shapes.shape(counts, dtypes.int64), apply("Max", arrays[3].stack(), 0)]
        indices = joining.concat([owners[:, None], indices], 1)
        return SparseTensor(indices, values, joining.concat(sizes, 0))


def _map_at_once(fn: Callable[[Any], Any], elems: Any, like: Any) -> Any:
    """A MapDefun, which the executor can run on many rows at a time. `like` may be None."""

    def results(row: Any) -> Any:
        result = autograph.convert(fn)(row)
        if like is None:
            return result
        nest.assert_same_structure(like, result, check_types=False)
        specs = map(_row_spec, nest.flatten(like))
        parts = [part for each in map(_checked_parts, specs, nest.flatten(result)) for part in each]
        return nest.pack_sequence_as(like, parts)

    specs = nest.map_structure(lambda each: TensorSpec(each.shape[1:], each.dtype), elems)
    function, found = tracing.trace(results, [specs], tracing.FunctionGraph("map", inline=True))
    op = tracing.call_op(
        "MapDefun",
        nest.flatten(elems),
        function.captures,
        output_types=[tensor.dtype for tensor in function.outputs],
        output_shapes=[tensor.shape for tensor in function.outputs],
        f=function,
    )
    return nest.pack_sequence_as(found, op.outputs)


def _runs_only_here(elems: Any, specs: list[TypeSpec]) -> bool:
    dense = all(isinstance(each, Tensor | TensorSpec) for each in (*nest.flatten(elems), *specs))
    return dense and not getattr(state.graph, "exportable", True)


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
    if not callable(fn):
        raise TypeError(f"`fn` must be callable, not {fn!r}.")
    with name_scope_v1(name, "map", nest.flatten(elems)):
        elems, count = _rows(elems)
        stated = dtype if fn_output_signature is None else fn_output_signature
        like = elems if stated is None else stated
        specs = list(map(_row_spec, nest.flatten(like)))
        if infer_shape and _runs_only_here(elems, specs):
            return _map_at_once(fn, elems, like)
        collectors = [_Collector(spec, count) for spec in specs]

        def step(index: Any, arrays: Any) -> Any:
            result = autograph.convert(fn)(nest.map_structure(lambda x: _row(x, index), elems))
            nest.assert_same_structure(like, result, check_types=False)
            triples = zip(collectors, arrays, nest.flatten(result), strict=True)
            return index + 1, [each.add(own, index, leaf) for each, own, leaf in triples]

        start = 0, [each.start for each in collectors]
        _, arrays = while_loop(lambda index, _: index < count, step, start)
        rows = count if isinstance(count, int) else None
        results = [each.finish(own, rows) for each, own in zip(collectors, arrays, strict=True)]
        for each in () if infer_shape else filter(is_symbolic_tensor, results):
            each._shape = TensorShape(None)
        return nest.pack_sequence_as(like, results)


def vectorized_map(
    fn: Callable[[Any], Any], elems: Any, fallback_to_while_loop: bool = True, warn: bool = True
) -> Any:
    """Like `tf.map_fn`, for any results. One of `elems` that has a single row is repeated.

    An op without a batch rule runs for each row, whatever `fallback_to_while_loop` says.
    """
    elems = nest.map_structure(convert_to_tensor, elems)
    if state.graph is None:
        return functions.function(lambda given: vectorized_map(fn, given))(elems)
    leaves = nest.flatten(elems)
    count = functools.reduce(elementwise.maximum, (shapes.shape(each)[0] for each in leaves))

    def repeated(each: Tensor) -> Any:
        if len(leaves) == 1 or each.shape[0] not in (1, None):
            return each
        own = shapes.shape(each)[0]
        wanted = apply("SelectV2", apply("Equal", own, 1), count, own)
        return apply("GatherV2", each, creation.range(wanted) % own, 0)

    return _map_at_once(fn, _rows(nest.map_structure(repeated, elems))[0], None)


def _fold(fn: Any, elems: Any, initializer: Any, reverse: bool, keep: bool) -> Any:
    """The last value of `fn(value, row)`; with `keep`, all of them."""
    if not callable(fn):
        raise TypeError(f"`fn` must be callable, not {fn!r}.")
    elems, count = _rows(elems)

    def place(index: Any) -> Any:
        return count - 1 - index if reverse else index

    def row(index: Any) -> Any:
        return nest.map_structure(lambda each: each[place(index)], elems)

    def step(index: Any, value: Any, arrays: list[TensorArray]) -> Any:
        result = autograph.convert(fn)(value, row(index))
        nest.assert_same_structure(value, result, check_types=False)
        pairs = zip(arrays, nest.flatten(result), strict=False)
        return index + 1, result, [array.write(place(index), leaf) for array, leaf in pairs]

    first = row(0) if initializer is None else initializer
    if keep:
        first = nest.map_structure(convert_to_tensor, first)
    leaves = nest.flatten(first) if keep else []
    arrays = [TensorArray(each.dtype, count, element_shape=each.shape) for each in leaves]
    if initializer is None:
        arrays = [array.write(place(0), leaf) for array, leaf in zip(arrays, leaves, strict=True)]
    start = int(initializer is None), first, arrays
    _, last, arrays = while_loop(lambda index, *_: index < count, step, start)
    return nest.pack_sequence_as(first, [array.stack() for array in arrays]) if keep else last


def foldl(
    fn: Any,
    elems: Any,
    initializer: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    name: str | None = None,
) -> Any:
    """Return the last `fn(value, row)`, starting from `initializer` or else the first row."""
    with name_scope_v1(name, "foldl", nest.flatten(elems)):
        return _fold(fn, elems, initializer, reverse=False, keep=False)


def foldr(
    fn: Any,
    elems: Any,
    initializer: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    name: str | None = None,
) -> Any:
    """Like `tf.foldl`, from the last row to the first."""
    with name_scope_v1(name, "foldr", nest.flatten(elems)):
        return _fold(fn, elems, initializer, reverse=True, keep=False)


def scan(
    fn: Any,
    elems: Any,
    initializer: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    infer_shape: bool = True,
    reverse: bool = False,
    name: str | None = None,
) -> Any:
    """Like `tf.foldl`, but return the value after each row, stacked."""
    with name_scope_v1(name, "scan", nest.flatten(elems)):
        return _fold(fn, elems, initializer, reverse, keep=True)
