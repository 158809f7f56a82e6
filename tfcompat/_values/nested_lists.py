"""Takes nested Python sequences apart a level at a time, so that no Python loop sees an element."""

from __future__ import annotations

import functools
import math
import operator
import struct
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from tfcompat import limits
from tfcompat._values import arrays, dtypes
from tfcompat._values.shape import TensorShape
from tfcompat._values.tensor import Tensor, TensorLike
from tfcompat.backends._selection import kernels
from tfcompat.plugin import Array

_ROWS = (list, tuple)
_PLAIN = frozenset(_ROWS)
_KINDS: dict[type, str] = {bool: "b", int: "i", float: "f", complex: "c", str: "S", bytes: "S"}
_RAGGED = "Can't convert non-rectangular Python sequence to Tensor. See tf.ragged.constant."


class HoldsTensors(TypeError):
    """The sequence has tensors in it, so it must be stacked rather than converted."""


def _is_sequence(cls: type) -> bool:
    return issubclass(cls, Sequence | TensorShape) and not issubclass(cls, str | bytes)


def kind_of(cls: type) -> str:
    """b, i, f, c or S for a bool, integer, float, complex or string type; ? for any other."""
    if cls in _KINDS:
        return _KINDS[cls]
    if issubclass(cls, np.generic) and cls is not np.object_:
        dtype = dtypes.from_numpy(np.dtype(cls))
        return dtype._kind.replace("u", "i") if dtype else "?"
    return next((kind for base, kind in _KINDS.items() if issubclass(cls, base)), "?")


def pack(value: list[Any]) -> Array | list[Any]:
    """The array that `make_tensor_proto` infers for all ints or all floats; otherwise `value`."""
    packed: Array | Literal[False] = kernels().pack_numbers(value, limits._current)
    if packed is False:
        return value
    if packed.dtype.kind == "f":
        return arrays.cast(packed, dtypes.float32)
    fits = packed.min() >= -(2**31) and packed.max() < 2**31
    return packed.astype(np.int32) if fits else packed


class Leaves(NamedTuple):
    """The innermost items of nested sequences."""

    items: Sequence[Any]
    """Scalars, or arrays of one shape, in C order."""
    shape: tuple[int, ...]
    """The shape of the whole."""
    types: set[type]
    """The types of all the scalars, those inside arrays included."""
    first: type | None
    packed: Array | None = None
    """The whole as int64 or float64, if a kernel could pack it. `items` is then a view on it."""

    @property
    def kinds(self) -> set[str]:
        return set(map(kind_of, self.types))

    def numbers(self, dtype: Any = None) -> Array:
        """The items as one array of `dtype`, or of the type that NumPy infers."""
        if self.packed is not None and (dtype is None or dtype == np.float64):
            return np.asarray(self.packed, dtype).reshape(self.shape)
        # NumPy checks the range of Python numbers, but not of an array's.
        items = self.items if self.packed is None else self.packed.ravel().tolist()
        return np.array(items, dtype).reshape(self.shape)

    def integers(self, code: str) -> Array | None:
        """Python ints as an array of a `struct` type, or None if they do not all fit."""
        if self.packed is not None and code != "Q":
            array = self.packed.astype(f"i{struct.calcsize(code)}", copy=False)
            return None if np.count_nonzero(array != self.packed) else array.reshape(self.shape)
        try:  # Twice as fast as NumPy, and checks the range on the way.
            data = struct.pack(f"={len(self.items)}{code}", *self.items)
        except struct.error:
            return None
        return np.frombuffer(data, code).reshape(self.shape)

    def strings(self) -> Array:
        """The items as an object array of bytes."""
        items = self.items
        if items and isinstance(items[0], np.ndarray):
            items = np.array(items, object).ravel().tolist()
        return encode_strings(items, self.types).reshape(self.shape)


def encode_strings(items: Sequence[Any], types: set[type]) -> Array:
    """A vector of plain bytes, from items of the given types of text and bytes."""
    if types == {str}:
        items = list(map(str.encode, items))
    elif types != {bytes}:
        items = [item.encode() if isinstance(item, str) else bytes(item) for item in items]
    return np.fromiter(items, object, len(items))


