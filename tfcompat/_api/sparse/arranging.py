"""The functions that move the elements of sparse tensors."""

from __future__ import annotations

import numbers
from collections.abc import Callable
from typing import Any, NamedTuple

from tfcompat._api.array import creation, indexing, joining, shapes
from tfcompat._api.math import elementwise, reductions
from tfcompat._api.math.elementwise import cast
from tfcompat._api.ragged import partitions
from tfcompat._api.sparse.tensor import SparseTensor, SparseTensorValue, as_sparse
from tfcompat._graph.apply import apply, apply_all
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.inference import partial_value, static_value
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._ops import rules
from tfcompat._ops.array.shapes import reshaped
from tfcompat._values import dtypes, nest
from tfcompat._values.tensor import Tensor


def to_dense(
    sp_input: Any, default_value: Any = None, validate_indices: bool = True, name: str | None = None
) -> Tensor:
    """Return the dense form of a sparse tensor. The gaps are zeros, or `default_value`."""
    sparse = as_sparse(sp_input)
    default = creation.zero_of(sparse.dtype) if default_value is None else default_value
    parts = sparse.indices, sparse.dense_shape, sparse.values, default
    dense = apply("SparseToDense", *parts, validate_indices=validate_indices, name=name)
    dense.set_shape(sparse.shape)
    return dense


def sparse_to_dense(
    sparse_indices: Any,
    output_shape: Any,
    sparse_values: Any,
    default_value: Any = 0,
    validate_indices: bool = True,
    name: str | None = None,
) -> Tensor:
    """TensorFlow 1's `to_dense`, which takes the parts. One value may serve all the indices."""
    parts = sparse_indices, output_shape, sparse_values, default_value
    return apply("SparseToDense", *parts, validate_indices=validate_indices, name=name)


def from_dense(tensor: Any, name: str | None = None) -> SparseTensor:
    """Return the sparse form of a dense tensor, without its zeros or empty strings."""
    with name_scope_v1(name, "dense_to_sparse", [tensor]):
        tensor = convert_to_tensor(tensor)
        indices = indexing.where(elementwise.not_equal(tensor, creation.zero_of(tensor.dtype)))
        values = indexing.gather_nd(tensor, indices)
        return SparseTensor(indices, values, shapes.shape(tensor, dtypes.int64))


def _integer(value: Any, name: str) -> Any:
    if not isinstance(value, numbers.Integral | Tensor):
        raise TypeError(f"`{name}` must be an integer or a tensor, not {value!r}.")
    return partitions.as_integers(value, name, dtypes.int64)


def eye(
    num_rows: Any, num_columns: Any = None, dtype: Any = dtypes.float32, name: str | None = None
) -> SparseTensor:
    """Return a sparse matrix with ones on its diagonal."""
    with name_scope_v1(name, "eye", [num_rows, num_columns]):
        rows = _integer(num_rows, "num_rows")
        columns = rows if num_columns is None else _integer(num_columns, "num_columns")
        places = creation.range(elementwise.minimum(rows, columns))
        indices = joining.stack([places, places], 1)
        return SparseTensor(indices, creation.ones_like(places, dtype), [rows, columns])


def merge(
    sp_ids: Any,
    sp_values: Any,
    vocab_size: Any,
    name: str | None = None,
    already_sorted: bool = False,
) -> SparseTensor:
    """Put each value at its id along the last axis. Lists of ids and sizes give several axes."""
    if isinstance(sp_ids, SparseTensor | SparseTensorValue):
        sp_ids, vocab_size = [sp_ids], [vocab_size]
    if len(sp_ids) != len(vocab_size):
        raise ValueError("`sp_ids` and `vocab_size` must have equal lengths.")
    with name_scope_v1(name, "SparseMerge", [sp_ids, sp_values]):
        ids, sizes = list(map(as_sparse, sp_ids)), [_integer(n, "vocab_size") for n in vocab_size]
        columns = [shapes.expand_dims(cast(each.values, dtypes.int64), 1) for each in ids]
        indices = joining.concat([ids[0].indices[:, :-1], *columns], 1)
        shape = joining.concat([ids[0].dense_shape[:-1], sizes], 0)
        merged = SparseTensor(indices, as_sparse(sp_values).values, shape)
        return merged if already_sorted else reorder(merged)


def to_indicator(sp_input: Any, vocab_size: Any, name: str | None = None) -> Tensor:
    """Return bools whose last axis is true at each of the ids that are the sparse values."""
    merged = merge(as_sparse(sp_input), sp_input, vocab_size, already_sorted=True)
    return sparse_to_dense(merged.indices, merged.dense_shape, True, False, False, name)


