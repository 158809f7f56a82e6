"""TensorList: a list of arrays that never changes, and shares its memory with its next version."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tfcompat import limits
from tfcompat._graph import batches
from tfcompat._values import arrays
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import TensorShape
from tfcompat.plugin import Array

_BITS = 5
_WIDTH = 1 << _BITS
_NO_CHILDREN = (None,) * _WIDTH


def _put(tree: Any, shift: int, index: int, item: Array | None) -> list[Any]:
    children, place = list(tree or _NO_CHILDREN), index >> shift & _WIDTH - 1
    children[place] = _put(children[place], shift - _BITS, index, item) if shift else item
    return children


def _leaves(tree: Any, shift: int) -> Iterator[Array | None]:
    for child in tree or _NO_CHILDREN:
        yield from _leaves(child, shift - _BITS) if shift else (child,)


@dataclasses.dataclass(slots=True)
class TensorList:
    """Its items are the leaves of a tree, so that a write copies one short path."""

    dtype: DType
    element_shape: TensorShape
    size: int = 0
    most: int = -1
    """How long it may get; any length if negative."""
    tree: Any = None
    shift: int = 0

    def holding(self, items: Sequence[Array | None]) -> TensorList:
        level: list[Any] = list(items)
        shift = -_BITS
        while len(level) > 1 or shift < 0:
            level += _NO_CHILDREN[: -len(level) % _WIDTH if level else _WIDTH]
            level = [level[start : start + _WIDTH] for start in range(0, len(level), _WIDTH)]
            shift += _BITS
        return TensorList(self.dtype, self.element_shape, len(items), self.most, level[0], shift)

    def with_item(self, index: int, item: Array | None, size: int) -> TensorList:
        if not 0 <= index < size:
            raise ValueError(f"Trying to modify element {index} in a list with {size} elements")
        if 0 <= self.most < size:
            raise ValueError(f"Tried to add to a list that may have only {self.most} elements")
        tree, shift = self.tree, self.shift
        while index >> shift >= _WIDTH:
            tree, shift = [tree, *_NO_CHILDREN[1:]], shift + _BITS
        tree = _put(tree, shift, index, item)
        return TensorList(self.dtype, self.element_shape, size, self.most, tree, shift)

    def written(self, index: int, item: Array, grows: bool) -> TensorList:
        if self.element_shape and not self.element_shape.is_compatible_with(item.shape):
            raise ValueError(
                f"Tried to set a tensor of shape {item.shape} in a list whose elements have the "
                f"shape {self.element_shape}"
            )
        return self.with_item(index, item, max(self.size, index + 1) if grows else self.size)

    def get(self, index: int) -> Array | None:
        if not 0 <= index < self.size:
            raise ValueError(
                f"Trying to access element {index} in a list with {self.size} elements"
            )
        tree = self.tree if index >> self.shift < _WIDTH else None
        for shift in range(self.shift, -1, -_BITS):
            tree = None if tree is None else tree[index >> shift & _WIDTH - 1]
        item: Array | None = tree
        return item

    def items(self) -> list[Array | None]:
        """All of them, with None for those that were never written."""
        limits._check_fill("Listing its elements", [self.size], 0, 8)
        found = [
            item for _, item in zip(range(self.size), _leaves(self.tree, self.shift), strict=False)
        ]
        return found + [None] * (self.size - len(found))

    def zeros(self, stated: TensorShape, count: int = 1) -> Array:
        """What stands for an element that was never written, of which `count` are wanted."""
        shape = self.element_shape.merge_with(stated)
        for item in () if shape.is_fully_defined() else self.items():
            shape = shape if item is None else shape.merge_with(item.shape)
        if not shape.is_fully_defined():
            raise ValueError(
                f"Tried to read an element that was never written, and whose shape, {shape}, is "
                "not fully known"
            )
        limits._check_fill("Filling a list", [count, *shape], 0, self.dtype._numpy.itemsize)
        return arrays.zeros(shape.as_list(), self.dtype)

    def stacked(self, items: Sequence[Array | None], stated: TensorShape) -> Array:
        if missing := sum(item is None for item in items):
            zeros = self.zeros(stated, missing)
            items = [zeros if item is None else item for item in items]
        if not items:
            shape = self.element_shape.merge_with(stated)
            return np.empty([0, *(size or 0 for size in shape or ())], self.dtype._numpy)
        present: list[Any] = list(items)
        if len(shapes := dict.fromkeys(item.shape for item in present)) > 1:
            one, other, *_ = shapes
            raise ValueError(f"Tried to stack elements of the shapes {list(one)} and {list(other)}")
        return present[0][None] if len(present) == 1 else batches.stack(present)
