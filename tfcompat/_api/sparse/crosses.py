"""Feature crosses: in each row, every choice of one value from each input."""

from __future__ import annotations

from typing import Any

from tfcompat._api.math.elementwise import cast
from tfcompat._api.ragged.tensor import RaggedTensor, dense_or_ragged
from tfcompat._api.sparse.tensor import SparseTensor, SparseTensorValue, as_sparse
from tfcompat._graph.apply import apply_all
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor

_HASH_KEY = 0xDECAFCAFFE


def _listed(inputs: Any) -> list[Any]:
    if not isinstance(inputs, list | tuple):
        raise TypeError(f"`inputs` must be a list, not {inputs!r}.")
    return list(inputs)


def _sparse_and_dense(inputs: list[Any]) -> list[list[Tensor]]:
    """The indices, values and shapes of the sparse inputs, and the dense ones."""
    inputs = [x if x.dtype is dtypes.string else cast(x, dtypes.int64) for x in inputs]
    sparse = [each._components for each in inputs if isinstance(each, SparseTensor)]
    dense = [each for each in inputs if isinstance(each, Tensor)]
    return [*([each[part] for each in sparse] for part in range(3)), dense]


def _columns(inputs: Any) -> list[list[Tensor]]:
    if not all(isinstance(each, SparseTensor | Tensor) for each in _listed(inputs)):
        raise TypeError("All inputs must be Tensors or SparseTensors.")
    return _sparse_and_dense(inputs)


def _signed(key: int) -> int:
    return key - 2**64 if key >= 2**63 else key


def cross(inputs: Any, name: str | None = None, separator: Any = None) -> SparseTensor:
    """Cross sparse and dense matrices, the sparse ones first, joining with "_X_" by default."""
    separator = "_X_" if separator is None else separator
    return SparseTensor(*apply_all("SparseCrossV2", *_columns(inputs), separator, name=name))


def cross_hashed(
    inputs: Any, num_buckets: int = 0, hash_key: int | None = None, name: str | None = None
) -> SparseTensor:
    """Like `cross`, with each cross's fingerprint: modulo `num_buckets`, unless that is 0."""
    columns = _columns(inputs)
    texts = all(each.dtype is dtypes.string for each in inputs)
    parts = apply_all(
        "SparseCross",
        *columns,
        hashed_output=True,
        num_buckets=num_buckets,
        hash_key=_signed(hash_key or _HASH_KEY),
        out_type=dtypes.int64,
        internal_type=dtypes.string if texts else dtypes.int64,
        name=name,
    )
    return SparseTensor(*parts)


def _ragged(inputs: Any, hashed: bool, buckets: int, key: int | None, name: Any) -> RaggedTensor:
    sparse = SparseTensor | SparseTensorValue
    inputs = [
        as_sparse(x) if isinstance(x, sparse) else dense_or_ragged(x) for x in _listed(inputs)
    ]
    if not all(each.dtype.is_integer or each.dtype is dtypes.string for each in inputs):
        raise ValueError("Only integers and strings can be crossed.")
    ragged = [each for each in inputs if isinstance(each, RaggedTensor)]
    if any(each.ragged_rank != 1 for each in ragged):
        raise ValueError("Only tensors of the rank 2 can be crossed.")
    narrow = {each.row_splits.dtype for each in ragged} == {dtypes.int32}
    kinds: dict[type, str] = {RaggedTensor: "R", SparseTensor: "S"}
    values, splits = apply_all(
        "RaggedCross",
        [x.values if x.dtype is dtypes.string else cast(x.values, dtypes.int64) for x in ragged],
        [each.row_splits for each in ragged],
        *_sparse_and_dense(inputs),
        input_order="".join(kinds.get(type(each), "D") for each in inputs),
        hashed_output=hashed,
        num_buckets=buckets,
        hash_key=_signed(_HASH_KEY if key is None else key),
        out_values_type=dtypes.int64 if hashed else dtypes.string,
        out_row_splits_type=dtypes.int32 if narrow else dtypes.int64,
        name=name,
    )
    return RaggedTensor.from_row_splits(values, splits, validate=False)


def ragged_cross(inputs: Any, name: str | None = None) -> RaggedTensor:
    """Cross ragged, sparse and dense matrices in their order, joining the values with "_X_"."""
    return _ragged(inputs, False, 0, None, name)


def ragged_cross_hashed(
    inputs: Any, num_buckets: int = 0, hash_key: int | None = None, name: str | None = None
) -> RaggedTensor:
    """Like `cross`, with each cross's fingerprint: modulo `num_buckets`, unless that is 0."""
    return _ragged(inputs, True, num_buckets, hash_key, name)
