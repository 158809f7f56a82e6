"""Ops that make tensors from a shape or a range."""

from __future__ import annotations

from typing import Any

from tfcompat._api.array import shapes
from tfcompat._api.dispatch import dispatching
from tfcompat._graph.apply import apply
from tfcompat._graph.constants import constant, convert_to_tensor
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._values import arrays, dtypes
from tfcompat._values.dtypes import DType
from tfcompat._values.tensor import Tensor

_WIDTHS = ["int8", "int16", "int32", "int64", "uint16", "uint32", "uint64"]
_WIDTHS += ["float16", "bfloat16", "float32", "float64"]


@dispatching
def fill(dims: Any, value: Any, name: str | None = None, layout: None = None) -> Tensor:
    """Return a tensor of shape `dims` with every element `value`."""
    if layout is not None:
        raise NotImplementedError("tfcompat has no DTensor layouts.")
    if isinstance(dims, int) or getattr(dims, "ndim", None) == 0:
        dims = [dims]
    return apply("Fill", dims, value, name=name)


def zero_of(dtype: DType) -> Tensor:
    """A scalar zero, False or empty string."""
    return constant(arrays.zeros((), dtype), dtype)


@dispatching
def zeros(
    shape: Any, dtype: Any = dtypes.float32, name: str | None = None, layout: None = None
) -> Tensor:
    """Return a tensor of zeros, or of empty strings."""
    with name_scope_v1(name, "zeros") as scope:
        return fill(shape, zero_of(dtypes.as_dtype(dtype)), scope, layout)


@dispatching
def ones(
    shape: Any, dtype: Any = dtypes.float32, name: str | None = None, layout: None = None
) -> Tensor:
    """Return a tensor of ones."""
    with name_scope_v1(name, "ones") as scope:
        return fill(shape, constant(True, dtype), scope, layout)


def _like(
    make: Any, default_name: str, input: Any, dtype: Any, name: str | None, layout: None
) -> Any:
    if hasattr(input, "flat_values"):
        return input.with_flat_values(
            _like(make, default_name, input.flat_values, dtype, name, layout)
        )
    with name_scope_v1(name, default_name, [input]) as scope:
        tensor = convert_to_tensor(input, name="tensor")
        if dtype is None and layout is None and (make is zeros or tensor.dtype.is_floating):
            return apply("ZerosLike" if make is zeros else "OnesLike", tensor, name=scope)
        result = make(shapes.shape(tensor), dtype or tensor.dtype, scope, layout)
        result.set_shape(tensor.shape)
        return result


def zeros_like(input: Any, dtype: Any = None, name: str | None = None, layout: None = None) -> Any:
    """Return zeros in the shape of `input`, and by default of its dtype."""
    return _like(zeros, "zeros_like", input, dtype, name, layout)


def ones_like(input: Any, dtype: Any = None, name: str | None = None, layout: None = None) -> Any:
    """Return ones in the shape of `input`, and by default of its dtype."""
    return _like(ones, "ones_like", input, dtype, name, layout)


def range(
    start: Any, limit: Any = None, delta: Any = 1, dtype: Any = None, name: str = "range"
) -> Tensor:
    """Return the numbers from `start` up to `limit`, or from 0 up to `start`."""
    if limit is None:
        start, limit = 0, start
    with name_scope_v1(name, "Range", [start, limit, delta]) as scope:
        parts = [
            convert_to_tensor(value, None if isinstance(value, Tensor) else dtype, name=label)
            for label, value in [("start", start), ("limit", limit), ("delta", delta)]
        ]
        dtype = dtypes.as_dtype(
            dtype or max((part.dtype.name for part in parts), key=_WIDTHS.index)
        )
        given = zip((start, limit, delta), parts, strict=True)
        parts = [
            convert_to_tensor(x, dtype) if type(x) is int and p.dtype is not dtype else p
            for x, p in given
        ]
        parts = [p if p.dtype is dtype else apply("Cast", p, DstT=dtype) for p in parts]
        return apply("Range", *parts, name=scope)


def timestamp(name: str | None = None) -> Tensor:
    """Return the seconds since 1970, at the time when it runs."""
    return apply("Timestamp", name=name)