def types_in(items: Sequence[Any]) -> set[type]:
    if items and operator.countOf(map(type, items), type(items[0])) == len(items):
        return {type(items[0])}
    return set(map(type, items))


def refuse_repeated_rows(value: Any) -> None:
    """Lists that share their rows can be tiny, yet stand for more than memory holds."""
    rows, times, gained = {id(value): value}, {id(value): 1}, 0
    for _ in range(limits.get().rank):
        gained += sum(8 * (times[key] - 1) * len(row) for key, row in rows.items())
        if gained > limits.get().fill_bytes:
            raise ValueError(
                f"The sequence holds the same rows many times. Repeating them would add {gained} "
                f"bytes or more, over {limits._describe('fill_bytes')}"
            )
        above, rows, times = [(row, times[key]) for key, row in rows.items()], {}, {}
        for row, count in above:
            if isinstance(row, _ROWS) and any(issubclass(cls, _ROWS) for cls in types_in(row)):
                for item in filter(lambda item: isinstance(item, _ROWS), row):
                    rows[id(item)], times[id(item)] = item, times.get(id(item), 0) + count
        if not rows:
            return


def _outer_shape(value: Any) -> list[int]:
    """The lengths met on the way to the first leaf."""
    shape: list[int] = []
    whole = value
    while type(value) in _PLAIN or _is_sequence(type(value)):
        if len(shape) == limits.get().rank:
            raise ValueError(
                "The sequence contains itself, or is nested deeper than " + limits._describe("rank")
            )
        shape.append(len(value))
        value = value[0] if shape[-1] else None
    count = math.prod(filter(None, shape))
    if shape and 8 * count > limits.get().fill_bytes:
        refuse_repeated_rows(whole)
        np.empty(count, np.int64)  # A lazy sequence, such as a range, fails now if it must.
    return shape


def _refuse_tensors(types: set[type]) -> None:
    if any(issubclass(cls, Tensor | TensorLike) for cls in types):
        raise HoldsTensors("Expected any non-tensor type, but got a tensor; use tf.stack.")


def _of_arrays(items: Sequence[Any], outer: list[int]) -> Leaves:
    parts = [np.asarray(item) for item in items]
    if len({part.shape for part in parts}) > 1:
        raise ValueError(_RAGGED)
    types: list[type] = []
    for part in parts:
        types += types_in(part.ravel().tolist()) if part.dtype == object else [part.dtype.type]
    return Leaves(parts, (*outer, *parts[0].shape), set(types), types[0] if types else None)


def take_apart(value: Any) -> Leaves:
    """Find the leaves of a scalar or of nested sequences. Raises ValueError unless rectangular."""
    if type(value) in _PLAIN:
        packed = kernels().pack_numbers(value, limits._current)
        if packed is not False:
            cls = int if packed.dtype.kind == "i" else float
            return Leaves(packed.ravel().data, packed.shape, {cls}, cls, packed)
    shape = _outer_shape(value)
    level: Sequence[Any] = [value]
    for length in shape:
        types = set(map(type, level))
        if not types <= _PLAIN:
            _refuse_tensors(types)
            if not all(_is_sequence(cls) or cls is np.ndarray for cls in types):
                raise ValueError(_RAGGED)
        if set(map(len, level)) != {length}:
            raise ValueError(_RAGGED)
        level = functools.reduce(_extend, level, [])
    types = types_in(level)
    if not types <= _KINDS.keys():
        _refuse_tensors(types)
        if any(hasattr(cls, "__array__") and not issubclass(cls, np.generic) for cls in types):
            return _of_arrays(level, shape)
        if any(map(_is_sequence, types)):
            raise ValueError(_RAGGED)
    return Leaves(level, tuple(shape), types, type(level[0]) if level else None)


def _extend(items: list[Any], more: Any) -> list[Any]:
    items.extend(more)
    return items
