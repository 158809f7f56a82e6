"""Prelinearize and PrelinearizeTuple: tensors' elements in a chosen order in memory."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from tfcompat._graph.apply import invalid
from tfcompat._graph.registry import op
from tfcompat._ops import rules
from tfcompat._values import arrays
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import TensorShape
from tfcompat._values.tensor import EagerTensor, Tensor
from tfcompat.backends._selection import kernels
from tfcompat.plugin import Array

Layout = tuple[int, ...]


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
    if immutable and isinstance(array, np.ndarray):
        ordered = array.transpose(layout[::-1])
        if ordered.flags.c_contiguous:  # Nothing moves.
            buffer = ordered.reshape(-1).view(np.uint8)
            buffer.setflags(write=False)
            return buffer
    buffer = kernels().linearize(array, layout)
    if isinstance(buffer, np.ndarray):
        buffer.setflags(write=False)
    return buffer


def linearize_all(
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
    return linearize_all([(input, dtype, False)], [shape], layout)


@op("PrelinearizeTuple", shape=rules.scalar)
def _run_tuple(
    inputs: list[Array], *, dtypes: list[DType], shapes: list[TensorShape], layouts: list[int]
) -> Linearized:
    described = [(array, dtype, False) for array, dtype in zip(inputs, dtypes, strict=True)]
    return linearize_all(described, shapes, layouts)