def reorder(sp_input: Any, name: str | None = None) -> SparseTensor:
    """Sort a sparse tensor's elements into row-major order."""
    sparse = as_sparse(sp_input)
    return sparse._with_elements(*apply_all("SparseReorder", *sparse._components, name=name))


def reshape(sp_input: Any, shape: Any, name: str | None = None) -> SparseTensor:
    """Give a sparse tensor another dense shape. One size may be -1, to be worked out."""
    sparse, shape = as_sparse(sp_input), cast(shape, dtypes.int64)
    indices, sizes = apply_all(
        "SparseReshape", sparse.indices, sparse.dense_shape, shape, name=name
    )
    result = SparseTensor(indices, sparse.values, sizes)
    if (known := partial_value(shape)) is not None:
        result.set_shape(reshaped(sparse.shape._dims, known.tolist()))
    return result


def expand_dims(sp_input: Any, axis: Any = None, name: str | None = None) -> SparseTensor:
    """Insert an axis of size 1, by default at the end."""
    with name_scope_v1(name, "expand_dims", [sp_input]):
        indices, values, shape = as_sparse(sp_input)._components
        axis = _integer(-1 if axis is None else axis, "axis")
        rank = shapes.size(shape, dtypes.int64)
        axis = partitions.asserting((axis >= ~rank) & (axis <= rank), "There is no axis", axis)
        at = axis % (rank + 1)
        new = creation.zeros([shapes.shape(indices)[0], 1], dtypes.int64)
        moved = joining.concat([indices[:, :at], new, indices[:, at:]], 1)
        return SparseTensor(moved, values, joining.concat([shape[:at], [1], shape[at:]], 0))


def transpose(sp_input: Any, perm: Any = None, name: str | None = None) -> SparseTensor:
    """Permute the axes, by default by reversing them. The result is in row-major order."""
    with name_scope_v1(name, "SparseTranspose", [sp_input]):
        indices, values, shape = as_sparse(sp_input)._components
        perm = creation.range(shapes.size(shape))[::-1] if perm is None else perm
        moved = indexing.gather(indices, perm, axis=1)
        return reorder(SparseTensor(moved, values, indexing.gather(shape, perm)))


def concat(
    axis: int, sp_inputs: Any, expand_nonconcat_dims: bool = False, name: str | None = None
) -> SparseTensor:
    """Join sparse tensors along an axis. The other axes must match, unless they may expand."""
    if not isinstance(sp_inputs, list | tuple):
        raise TypeError(f"`sp_inputs` must be a list or a tuple, not {sp_inputs!r}.")
    inputs = list(map(as_sparse, sp_inputs))
    if len(inputs) == 1:
        return inputs[0]
    indices, values, sizes = ([each._components[part] for each in inputs] for part in range(3))
    if expand_nonconcat_dims:
        largest, rank = reductions.reduce_max(joining.stack(sizes), 0), shapes.size(sizes[0])
        along = elementwise.equal(creation.range(rank), axis % rank)
        sizes = [indexing.where(along, own, largest) for own in sizes]
    parts = apply_all("SparseConcat", indices, values, sizes, concat_dim=axis, name=name)
    result = SparseTensor(*parts)
    if all(each.shape for each in inputs):
        axes = list(zip(*(each.shape.as_list() for each in inputs), strict=True))
        known = [None if None in x and expand_nonconcat_dims else max(x, key=_size) for x in axes]
        joined = axes[rules.axis_in(axis, len(axes))]
        known[axis] = None if None in joined else sum(joined)
        result.set_shape(known)
    return result


def _size(size: int | None) -> int:
    return -1 if size is None else size


def split(
    sp_input: Any = None, num_split: Any = None, axis: Any = None, name: str | None = None
) -> list[SparseTensor]:
    """Cut a sparse tensor along an axis into `num_split` parts. The first ones take any rest."""
    if sp_input is None or num_split is None or axis is None:
        raise ValueError("`sp_input`, `num_split` and `axis` are all required.")
    inputs = axis, *as_sparse(sp_input)._components
    parts = apply_all("SparseSplit", *inputs, num_split=num_split, name=name)
    return [SparseTensor(*parts[index::num_split]) for index in range(num_split)]


def slice(sp_input: Any, start: Any, size: Any, name: str | None = None) -> SparseTensor:
    """Return the block of the given `size` at `start`, or as much of it as there is."""
    inputs = *as_sparse(sp_input)._components, start, size
    return SparseTensor(*apply_all("SparseSlice", *inputs, name=name))


