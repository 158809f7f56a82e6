"""Prelinearize and PrelinearizeTuple: tensors' elements in a chosen order in memory."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from tfcompat._graph import attrs
from tfcompat._graph.apply import apply, eager_value, invalid
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.context import state
from tfcompat._ops.array.layout import Layout, Linearized, linearize_all
from tfcompat._values import arrays, conversion
from tfcompat._values import dtypes as all_dtypes
from tfcompat._values.dtypes import DType
from tfcompat._values.tensor import DeviceTensor, EagerTensor, Tensor
from tfcompat.backends._selection import kernels
from tfcompat.plugin import Array

_ndarray, _new = np.ndarray, object.__new__


class _Result(EagerTensor):
    """A scalar variant that needs no array until something asks for one."""

    __slots__ = ("_value",)
    _dtype = all_dtypes.variant

    def __init__(self, value: Linearized) -> None:
        self._value = value

    @property
    def _array(self) -> Array:  # type: ignore[override]
        return arrays.box(self._value)


def _eager_input(value: Any) -> tuple[Any, DType, bool]:
    """An input as `linearize_all` takes it, neither copied nor fetched from the selected device."""
    resident = value._resident if isinstance(value, DeviceTensor) else value
    device_type = kernels().plugin.backend.array_type
    if device_type is not None and isinstance(resident, device_type):
        return resident, all_dtypes.as_dtype(value.dtype), True
    if isinstance(value, _ndarray):
        return *conversion.eager_array(value), False
    tensor = convert_to_tensor(value)
    array = tensor._array if isinstance(tensor, EagerTensor) else eager_value(tensor)
    return array, tensor.dtype, device_type is None


@functools.lru_cache(maxsize=256, typed=True)
def _permutation(*axes: Any) -> Layout | None:
    plain = all(type(axis) is int for axis in axes)
    return axes if plain and sorted(axes) == list(range(len(axes))) else None


def Prelinearize(
    *,
    input: Any,
    shape: Any = [],  # noqa: B006
    layout: Any = [],  # noqa: B006
    name: str | None = None,
) -> Tensor:
    """Pack a tensor's elements in the order `layout`: its axes, fastest-varying first.

    `shape` must be the input's; the default declares a scalar. Read the result, a scalar variant,
    with `tf.linearized`.

    >>> matrix = np.arange(6, dtype=np.uint8).reshape(2, 3)
    >>> linearized(Prelinearize(input=matrix, shape=[2, 3], layout=[0, 1])).buffers[0].tolist()
    [0, 3, 1, 4, 2, 5]
    """
    if state.graph is not None:
        return apply("Prelinearize", input, shape=shape, layout=layout, name=name)
    if type(input) is _ndarray and type(layout) is list and type(shape) is tuple:
        # The usual call, `shape=x.shape`, costs less than a small transposition this way.
        try:
            order = _permutation(*layout)
        except TypeError:  # Not hashable.
            order = None
        dtype = all_dtypes._BY_NUMPY.get(input.dtype)
        if order and dtype and shape == input.shape and len(order) == len(shape):
            buffer = kernels().linearize(input, order)
            if type(buffer) is _ndarray:
                buffer.setflags(False)  # type: ignore[call-arg]  # A keyword is slower.
            result = _new(_Result)  # Without the two calls to `__init__`.
            result._value = value = _new(Linearized)
            value.buffers, value._formats = (buffer,), ((dtype, shape, order),)
            return result
    shape = attrs.check("shape", "shape", () if shape is None else shape)
    layout = attrs.check("layout", "list(int)", () if layout is None else layout)
    return _Result(linearize_all([_eager_input(input)], [shape], layout))


def PrelinearizeTuple(
    *,
    inputs: Any,
    shapes: Any,
    layouts: Any = [],  # noqa: B006
    name: str | None = None,
) -> Tensor:
    """`Prelinearize` for several tensors. `layouts` is their layouts, joined in one list."""
    if not isinstance(inputs, list | tuple):
        raise TypeError(f"Expected a list for 'inputs' of PrelinearizeTuple, not {inputs!r}.")
    if not inputs:
        raise (ValueError if state.graph else invalid)(
            "PrelinearizeTuple needs at least one input."
        )
    if state.graph is not None:
        return apply("PrelinearizeTuple", inputs, shapes=shapes, layouts=layouts, name=name)
    shapes = attrs.check("shapes", "list(shape)", shapes)
    layouts = attrs.check("layouts", "list(int)", () if layouts is None else layouts)
    return _Result(linearize_all(list(map(_eager_input, inputs)), shapes, layouts))


def linearized(result: Tensor) -> Linearized:
    """Open the result of `Prelinearize` or `PrelinearizeTuple`, eager or from `Session.run`."""
    if type(result) is _Result:
        return result._value
    if isinstance(result, Tensor) and result.dtype is all_dtypes.variant:
        value = eager_value(result)[()]
        if isinstance(value, Linearized):
            return value
    raise TypeError(f"Expected the result of Prelinearize or PrelinearizeTuple, not {result!r}.")
