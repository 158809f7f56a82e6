"""Prelinearize and PrelinearizeTuple: tensors' elements in a chosen order in memory."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from tfcompat._graph import attrs
from tfcompat._graph.apply import apply, eager_value, invalid
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.context import state
from tfcompat._graph.registry import op
from tfcompat._ops import rules
from tfcompat._values import arrays, conversion
from tfcompat._values import dtypes as all_dtypes
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import TensorShape
from tfcompat._values.tensor import DeviceTensor, EagerTensor, Tensor
from tfcompat.backends._selection import kernels
from tfcompat.plugin import Array

Layout = tuple[int, ...]
_ndarray, _new = np.ndarray, object.__new__


class Linearized:
    """What a Prelinearize result holds. Each attribute has an entry for each input."""

    __slots__ = ("_formats", "buffers")

    def __init__(
        self, buffers: tuple[Any, ...], formats: tuple[tuple[DType, tuple[int, ...], Layout], ...]
    ) -> None:
        self.buffers = buffers
        """The elements in their layouts, as read-only 1-D uint8 arrays."""
        self._formats = formats

    @property
    def dtypes(self) -> tuple[DType, ...]:
        return tuple(dtype for dtype, _, _ in self._formats)

    @property
    def shapes(self) -> tuple[TensorShape, ...]:
        return tuple(TensorShape(shape) for _, shape, _ in self._formats)

    @property
    def layouts(self) -> tuple[Layout, ...]:
        """The axes from the fastest-varying to the slowest. Never empty for lack of a choice."""
        return tuple(layout for _, _, layout in self._formats)

    def tensors(self) -> tuple[Tensor, ...]:
        """Return the original tensors, on the host."""
        restored = []
        for buffer, (dtype, shape, layout) in zip(self.buffers, self._formats, strict=True):
            axes = layout[::-1]
            stored = np.asarray(buffer).view(dtype._numpy).reshape([shape[axis] for axis in axes])
            array = stored.transpose([axes.index(axis) for axis in range(len(axes))])
            restored.append(
                EagerTensor(array if array.flags.c_contiguous else arrays.copy(array), dtype)
            )
        return tuple(restored)

    def __repr__(self) -> str:
        parts = (
            f"{dtype.name}{list(shape)} as {list(layout)}" for dtype, shape, layout in self._formats
        )
        return f"<Linearized {', '.join(parts)}>"


class _Result(EagerTensor):
    """A scalar variant that needs no array until something asks for one."""

    __slots__ = ("_value",)
    _dtype = all_dtypes.variant

    def __init__(self, value: Linearized) -> None:
        self._value = value

    @property
    def _array(self) -> Array:  # type: ignore[override]
        return arrays.box(self._value)


def _resolve(layout: Sequence[int], shape: TensorShape) -> Layout:
    rank = len(shape)
    row_major = tuple(range(rank - 1, -1, -1))
    if layout and len(layout) != rank:
        hint = "" if rank else " The default shape=[] declares a scalar: pass the input's shape."
        raise invalid(
            f"The layout {list(layout)} has {len(layout)} entries, but the declared shape {shape} "
            f"has rank {rank}.{hint}"
        )
    if all(axis == -1 for axis in layout):
        return row_major
    if sorted(layout) != list(range(rank)):
        raise invalid(
            f"The layout {list(layout)} must list each axis from 0 to {rank - 1} once, "
            f"fastest-varying first; row-major is {list(row_major)}. Or give -1 for every axis."
        )
    return tuple(layout)


def _check(
    dtypes: Sequence[DType], shapes: Sequence[TensorShape], layouts: Sequence[int]
) -> list[Layout]:
    """The layout of each input, if the attrs are valid."""
    for shape in shapes:
        if not shape.is_fully_defined():
            raise invalid(f"The declared shape {shape} must be fully known.")
    if len(shapes) != len(dtypes):
        raise invalid(
            f"Expected one shape for each of {len(dtypes)} inputs, but got {len(shapes)}."
        )
    for dtype in dtypes:
        if not dtype.size:
            raise invalid(f"Unsupported type {dtype.name}: its elements have no fixed size.")
    ranks = sum(map(len, shapes))
    if len(shapes) == 1:
        return [_resolve(layouts, shapes[0])]
    if layouts and len(layouts) != ranks:
        raise invalid(
            f"`layouts` joins the inputs' layouts, so it needs {ranks} entries, or none; it has "
            f"{len(layouts)}."
        )
    resolved, start = [], 0
    for shape in shapes:
        resolved.append(_resolve(layouts[start : start + len(shape)], shape))
        start += len(shape)
    return resolved


def _buffer(array: Any, layout: Layout, immutable: bool) -> Any:
    if immutable and isinstance(array, _ndarray):
        ordered = array.transpose(layout[::-1])
        if ordered.flags.c_contiguous:  # Nothing moves.
            buffer = ordered.reshape(-1).view(np.uint8)
            buffer.setflags(write=False)
            return buffer
    buffer = kernels().linearize(array, layout)
    if isinstance(buffer, _ndarray):
        buffer.setflags(write=False)
    return buffer


def _linearize(
    inputs: Sequence[tuple[Any, DType, bool]], shapes: Sequence[TensorShape], layouts: Sequence[int]
) -> Linearized:
    """Lay out arrays, each given with its dtype and whether it will never change."""
    resolved = _check([dtype for _, dtype, _ in inputs], shapes, layouts)
    for (array, _, _), shape in zip(inputs, shapes, strict=True):
        if shape != array.shape:
            hint = "" if shape.rank else " The default shape=[] declares a scalar: pass shape=."
            raise invalid(f"The input's shape {array.shape} is not the declared {shape}.{hint}")
    pairs = list(zip(inputs, resolved, strict=True))
    return Linearized(
        tuple(_buffer(array, layout, immutable) for (array, _, immutable), layout in pairs),
        tuple((dtype, tuple(array.shape), layout) for (array, dtype, _), layout in pairs),
    )


# A session's inputs may be the caller's own arrays.
@op("Prelinearize", shape=rules.scalar)
def _run(input: Array, *, dtype: DType, shape: TensorShape, layout: list[int]) -> Linearized:
    return _linearize([(input, dtype, False)], [shape], layout)


@op("PrelinearizeTuple", shape=rules.scalar)
def _run_tuple(
    inputs: list[Array], *, dtypes: list[DType], shapes: list[TensorShape], layouts: list[int]
) -> Linearized:
    described = [(array, dtype, False) for array, dtype in zip(inputs, dtypes, strict=True)]
    return _linearize(described, shapes, layouts)


def _eager_input(value: Any) -> tuple[Any, DType, bool]:
    """An input as `_linearize` takes it, neither copied nor fetched from the selected device."""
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
    return _Result(_linearize([_eager_input(input)], [shape], layout))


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
    return _Result(_linearize(list(map(_eager_input, inputs)), shapes, layouts))


def linearized(result: Tensor) -> Linearized:
    """Open the result of `Prelinearize` or `PrelinearizeTuple`, eager or from `Session.run`."""
    if type(result) is _Result:
        return result._value
    if isinstance(result, Tensor) and result.dtype is all_dtypes.variant:
        value = eager_value(result)[()]
        if isinstance(value, Linearized):
            return value
    raise TypeError(f"Expected the result of Prelinearize or PrelinearizeTuple, not {result!r}.")
