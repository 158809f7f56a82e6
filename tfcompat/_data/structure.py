"""Elements as users see them, nests of tensors, and as rows of dense arrays."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from tfcompat._api.ragged.tensor import RaggedTensor, RaggedTensorSpec
from tfcompat._api.sparse import arranging
from tfcompat._api.sparse import tensor as sparse
from tfcompat._data.blocks import Block, Row
from tfcompat._graph import batches
from tfcompat._graph.apply import eager_value
from tfcompat._graph.batches import Column
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._models import structured
from tfcompat._values import arrays, dtypes, nest
from tfcompat._values.dtypes import DType
from tfcompat._values.ragged_value import RaggedTensorValue
from tfcompat._values.specs import (
    CompositeTensor,
    TensorSpec,
    TypeSpec,
    assemble,
    components_of,
    spec_of,
)
from tfcompat._values.tensor import BytesTensor, EagerTensor, Tensor
from tfcompat.plugin import Array


class NoneTensorSpec(TypeSpec):
    """The spec of a None inside an element."""

    def __init__(self) -> None:
        super().__init__(None, dtypes.variant)

    def _serialize(self) -> tuple[Any, ...]:
        return ()

    def _widened(self, other: Any) -> TypeSpec | None:
        return self

    @property
    def _component_specs(self) -> list[TensorSpec]:
        return []

    def _from_components(self, components: Sequence[Tensor]) -> Any:
        return None


class DatasetSpec(TypeSpec):
    """The spec of a dataset that is itself an element, as those of `Dataset.window` are."""

    _value_type: Any = None
    """`Dataset`, which is built on this module, enters itself."""

    def __init__(self, element_spec: Any, dataset_shape: Any = ()) -> None:
        super().__init__(dataset_shape, dtypes.variant)
        self.element_spec = element_spec

    @classmethod
    def from_value(cls, value: Any) -> DatasetSpec:
        return cls(value.element_spec)

    def _serialize(self) -> tuple[Any, ...]:
        return self.element_spec, self._shape

    def _widened(self, other: Any) -> TypeSpec | None:
        both = merged(self.element_spec, other.element_spec)
        return None if both is None else DatasetSpec(both, self._shape)

    def is_compatible_with(self, spec_or_value: Any) -> bool:
        other = spec_or_value if isinstance(spec_or_value, TypeSpec) else spec_of(spec_or_value)
        if self.most_specific_common_supertype([other]) is None:
            return False
        theirs = nest.flatten(other.element_spec)  # type: ignore[attr-defined]
        return all(
            map(lambda a, b: a.is_compatible_with(b), nest.flatten(self.element_spec), theirs)
        )

    @property
    def _component_specs(self) -> list[TensorSpec]:
        return [TensorSpec(self._shape, dtypes.variant)]

    @property
    def value_type(self) -> Any:
        return self._value_type

    def _from_components(self, components: Sequence[Tensor]) -> Any:
        return self.value_type._from_handle(self.element_spec, components[0])


structured.SPECS.update(
    {NoneTensorSpec: (12, "tf.NoneTensorSpec"), DatasetSpec: (5, "DatasetSpec")}
)


def map_leaves(function: Callable[[Any], Any], value: Any) -> Any:
    """Like `nest.map_structure`, but a list is a leaf: in a dataset it stands for a tensor."""
    if isinstance(value, Mapping):
        return nest._rebuild(value, [map_leaves(function, value[key]) for key in sorted(value)])
    if isinstance(value, tuple) and not isinstance(value, sparse.SparseTensorValue):
        return nest._rebuild(value, [map_leaves(function, item) for item in value])
    return function(value)


def leaves_like(spec: Any, value: Any) -> list[Any]:
    """What `value` has where `spec` has its leaves. That may be a nest, such as a shape."""
    if not nest.is_nested(spec):
        return [value]
    if isinstance(spec, Mapping):
        if not isinstance(value, Mapping) or set(value) != set(spec):
            raise TypeError(f"Expected a dict with the keys {sorted(spec)}, but got {value!r}.")
        pairs = [(spec[key], value[key]) for key in sorted(spec)]
    elif isinstance(value, list | tuple) and len(value) == len(spec):
        pairs = list(zip(spec, value, strict=True))
    else:
        raise TypeError(f"Expected a tuple of {len(spec)} items, but got {value!r}.")
    return [leaf for pair in pairs for leaf in leaves_like(*pair)]


def as_value(leaf: Any, dtype: DType | None = None) -> Any:
    """A leaf as a tensor, a composite or None."""
    if leaf is None or isinstance(leaf, CompositeTensor):
        return leaf
    if isinstance(leaf, sparse.SparseTensorValue):
        return sparse.SparseTensor.from_value(leaf)
    if isinstance(leaf, RaggedTensorValue):
        return RaggedTensor.from_nested_row_splits(leaf.flat_values, leaf.nested_row_splits)
    return convert_to_tensor(leaf, dtype)


def spec_of_leaf(value: Any) -> TypeSpec:
    return NoneTensorSpec() if value is None else spec_of(value)


def take_apart(element: Any) -> tuple[Any, list[Tensor]]:
    """The spec and the dense parts of an element."""
    values = map_leaves(as_value, element)
    spec = nest.map_structure(spec_of_leaf, values)
    present = (value for value in nest.flatten(values) if value is not None)
    return spec, [part for value in present for part in components_of(value)]


def row_like(spec: Any, element: Any) -> Row:
    """The arrays of an eager element. Raises TypeError or ValueError unless it fits `spec`."""
    row: list[Array] = []
    for leaf_spec, leaf in zip(nest.flatten(spec), leaves_like(spec, element), strict=True):
        value = as_value(leaf, leaf_spec.dtype)
        found = spec_of_leaf(value)
        dense = isinstance(leaf_spec, RaggedTensorSpec) and not leaf_spec.ragged_rank
        if merged(leaf_spec._component_specs[0] if dense else leaf_spec, found) is None or (
            not leaf_spec.shape.is_compatible_with(found.shape)
        ):
            raise TypeError(f"Expected an element that fits {leaf_spec}, but got {found}.")
        row += [] if value is None else map(eager_value, components_of(value))
    return row


def with_shape(spec: TypeSpec, shape: Any) -> TypeSpec:
    if isinstance(spec, TensorSpec):
        return TensorSpec(shape, spec.dtype)
    if isinstance(spec, RaggedTensorSpec | sparse.SparseTensorSpec):
        return type(spec)(shape, *spec._serialize()[1:])
    return spec


def merged(first: Any, second: Any) -> Any:
    """The narrowest spec that holds the elements of two; None if they are of different kinds."""
    try:
        nest.assert_same_structure(first, second)
    except (TypeError, ValueError):
        return None
    pairs = zip(nest.flatten(first), nest.flatten(second), strict=True)
    leaves = [one.most_specific_common_supertype([other]) for one, other in pairs]
    return None if any(leaf is None for leaf in leaves) else nest.pack_sequence_as(first, leaves)


def part_specs(spec: Any) -> list[TensorSpec]:
    return [part for leaf in nest.flatten(spec) for part in leaf._component_specs]


def by_leaf(spec: Any) -> list[tuple[TypeSpec, slice]]:
    """Each leaf's spec, and where its parts are in a row."""
    if type(spec) is TensorSpec:  # A window or a group asks this for each of its datasets.
        return [(spec, slice(0, 1))]
    leaves = nest.flatten(spec)
    ends = itertools.accumulate((len(leaf._component_specs) for leaf in leaves), initial=0)
    return [
        (leaf, slice(*span)) for leaf, span in zip(leaves, itertools.pairwise(ends), strict=True)
    ]