def retain(sp_input: Any, to_retain: Any) -> SparseTensor:
    """Keep the elements for which the vector `to_retain` is true."""
    sparse, mask = as_sparse(sp_input), convert_to_tensor(to_retain)
    mask.shape.with_rank(1).assert_is_compatible_with(sparse.values.shape)
    kept = shapes.reshape(indexing.where(mask), [-1])
    return sparse._with_elements(*(indexing.gather(part, kept) for part in sparse._components[:2]))


def reset_shape(sp_input: Any, new_shape: Any = None) -> SparseTensor:
    """Give the same elements a larger shape, or by default the smallest that holds them."""
    indices, values, old = as_sparse(sp_input)._components
    if new_shape is None:
        least = elementwise.maximum(reductions.reduce_max(indices, 0), -1) + 1
        return SparseTensor(indices, values, least)
    new = cast(convert_to_tensor(new_shape), dtypes.int64)
    new.shape.with_rank(1).assert_is_compatible_with(old.shape)
    rule = "`new_shape` must be at least as large as the old shape along each axis"
    given, least = static_value(new), static_value(old)
    if given is None or least is None:
        new = partitions.asserting(new >= old, rule, new)
    elif (given < least).any():
        raise ValueError(f"{rule}, but they are {given} and {least}.")
    return SparseTensor(indices, values, new)


def fill_empty_rows(
    sp_input: Any, default_value: Any, name: str | None = None
) -> tuple[SparseTensor, Tensor]:
    """Start each empty row with `default_value`. Also return which rows were empty."""
    sparse = as_sparse(sp_input)
    inputs = *sparse._components, default_value
    indices, values, empty, _ = apply_all("SparseFillEmptyRows", *inputs, name=name)
    return sparse._with_elements(indices, values), empty


def map_values(op: Callable[..., Any], *args: Any, **kwargs: Any) -> SparseTensor:
    """Call `op` with the values of sparse arguments, and give its result their indices."""
    leaves = nest.flatten((args, kwargs))
    sparse = [leaf for leaf in leaves if isinstance(leaf, SparseTensor)]
    if not sparse:
        raise ValueError("No SparseTensor is among the arguments of map_values.")
    first, indices = sparse[0], sparse[0].indices
    for other in (each for each in sparse if each is not first):
        alike = [partitions.same(first._components[at], other._components[at]) for at in (0, 2)]
        indices = partitions.asserting(joining.stack(alike), "The sparse tensors differ", indices)
    plain = [leaf.values if isinstance(leaf, SparseTensor) else leaf for leaf in leaves]
    args, kwargs = nest.pack_sequence_as((args, kwargs), plain)
    return first._with_elements(indices, op(*args, **kwargs))


def serialize_sparse(
    sp_input: Any, out_type: Any = dtypes.string, name: str | None = None
) -> Tensor:
    """Return the indices, the values and the shape as three strings, or variants."""
    return apply("SerializeSparse", *as_sparse(sp_input)._components, out_type=out_type, name=name)


def serialize_many_sparse(
    sp_input: Any, out_type: Any = dtypes.string, name: str | None = None
) -> Tensor:
    """Serialize each row of a sparse tensor, as a row of three strings or variants."""
    parts = as_sparse(sp_input)._components
    return apply("SerializeManySparse", *parts, out_type=out_type, name=name)


def deserialize_many_sparse(
    serialized_sparse: Any, dtype: Any, rank: int | None = None, name: str | None = None
) -> SparseTensor:
    """Stack serialized sparse tensors into one of the given `rank`, as large as the largest."""
    parts = apply_all("DeserializeManySparse", serialized_sparse, dtype=dtype, name=name)
    parts[0].set_shape([None, rank])
    parts[2].set_shape([rank])
    return SparseTensor(*parts)


class RaggedFillEmptyRows(NamedTuple):
    output_value_rowids: Tensor
    output_values: Tensor
    empty_row_indicator: Tensor
    reverse_index_map: Tensor


def ragged_fill_empty_rows(
    value_rowids: Any, values: Any, nrows: Any, default_value: Any, name: str | None = None
) -> RaggedFillEmptyRows:
    """Like `fill_empty_rows`, for values that are given with their rows."""
    inputs = value_rowids, values, nrows, default_value
    return RaggedFillEmptyRows(*apply_all("RaggedFillEmptyRows", *inputs, name=name))
