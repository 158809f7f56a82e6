"""Checks the arguments of Dataset's longer methods, and builds their nodes."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from tfcompat._api.array import indexing, shapes
from tfcompat._api.control import checks
from tfcompat._api.math import elementwise, reductions
from tfcompat._api.parsing import files
from tfcompat._data import batching, combining, sources, structure, tracing, transforms
from tfcompat._data.nodes import AUTOTUNE, Node, array_of, cores, integer
from tfcompat._graph.apply import invalid
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._values import dtypes, nest
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import TensorShape
from tfcompat._values.specs import TensorSpec, TypeSpec
from tfcompat._values.tensor import EagerTensor, Tensor

_INT64 = TensorSpec((), dtypes.int64)


def single(element: Any) -> Node:
    spec, parts = structure.take_apart(element)
    if not parts:
        raise ValueError("A dataset's element needs at least one tensor.")
    return sources.Single(spec, list(map(array_of, parts)))


def generator_spec(generator: Any, types: Any, shapes: Any, signature: Any) -> Any:
    if not callable(generator):
        raise TypeError(
            "`generator` must be a callable that returns an iterable, not the iterable."
        )
    if signature is None:
        if types is None:
            raise TypeError("Give either `output_signature` or `output_types`.")
        return structure.dense_spec(types, shapes)
    if types is not None or shapes is not None:
        raise TypeError("`output_signature` excludes `output_types` and `output_shapes`.")
    if not all(isinstance(leaf, TypeSpec) for leaf in nest.flatten(signature)):
        raise TypeError(f"`output_signature` must be a nest of tf.TypeSpec, not {signature!r}.")
    return tuple(signature) if isinstance(signature, list) else signature


def file_names(names: Any) -> Tensor:
    """Any nest of str, bytes, paths and tensors, as a vector."""
    if isinstance(names, np.ndarray):  # An empty one is float64.
        names = names.tolist()
    plain = nest.map_structure(
        lambda n: os.fsencode(n) if isinstance(n, str | os.PathLike) else n, names
    )
    tensor = convert_to_tensor(plain, dtype_hint=dtypes.string)
    if tensor.dtype is not dtypes.string:
        raise TypeError(f"File names must be strings, not {tensor.dtype.name}.")
    return shapes.reshape(tensor, [-1])


def matching_files(patterns: Any) -> Tensor:
    names = files.matching_files(file_names(patterns))
    if isinstance(names, EagerTensor):
        if not len(names):
            raise invalid(f"No files matched pattern: {patterns}")
        return names
    found = checks.Assert(
        shapes.size(names) > 0, ["No files matched pattern:", file_names(patterns)]
    )
    with names.graph.control_dependencies([found]):
        checked: Tensor = shapes.identity(names)
    return checked


def common_spec(nodes: Sequence[Node]) -> Any:
    if not nodes:
        raise ValueError("Expected at least one dataset.")
    spec = nodes[0].spec
    for node in nodes[1:]:
        if (both := structure.merged(spec, node.spec)) is None:
            raise TypeError(f"Incompatible dataset elements: {spec} and {node.spec}.")
        spec = both
    return spec


def chain(nodes: Sequence[Node]) -> Node:
    """One node after another. A long chain of `concatenate` calls does not nest."""
    parts = (node.sources if isinstance(node, combining.Concatenate) else [node] for node in nodes)
    return combining.Concatenate(common_spec(nodes), [each for part in parts for each in part])


def interleave(datasets: Node, cycle: Any, block: Any, calls: Any) -> Node:
    if not isinstance(datasets.spec, structure.DatasetSpec):
        raise TypeError(f"`map_func` must return a tf.data.Dataset, not {datasets.spec}.")
    transforms.check_parallelism(calls)
    if cycle == AUTOTUNE:  # The order of the elements follows from TensorFlow's choice.
        fixed = isinstance(calls, int) and calls != AUTOTUNE
        cycle = min(calls, cores()) if fixed else -(-cores() // 3) if calls else cores()
    return combining.Interleave(datasets.spec.element_spec, datasets, cycle, block, bool(calls))


def batch(source: Node, size: Any, drop: Any, splits_dtype: DType | None = None) -> Node:
    length = integer(size, "batch_size")
    static = batching.static_length(length, bool(drop))
    spec = nest.map_structure(lambda s: batching.batched_spec(s, static, splits_dtype), source.spec)
    return batching.Batch(spec, source, length, bool(drop))


def _as_int64(function: Any, element: Any) -> Any:
    return convert_to_tensor(tracing.spread(function, element), dtypes.int64)


def _to_int64(function: Any, spec: Any, name: str) -> tracing.Function:
    traced = tracing.trace(function, spec, _as_int64)
    if not structure.is_scalar(traced.spec, "int64"):
        raise ValueError(f"`{name}` must return a scalar int64, not {traced.spec}.")
    return traced


def keyed(source: Node, key_func: Any) -> Node:
    key = _to_int64(key_func, source.spec, "key_func")
    return combining.Keyed((_INT64, source.spec), source, key)


def groups(source: Node, key_func: Any, size: Any, size_func: Any) -> Node:
    if (size is None) == (size_func is None):
        raise ValueError("Give either `window_size` or `window_size_func`.")
    pairs = keyed(source, key_func)
    length = _to_int64(size_func or (lambda key: size), _INT64, "window_size_func")
    return combining.Group((_INT64, structure.DatasetSpec(source.spec)), pairs, length)


class Buckets:
    """The functions that `bucket_by_sequence_length` groups by."""

    def __init__(self, length: Any, boundaries: Sequence[int], sizes: Sequence[int]) -> None:
        if len(sizes) != len(boundaries) + 1:
            raise ValueError(
                f"{len(boundaries)} boundaries make {len(boundaries) + 1} buckets, but there are "
                f"{len(sizes)} batch sizes."
            )
        self._length = length
        self._boundaries = convert_to_tensor(boundaries, dtypes.int64)
        self._sizes = convert_to_tensor(sizes, dtypes.int64)

    def key(self, *element: Any) -> Any:
        length = elementwise.cast(self._length(*element), dtypes.int64)
        return reductions.reduce_sum(elementwise.cast(self._boundaries <= length, dtypes.int64))

    def batch_size(self, key: Tensor) -> Any:
        return indexing.gather(self._sizes, key)

    def shapes(self, key: Tensor, spec: Any, given: Any) -> Any:
        """The padded shapes, with the bucket's greatest length for each unknown size."""
        longest = indexing.gather(self._boundaries, key) - 1
        flat = (
            [s.shape for s in nest.flatten(spec)]
            if given is None
            else structure.leaves_like(spec, given)
        )
        filled = [[longest if size is None else size for size in TensorShape(s)] for s in flat]
        return nest.pack_sequence_as(spec, filled)