def put_together(spec: Any, parts: Sequence[Tensor]) -> Any:
    return nest.pack_sequence_as(spec, assemble(nest.flatten(spec), parts))


def as_arguments(element: Any) -> tuple[Any, ...]:
    """A plain tuple is spread over a function's parameters; any other element is one argument."""
    return element if type(element) is tuple else (element,)


Exporter = Callable[[Block], Iterator[Any]]


def _tensors(spec: TensorSpec, column: Column) -> Iterator[Tensor]:
    if spec.dtype is dtypes.string and not isinstance(column, list) and column.ndim == 1:
        return map(BytesTensor, column.tolist())
    return map(EagerTensor, batches.items(column), itertools.repeat(spec.dtype))


def _arrays(column: Column, fresh: bool) -> Iterator[Any]:
    if isinstance(column, list):
        return iter(column) if fresh and column[0].ndim else map(arrays.export, column)
    return iter(column) if column.ndim == 1 else map(arrays.copy, column)


def _as_numpy(value: Any) -> Any:
    if isinstance(value, sparse.SparseTensor):
        value = arranging.to_dense(value, validate_indices=False)
    return value.numpy()


def _leaf_exporter(spec: TypeSpec, span: slice, numpy: bool) -> Exporter:
    parts = spec._component_specs
    if not parts:
        return lambda block: itertools.repeat(None, block.count)
    if isinstance(spec, TensorSpec) and numpy:
        return lambda block: _arrays(block.columns[span.start], block.fresh)
    if isinstance(spec, TensorSpec):
        return lambda block: _tensors(spec, block.columns[span.start])

    def export(block: Block) -> Iterator[Any]:
        tensors = zip(*map(_tensors, parts, block.columns[span]), strict=True)
        values = map(spec._from_components, tensors)
        return map(_as_numpy, values) if numpy else values

    return export


def exporter(spec: Any, spans: list[tuple[TypeSpec, slice]], numpy: bool) -> Exporter:
    """A function from a block to its elements, as tensors or as the caller's own arrays."""
    leaves = [_leaf_exporter(leaf, span, numpy) for leaf, span in spans]
    if not nest.is_nested(spec):
        return leaves[0]
    pack: Callable[[Any], Any] = functools.partial(nest.pack_sequence_as, spec)
    if type(spec) is dict and all(isinstance(each, TypeSpec) for each in spec.values()):
        places = spec | dict(zip(sorted(spec), itertools.count()))
        pack = lambda row: {key: row[place] for key, place in places.items()}  # noqa: E731
    elif type(spec) is tuple and all(isinstance(each, TypeSpec) for each in spec):
        pack = tuple
    are_arrays = numpy and all(isinstance(leaf, TensorSpec) for leaf, _ in spans)

    def export(block: Block) -> Iterator[Any]:
        if are_arrays and block.count == 1:  # If it is a new batch, it is ready as it is.
            row = block.first()
            return iter([pack([x if block.fresh and x.ndim else arrays.export(x) for x in row])])
        return map(pack, zip(*[leaf(block) for leaf in leaves], strict=True))

    return export


def is_scalar(spec: Any, dtype: str) -> bool:
    """Whether the elements of `spec` may be scalars of that dtype."""
    return isinstance(spec, TensorSpec) and spec.is_compatible_with(TensorSpec((), dtype))


def dense_spec(types: Any, shapes: Any) -> Any:
    """The spec for TensorFlow 1's nests of dtypes and, unless None, shapes."""
    types = nest.map_structure(dtypes.as_dtype, tuple(types) if isinstance(types, list) else types)
    flat = nest.flatten(types)
    shapes = [None] * len(flat) if shapes is None else leaves_like(types, shapes)
    return nest.pack_sequence_as(types, list(map(TensorSpec, shapes, flat)))
