"""RaggedTensor: rows of differing lengths."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from tfcompat import errors
from tfcompat._api.array import creation, indexing, joining, shapes, sizes
from tfcompat._api.dispatch import forms
from tfcompat._api.math import reductions
from tfcompat._api.math.elementwise import cast, maximum
from tfcompat._api.ragged import partitions
from tfcompat._api.sparse.tensor import SparseTensor
from tfcompat._graph.apply import apply, apply_all
from tfcompat._graph.constants import constant, convert_to_tensor
from tfcompat._graph.inference import static_value
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._values import dtypes
from tfcompat._values.dtypes import DType
from tfcompat._values.ragged_value import RaggedTensorValue, split_rows
from tfcompat._values.shape import TensorShape
from tfcompat._values.specs import CompositeTensor, TensorSpec, TypeSpec
from tfcompat._values.tensor import OPERATORS, EagerTensor, Operand, Tensor
from tfcompat.plugin import Array


def count_of(values: Any, dtype: DType) -> Tensor:
    """The size of the first dimension."""
    if values.shape[0] is not None:
        return constant(values.shape[0], dtype)
    if isinstance(values, RaggedTensor):
        return values.nrows(dtype)
    count: Tensor = shapes.shape(values, dtype)[0]
    return count


def _convert(values: Any, partition: Any, name: str) -> tuple[Any, Tensor]:
    """The arguments of a factory, as tensors. A partition is int64 unless it is int32 already."""
    values = dense_or_ragged(values, name="values")
    values.shape.with_rank_at_least(1)
    hint = values.row_splits.dtype if isinstance(values, RaggedTensor) else dtypes.int64
    keep = getattr(partition, "dtype", None) == np.int32
    tensor = convert_to_tensor(partition, dtype_hint=None if keep else hint, name=name)
    if tensor.dtype not in (dtypes.int32, dtypes.int64):
        raise ValueError(f"{name} must have dtype int32 or int64, not {tensor.dtype.name}.")
    return values, tensor


class RaggedTensor(Operand, CompositeTensor):
    """A tensor whose rows differ in length. A `from_` method or `tf.ragged.constant` makes one."""

    def __init__(self, values: Any, row_partition: Any, internal: bool = False) -> None:
        if not internal:
            raise ValueError("Use a factory, such as RaggedTensor.from_row_splits(), to make one.")
        self._values, self._splits = values, row_partition
        self._uniform: Tensor | None = None
        self._stated = TensorShape(None)

    @classmethod
    def _make(cls, values: Any, splits: Tensor, validate: bool) -> RaggedTensor:
        splits.shape.assert_has_rank(1)
        if isinstance(values, RaggedTensor) and values.row_splits.dtype is not splits.dtype:
            raise ValueError("All row partitions must have one dtype; see with_row_splits_dtype.")
        if not isinstance(validate, bool):
            raise TypeError(f"`validate` must be a bool, not {validate!r}.")
        if validate:
            splits = partitions.checked_splits(splits, count_of(values, splits.dtype))
        return cls(values, splits, internal=True)

    @classmethod
    def from_row_splits(
        cls, values: Any, row_splits: Any, name: str | None = None, validate: bool = True
    ) -> RaggedTensor:
        if isinstance(row_splits, list | tuple) and not row_splits:
            raise ValueError("row_splits may not be empty.")
        with name_scope_v1(name, "RaggedFromRowSplits", [values, row_splits]):
            return cls._make(*_convert(values, row_splits, "row_splits"), validate)

    @classmethod
    def from_row_lengths(
        cls, values: Any, row_lengths: Any, name: str | None = None, validate: bool = True
    ) -> RaggedTensor:
        with name_scope_v1(name, "RaggedFromRowLengths", [values, row_lengths]):
            values, lengths = _convert(values, row_lengths, "row_lengths")
            lengths.shape.assert_has_rank(1)
            return cls._make(values, partitions.splits_from_lengths(lengths), validate)

    @classmethod
    def from_row_starts(
        cls, values: Any, row_starts: Any, name: str | None = None, validate: bool = True
    ) -> RaggedTensor:
        with name_scope_v1(name, "RaggedFromRowStarts", [values, row_starts]):
            values, starts = _convert(values, row_starts, "row_starts")
            splits = joining.concat([starts, [count_of(values, starts.dtype)]], 0)
            return cls._make(values, splits, validate)

    @classmethod
    def from_row_limits(
        cls, values: Any, row_limits: Any, name: str | None = None, validate: bool = True
    ) -> RaggedTensor:
        with name_scope_v1(name, "RaggedFromRowLimits", [values, row_limits]):
            values, limits = _convert(values, row_limits, "row_limits")
            return cls._make(values, joining.concat([[0], limits], 0), validate)

    @classmethod
    def from_value_rowids(
        cls,
        values: Any,
        value_rowids: Any,
        nrows: Any = None,
        name: str | None = None,
        validate: bool = True,
    ) -> RaggedTensor:
        with name_scope_v1(name, "RaggedFromValueRowIds", [values, value_rowids, nrows]):
            values, rowids = _convert(values, value_rowids, "value_rowids")
            values.shape[:1].assert_is_compatible_with(rowids.shape.with_rank(1))
            known = static_value(rowids)
            least = 0 if known is None or not known.size else int(known[-1]) + 1
            if nrows is None:
                nrows = joining.concat([rowids[-1:], [-1]], 0)[0] + 1 if known is None else least
            nrows = convert_to_tensor(nrows, rowids.dtype, name="nrows")
            nrows.shape.assert_has_rank(0)
            if (count := partitions.static_int(nrows)) is not None and count < least:
                raise ValueError(f"Expected nrows >= {least}, as value_rowids has; got {count}.")
            if validate:
                rowids = partitions.asserting(rowids[1:] >= rowids[:-1], "Not sorted:", rowids)
            return cls._make(values, partitions.splits_from_rowids(rowids, nrows), validate)

    @classmethod
    def from_uniform_row_length(
        cls,
        values: Any,
        uniform_row_length: Any,
        nrows: Any = None,
        validate: bool = True,
        name: str | None = None,
    ) -> RaggedTensor:
        with name_scope_v1(name, "RaggedFromUniformRowLength", [values, uniform_row_length, nrows]):
            values, length = _convert(values, uniform_row_length, "uniform_row_length")
            length.shape.assert_has_rank(0)
            count = count_of(values, length.dtype)
            nrows = cast(count // maximum(length, 1) if nrows is None else nrows, length.dtype)
            width, height, total = map(partitions.static_int, (length, nrows, count))
            held = None if width is None or height is None else width * height
            if validate and ((width or 0) < 0 or len({held, total} - {None}) > 1):
                raise ValueError(f"{height} rows of length {width} cannot hold {total} values.")
            result = cls._make(values, creation.range(nrows + 1) * length, validate)
            result._uniform = length
            return result

    @classmethod
    def _nested(cls, factory: Any, values: Any, validate: bool, *parts: Any) -> Any:
        if any(isinstance(each, Tensor) for each in parts):
            raise TypeError("Expected a list of tensors, one for each ragged axis, not a tensor.")
        for level in reversed(list(zip(*parts, strict=True))):
            values = factory(values, *level, validate=validate)
        return values

    @classmethod
    def from_nested_row_splits(
        cls,
        flat_values: Any,
        nested_row_splits: Any,
        name: str | None = None,
        validate: bool = True,
    ) -> Any:
        with name_scope_v1(name, "RaggedFromNestedRowSplits", [flat_values]):
            return cls._nested(cls.from_row_splits, flat_values, validate, nested_row_splits)

    @classmethod
    def from_nested_row_lengths(
        cls,
        flat_values: Any,
        nested_row_lengths: Any,
        name: str | None = None,
        validate: bool = True,
    ) -> Any:
        with name_scope_v1(name, "RaggedFromNestedRowlengths", [flat_values]):
            return cls._nested(cls.from_row_lengths, flat_values, validate, nested_row_lengths)

    @classmethod
    def from_nested_value_rowids(
        cls,
        flat_values: Any,
        nested_value_rowids: Any,
        nested_nrows: Any = None,
        name: str | None = None,
        validate: bool = True,
    ) -> Any:
        parts = [nested_value_rowids] + [nested_nrows] * (nested_nrows is not None)
        with name_scope_v1(name, "RaggedFromNestedValueRowIds", [flat_values]):
            return cls._nested(cls.from_value_rowids, flat_values, validate, *parts)

    @classmethod
    def from_sparse(
        cls, st_input: Any, name: str | None = None, row_splits_dtype: Any = dtypes.int64
    ) -> RaggedTensor:
        """The rows of a sparse matrix, whose elements must stand at the start of their rows."""
        with name_scope_v1(name, "RaggedFromSparse"):
            sparse = SparseTensor.from_value(st_input)
            sparse.shape.assert_has_rank(2)
            rowids = cast(sparse.indices[:, 0], row_splits_dtype)
            count = cast(sparse.dense_shape[0], row_splits_dtype)
            result = cls.from_value_rowids(
                sparse.values, rowids, sparse.shape[0] or count, validate=False
            )
            packed = partitions.same(result.to_sparse().indices, sparse.indices)
            return result._asserting(packed, "SparseTensor is not right-ragged")

    @classmethod
    def from_tensor(
        cls,
        tensor: Any,
        lengths: Any = None,
        padding: Any = None,
        ragged_rank: int = 1,
        name: str | None = None,
        row_splits_dtype: Any = dtypes.int64,
    ) -> RaggedTensor:
        """The rows of a dense tensor: whole, cut to `lengths`, or without trailing `padding`."""
        if lengths is not None and padding is not None:
            raise ValueError("Specify argument `lengths` or `padding`, but not both.")
        if not isinstance(ragged_rank, int):
            raise TypeError(f"`ragged_rank` must be an int, not {ragged_rank!r}.")
        if ragged_rank <= 0:
            raise ValueError(f"`ragged_rank` must be greater than 0, not {ragged_rank}.")
        dtype = dtypes.as_dtype(row_splits_dtype)
        with name_scope_v1(name, "RaggedFromTensor", [tensor]):
            tensor = convert_to_tensor(tensor, name="tensor")
            tensor.shape.with_rank_at_least(ragged_rank + 1)
            if isinstance(lengths, list | tuple) and lengths and not np.isscalar(lengths[0]):
                if ragged_rank not in (1, len(lengths)):
                    raise ValueError(f"`ragged_rank` must be {len(lengths)}, as `lengths` has.")
                count = reductions.reduce_sum(lengths[-1])
                marks = creation.zeros([count], dtypes.bool)
                rows: RaggedTensor = cls.from_nested_row_lengths(marks, lengths, validate=False)
                kept = indexing.gather_nd(tensor, rows.to_sparse().indices)
                return rows.with_flat_values(kept)
            height, width = (sizes.size_at(tensor, axis) for axis in (0, 1))
            if ragged_rank == 1 and (lengths is not None or padding is not None):
                return cls._cut(tensor, cast(width, dtype), lengths, padding)
            values: Any = sizes.respliced(tensor, 0, 2, [height * width])
            if ragged_rank > 1:
                values = cls.from_tensor(values, lengths, padding, ragged_rank - 1, None, dtype)
            return cls.from_uniform_row_length(values, cast(width, dtype), height, validate=False)

    @classmethod
    def _cut(cls, tensor: Tensor, width: Tensor, lengths: Any, padding: Any) -> RaggedTensor:
        columns = creation.range(width)
        if padding is not None:
            padding = convert_to_tensor(padding, tensor.dtype, name="padding")
            padding.shape.assert_is_compatible_with(tensor.shape[2:])
            axes = creation.range(2, shapes.rank(tensor))
            used = reductions.reduce_any(apply("NotEqual", tensor, padding), axes)
            lengths = reductions.reduce_max(cast(used, width.dtype) * (columns + 1), 1)
        lengths = partitions.as_integers(lengths, "lengths", width.dtype)
        lengths.shape.with_rank(1).assert_is_compatible_with(tensor.shape[:1])
        lengths = maximum(apply("Minimum", lengths, width), 0)
        kept = indexing.boolean_mask(tensor, columns < shapes.reshape(lengths, [-1, 1]))
        result = cls.from_row_lengths(kept, lengths, validate=False)
        result._splits.set_shape([None if tensor.shape[0] is None else tensor.shape[0] + 1])
        return result

    @classmethod
    def _from_variant(
        cls,
        variant: Any,
        dtype: Any,
        output_ragged_rank: int,
        input_ragged_rank: int | None = None,
        row_splits_dtype: Any = dtypes.int64,
        name: str | None = None,
    ) -> Any:
        *splits, values = apply_all(
            "RaggedTensorFromVariant",
            variant,
            input_ragged_rank=-1 if input_ragged_rank is None else input_ragged_rank,
            output_ragged_rank=max(output_ragged_rank, 0),
            Tvalues=dtype,
            Tsplits=row_splits_dtype,
            name=name,
        )
        return cls.from_nested_row_splits(values, splits, validate=False)

    def _to_variant(self, batched_input: bool = False, name: str | None = None) -> Tensor:
        parts = self.nested_row_splits, self.flat_values
        return apply("RaggedTensorToVariant", *parts, batched_input=batched_input, name=name)

    def _asserting(self, condition: Tensor, message: str) -> RaggedTensor:
        return self._with(self._values, partitions.asserting(condition, message, self._splits))

    def _with(self, values: Any, splits: Tensor) -> RaggedTensor:
        result = RaggedTensor(values, splits, internal=True)
        result._uniform = self._uniform
        result._stated = self._stated[:2].concatenate(values.shape[1:])
        return result

    @property
    def values(self) -> Any:
        return self._values

    @property
    def row_splits(self) -> Tensor:
        splits: Tensor = self._splits
        return splits

    @property
    def uniform_row_length(self) -> Tensor | None:
        stated = self._stated[1] if self._uniform is None else None
        return self._uniform if stated is None else constant(stated, self._splits.dtype)

    @property
    def _levels(self) -> tuple[RaggedTensor, ...]:
        """It and its ragged values, from the outside in."""
        return (self, *getattr(self._values, "_levels", ()))

    @property
    def flat_values(self) -> Tensor:
        flat: Tensor = getattr(self._values, "flat_values", self._values)
        return flat

    @property
    def nested_row_splits(self) -> tuple[Tensor, ...]:
        return (self._splits, *getattr(self._values, "nested_row_splits", ()))

    @property
    def ragged_rank(self) -> int:
        return len(self.nested_row_splits)

    @property
    def dtype(self) -> DType:
        return self.flat_values.dtype

    @property
    def shape(self) -> TensorShape:
        rows = self._splits.shape[0]
        width = None if self._uniform is None else partitions.static_int(self._uniform)
        own = TensorShape([rows and rows - 1, width]).concatenate(self._values.shape[1:])
        return own.merge_with(self._stated)

    def get_shape(self) -> TensorShape:
        return self.shape

    def nrows(self, out_type: Any = None, name: str | None = None) -> Tensor:
        with name_scope_v1(name, "RaggedNRows", [self._splits]):
            dtype = dtypes.as_dtype(out_type or self._splits.dtype)
            if self.shape[0] is not None:
                return constant(self.shape[0], dtype)
            rows: Tensor = count_of(self._splits, dtype) - 1
            return rows

    def row_starts(self, name: str | None = None) -> Any:
        with name_scope_v1(name, "RaggedRowStarts", [self._splits]):
            return self._splits[:-1]

    def row_limits(self, name: str | None = None) -> Any:
        with name_scope_v1(name, "RaggedRowLimits", [self._splits]):
            return self._splits[1:]

    def row_lengths(self, axis: int = 1, name: str | None = None) -> Any:
        axis = partitions.axis_of(axis, self.shape.rank)
        with name_scope_v1(name, "RaggedRowLengths", [self._splits]):
            if axis < 2:
                return self._splits[1:] - self._splits[:-1] if axis else self.nrows()
            if isinstance(self._values, RaggedTensor):
                return self.with_values(self._values.row_lengths(axis - 1))
            inner = shapes.shape(self._values, self._splits.dtype)
            return self.with_values(creation.fill(inner[: axis - 1], inner[axis - 1]))

    def nested_row_lengths(self, name: str | None = None) -> tuple[Tensor, ...]:
        with name_scope_v1(name, "RaggedNestedRowLengths", [self._splits]):
            return tuple(splits[1:] - splits[:-1] for splits in self.nested_row_splits)

    def value_rowids(self, name: str | None = None) -> Any:
        with name_scope_v1(name, "RaggedValueRowIds", [self._splits]):
            rowids = partitions.places(self._splits)[0]
            rowids.set_shape(self._values.shape[:1])
            return rowids

    def nested_value_rowids(self, name: str | None = None) -> tuple[Tensor, ...]:
        with name_scope_v1(name, "RaggedNestedValueRowIds", [self._splits]):
            return tuple(level.value_rowids() for level in self._levels)

    def bounding_shape(
        self, axis: Any = None, name: str | None = None, out_type: Any = None
    ) -> Any:
        with name_scope_v1(name, "RaggedBoundingBox", [self._splits]):
            longest = [maximum(reductions.reduce_max(n), 0) for n in self.nested_row_lengths()]
            inner = shapes.shape(self.flat_values, self._splits.dtype)[1:]
            box = joining.concat([[self.nrows(), *longest], inner], 0)
            box = cast(box, out_type or box.dtype)
            return box if axis is None else indexing.gather(box, axis)

    def with_values(self, new_values: Any) -> RaggedTensor:
        values = dense_or_ragged(new_values, name="values")
        values.shape.with_rank_at_least(1)
        if isinstance(values, RaggedTensor) and values.row_splits.dtype is not self._splits.dtype:
            raise ValueError("All row partitions must have one dtype; see with_row_splits_dtype.")
        self._values.shape[:1].assert_is_compatible_with(values.shape[:1])
        return self._with(values, self._splits)

    def with_flat_values(self, new_values: Any) -> RaggedTensor:
        if isinstance(self._values, RaggedTensor):
            new_values = self._values.with_flat_values(new_values)
        return self.with_values(new_values)

    def with_row_splits_dtype(self, dtype: Any) -> RaggedTensor:
        if dtype not in (dtypes.int32, dtypes.int64):
            raise ValueError(f"`dtype` must be int32 or int64, not {dtype!r}.")
        values = self._values
        if isinstance(values, RaggedTensor):
            values = values.with_row_splits_dtype(dtype)
        result = self._with(values, cast(self._splits, dtype))
        result._uniform = None if self._uniform is None else cast(self._uniform, dtype)
        return result

    def merge_dims(self, outer_axis: int, inner_axis: int) -> Any:
        """Flatten the axes from `outer_axis` to `inner_axis` into one."""
        outer, inner = (
            partitions.axis_of(axis, self.shape.rank) for axis in (outer_axis, inner_axis)
        )
        if outer > inner:
            raise ValueError(f"outer_axis, {outer_axis}, must not exceed inner_axis, {inner_axis}.")
        return forms().RAGGED["merge_dims"](self, outer, inner)

    def to_tensor(
        self, default_value: Any = None, name: str | None = None, shape: Any = None
    ) -> Tensor:
        """Pad the rows with zeros or `default_value`: to the longest, or to `shape`."""
        with name_scope_v1(name, "RaggedToTensor", [self._splits]):
            default = creation.zero_of(self.dtype) if default_value is None else default_value
            given = shape
            if shape is None or (isinstance(shape, TensorShape) and not shape):
                given = self.shape or None
            if isinstance(given, list | tuple | TensorShape):
                pairs = itertools.zip_longest(given, self.shape[: len(given)] if self.shape else ())
                given = [next(x for x in (*pair, -1) if x is not None) for pair in pairs]
                if any(isinstance(size, Tensor) for size in given):
                    given = [cast(size, dtypes.int64) for size in given]
            splits = self.nested_row_splits
            dense = apply(
                "RaggedTensorToTensor",
                convert_to_tensor(-1 if given is None else given, dtype_hint=dtypes.int64),
                *(self.flat_values, convert_to_tensor(default, self.dtype), splits),
                row_partition_types=["ROW_SPLITS"] * len(splits),
            )
            if shape is None and not isinstance(dense, EagerTensor):
                dense.set_shape(self.shape)
            return dense

    def to_sparse(self, name: str | None = None) -> SparseTensor:
        with name_scope_v1(name, "RaggedToSparse", [self._splits]):
            parts = partitions.to_sparse(list(self.nested_row_splits), self.flat_values)
            return SparseTensor(*parts)

    def _value(self, action: str) -> RaggedTensorValue:
        if not all(isinstance(part, EagerTensor) for part in self._components):
            raise ValueError(f"RaggedTensor.{action}() is only supported in eager mode.")
        value: RaggedTensorValue = self._type_spec._from_arrays(
            [t.numpy() for t in self._components]
        )
        return value

    def to_list(self) -> list[Any]:
        return self._value("to_list").to_list()

    def numpy(self) -> Array:
        """Return an array of the rows, which holds objects unless all have one length."""
        splits = self._value("numpy").row_splits
        values = self._values.numpy()
        lengths = np.diff(splits)
        if not len(lengths) or (lengths == lengths[0]).all():
            width = lengths[0] if len(lengths) else 0
            uniform: Array = values.reshape(len(lengths), width, *values.shape[1:])
            return uniform
        return np.fromiter(split_rows(values, splits), object, len(lengths))

    def __iter__(self) -> Iterator[Any]:
        if self.shape[0] is None:
            raise errors.OperatorNotAllowedInGraphError(
                "Iterating over a ragged tensor is not allowed while its number of rows is unknown."
            )
        return (self[row] for row in range(self.shape[0]))

    def __getitem__(self, key: Any) -> Any:
        return forms().RAGGED["getitem"](self, key)

    @property
    def _type_spec(self) -> RaggedTensorSpec:
        return RaggedTensorSpec(self.shape, self.dtype, self.ragged_rank, self._splits.dtype)

    @property
    def _components(self) -> list[Tensor]:
        return [self.flat_values, *self.nested_row_splits]

    def _split_feed(self, value: Any) -> list[Any]:
        return [value.flat_values, *value.nested_row_splits]

    def _map_values(self, function: Callable[..., Any], operands: Sequence[Any]) -> RaggedTensor:
        result: RaggedTensor = forms().RAGGED["elementwise"](function, operands)
        return result

    @property
    def _is_feed_key(self) -> bool:
        """In a TensorFlow 1 graph it may be a key of `feed_dict`, so it compares by identity."""
        return (
            not isinstance(self._splits, EagerTensor) and not self._splits.graph.building_function
        )

    def __eq__(self, other: object) -> Any:
        return self is other if self._is_feed_key else OPERATORS["eq"](self, other)

    def __ne__(self, other: object) -> Any:
        return self is not other if self._is_feed_key else OPERATORS["ne"](self, other)

    def __hash__(self) -> int:
        return id(self)

    def __bool__(self) -> bool:
        raise TypeError("RaggedTensor may not be used as a boolean.")

    def __repr__(self) -> str:
        if all(isinstance(part, EagerTensor) for part in self._components):
            with np.printoptions(formatter={"all": _text}):
                return f"<tf.RaggedTensor {_text(self.numpy())}>"
        return f"tf.RaggedTensor(values={self._values!s}, row_splits={self._splits!s})"


def dense_or_ragged(value: Any, dtype: DType | None = None, name: str | None = None) -> Any:
    """A ragged tensor for a ragged value, and a dense one for any other."""
    if isinstance(value, RaggedTensorValue):
        flat = convert_to_tensor(value.flat_values, dtype, name=name)
        return RaggedTensor.from_nested_row_splits(flat, value.nested_row_splits, validate=False)
    if not isinstance(value, RaggedTensor):
        return convert_to_tensor(value, dtype, name=name)
    if dtype is not None and value.dtype is not dtype:
        raise ValueError(f"Expected a ragged tensor of {dtype.name}, not of {value.dtype.name}.")
    return value


def _text(value: Any) -> str:
    if not isinstance(value, np.ndarray):
        return str(value)
    return np.array2string(value, separator=", ") if value.size else str(value.tolist())


class RaggedTensorSpec(TypeSpec):
    """The shape, dtype and partitions of a ragged tensor."""

    def __init__(
        self,
        shape: Any = None,
        dtype: Any = dtypes.float32,
        ragged_rank: int | None = None,
        row_splits_dtype: Any = dtypes.int64,
        flat_values_spec: None = None,
    ) -> None:
        if flat_values_spec is not None:
            raise NotImplementedError("The flat values of tfcompat's ragged tensors are dense.")
        super().__init__(shape, dtype)
        if ragged_rank is None:
            if not self._shape:
                raise ValueError("Must specify ragged_rank or a shape with a known rank.")
            ragged_rank = len(self._shape) - 1
        if self._shape and ragged_rank >= len(self._shape):
            raise ValueError(f"ragged_rank, {ragged_rank}, must be less than the rank of {shape}.")
        self.ragged_rank = ragged_rank
        self.row_splits_dtype = dtypes.as_dtype(row_splits_dtype)

    @classmethod
    def from_value(cls, value: Any) -> RaggedTensorSpec:
        return cls(value.shape, value.dtype, value.ragged_rank, value.row_splits.dtype)

    @property
    def value_type(self) -> type:
        return RaggedTensor if self.ragged_rank else Tensor

    def _serialize(self) -> tuple[Any, ...]:
        return self._shape, self._dtype, self.ragged_rank, self.row_splits_dtype

    @property
    def _component_specs(self) -> list[TensorSpec]:
        if not self.ragged_rank:
            return [TensorSpec(self._shape, self._dtype)]
        rows = self._shape[0]
        lengths = [None if rows is None else rows + 1] + [None] * (self.ragged_rank - 1)
        flat = TensorShape([None]).concatenate(self._shape[self.ragged_rank + 1 :])
        splits = (TensorSpec([length], self.row_splits_dtype) for length in lengths)
        return [TensorSpec(flat, self._dtype), *splits]

    def _from_components(self, components: Sequence[Tensor]) -> Any:
        result: Any = components[0]
        for level, splits in reversed(list(enumerate(components[1:]))):
            result = RaggedTensor(result, splits, internal=True)
            outer = self._shape[0] if not level else None
            result._stated = TensorShape([outer]).concatenate(self._shape[level + 1 :])
        return result

    def _from_arrays(self, components: Sequence[Array]) -> Any:
        result: Any = components[0]
        for splits in reversed(components[1:]):
            result = RaggedTensorValue(result, splits)
        return result
