"""The string ops whose arguments TensorFlow 1 named or ordered otherwise."""

from __future__ import annotations

from typing import Any

from tfcompat._api.ragged.tensor import RaggedTensor, dense_or_ragged
from tfcompat._api.sparse.tensor import SparseTensor
from tfcompat._api.strings import splitting, strings
from tfcompat._api.v1.arguments import either
from tfcompat._graph.apply import apply_all
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor


def length(input: Any, name: str | None = None, unit: str = "BYTE") -> Any:
    return strings.length(input, unit, name)


def substr(input: Any, pos: Any, len: Any, name: str | None = None, unit: str = "BYTE") -> Any:
    return strings.substr(input, pos, len, unit, name)


def to_number(
    string_tensor: Any = None,
    out_type: Any = dtypes.float32,
    name: str | None = None,
    input: Any = None,
) -> Any:
    return strings.to_number(either("input", input, "string_tensor", string_tensor), out_type, name)


def to_hash_bucket(
    string_tensor: Any = None, num_buckets: Any = None, name: str | None = None, input: Any = None
) -> Any:
    given = either("input", input, "string_tensor", string_tensor)
    return strings.to_hash_bucket(given, num_buckets, name)


def reduce_join(
    inputs: Any,
    axis: Any = None,
    keep_dims: bool | None = None,
    separator: str = "",
    name: str | None = None,
    reduction_indices: Any = None,
    keepdims: bool | None = None,
) -> Tensor:
    axis = either("axis", axis, "reduction_indices", reduction_indices)
    keep = bool(either("keepdims", keepdims, "keep_dims", keep_dims))
    return strings.reduce_join(inputs, axis, keep, separator, name)


def _wants_sparse(result_type: str) -> bool:
    if result_type not in ("SparseTensor", "RaggedTensor"):
        raise ValueError(f"result_type must be 'RaggedTensor' or 'SparseTensor': {result_type!r}.")
    return result_type == "SparseTensor"


def split(
    input: Any = None,
    sep: Any = None,
    maxsplit: int = -1,
    result_type: str = "SparseTensor",
    source: Any = None,
    name: str | None = None,
) -> Any:
    tensor = dense_or_ragged(either("input", input, "source", source), dtypes.string)
    tensor = tensor[None] if tensor.shape.rank == 0 else tensor
    if _wants_sparse(result_type) and tensor.shape.rank == 1:
        sep = "" if sep is None else sep
        return SparseTensor(*apply_all("StringSplitV2", tensor, sep, maxsplit=maxsplit, name=name))
    parts = splitting.split(tensor, sep, maxsplit, name)
    return parts.to_sparse() if _wants_sparse(result_type) else parts


def string_split(
    source: Any,
    sep: Any = None,
    skip_empty: bool = True,
    delimiter: Any = None,
    result_type: str = "SparseTensor",
    name: str | None = None,
) -> Any:
    """Split a vector of strings at each byte that is in `sep`; if that is empty, into bytes."""
    sep = either("sep", sep, "delimiter", delimiter)
    source = convert_to_tensor(source, dtypes.string)
    sep = " " if sep is None else sep
    parts = SparseTensor(*apply_all("StringSplit", source, sep, skip_empty=skip_empty, name=name))
    if _wants_sparse(result_type):
        return parts
    count = parts.dense_shape[0] if source.shape[0] is None else source.shape[0]
    return RaggedTensor.from_value_rowids(parts.values, parts.indices[:, 0], count, validate=False)
