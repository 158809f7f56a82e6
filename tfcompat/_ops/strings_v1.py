"""The string ops whose arguments TensorFlow 1 named or ordered otherwise."""

from __future__ import annotations

from typing import Any

from tfcompat._graph.constants import convert_to_tensor
from tfcompat._ops import strings
from tfcompat._ops.v1_arguments import either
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


def split(
    input: Any = None,
    sep: Any = None,
    maxsplit: int = -1,
    result_type: str = "SparseTensor",
    source: Any = None,
    name: str | None = None,
) -> Any:
    if result_type not in ("SparseTensor", "RaggedTensor"):
        raise ValueError(f"result_type must be 'RaggedTensor' or 'SparseTensor': {result_type!r}.")
    tensor = convert_to_tensor(either("input", input, "source", source), dtypes.string)
    parts = strings.split(tensor[None] if tensor.shape.rank == 0 else tensor, sep, maxsplit, name)
    return parts.to_sparse() if result_type == "SparseTensor" else parts
