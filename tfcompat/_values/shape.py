"""TensorShape: a shape that may be only partly known."""

from __future__ import annotations

import math
import operator
import sys
from collections.abc import Callable, Iterator
from typing import Any, overload

from tfcompat import _protos

MAX_RANK = 254

Dims = tuple[int | None, ...]


def dimension_value(dimension: Any) -> int | None:
    """Return a dimension as an int, or None if it is unknown."""
    if isinstance(dimension, Dimension):
        return dimension.value
    if dimension is None:
        return None
    try:
        size: int = operator.index(dimension)
    except TypeError:
        raise TypeError(f"A dimension must be an integer or None, not {dimension!r}.") from None
    if size < 0:
        raise ValueError(f"Dimension {size} must be >= 0; write an unknown one as None.")
    return size


def _arithmetic(function: Callable[[int, int], int]) -> tuple[Callable[..., Any], ...]:
    def forward(first: Any, second: Any) -> Any:
        sizes: list[Any] = [x.value if isinstance(x, Dimension) else x for x in (first, second)]
        if not all(size is None or isinstance(size, int) for size in sizes):
            return NotImplemented if None in sizes else function(*sizes)
        size = None if None in sizes else function(*sizes)
        return size if size and size < 0 else Dimension(size)

    return forward, lambda first, second: forward(second, first)


class Dimension:
    """One entry of `TensorShape.dims`. A known one is also an int, and serves wherever those do."""

    def __new__(cls, value: Any) -> Dimension:
        size = dimension_value(value)
        return object.__new__(cls) if size is None else int.__new__(_KnownDimension, size)

    def __init__(self, value: Any) -> None:
        self._value = dimension_value(value)

    @property
    def value(self) -> int | None:
        return self._value

    def is_compatible_with(self, other: Any) -> bool:
        size = dimension_value(other)
        return self.value is None or size is None or self.value == size

    __add__, __radd__ = _arithmetic(operator.add)
    __sub__, __rsub__ = _arithmetic(operator.sub)
    __mul__, __rmul__ = _arithmetic(operator.mul)
    __floordiv__, __rfloordiv__ = _arithmetic(operator.floordiv)
    __mod__, __rmod__ = _arithmetic(operator.mod)

    def __index__(self) -> int:
        if self.value is None:
            raise TypeError("An unknown dimension is not an integer.")
        return self.value

    def __bool__(self) -> bool:
        return bool(self.value)

    def __eq__(self, other: object) -> bool:
        return self.value is not None and self.value == getattr(other, "value", other)

    def __hash__(self) -> int:
        return hash(self.value)

    def __reduce__(self) -> tuple[Any, ...]:
        return Dimension, (self.value,)

    def __repr__(self) -> str:
        return f"Dimension({self.value})"

    def __str__(self) -> str:
        return "?" if self.value is None else str(self.value)


class _KnownDimension(Dimension, int):
    pass


_v1_shapes = False


def disable_v2_tensorshape() -> None:
    """Make shapes yield `Dimension` objects and print `?`, as TensorFlow 1's do."""
    global _v1_shapes
    _v1_shapes = True


def enable_v2_tensorshape() -> None:
    """Make shapes yield ints and None. This is the default."""
    global _v1_shapes
    _v1_shapes = False


def _asked_by_user() -> bool:
    """Whether the caller's caller is outside tfcompat, whose own code always works with ints."""
    return not sys._getframe(2).f_globals.get("__name__", "").startswith("tfcompat")


def _read_dims(dims: Any) -> Dims | None:
    if dims is None:
        return None
    if isinstance(dims, TensorShape):
        return dims._dims
    if not isinstance(dims, list | tuple):
        if hasattr(dims, "unknown_rank"):  # a TensorShapeProto, from any descriptor pool
            if dims.unknown_rank:
                return None
            dims = [None if dim.size == -1 else dim.size for dim in dims.dim]
        else:
            try:
                dims = list(dims)
            except TypeError:
                dims = [dims]
    if len(dims) > MAX_RANK:
        raise ValueError(f"A shape has at most {MAX_RANK} dimensions, not {len(dims)}.")
    return tuple([d if type(d) is int and d >= 0 else dimension_value(d) for d in dims])


class TensorShape:
    """A shape. None is an unknown dimension, and `TensorShape(None)` has an unknown rank."""

    __slots__ = ("_dims",)

    def __init__(self, dims: Any) -> None:
        self._dims = _read_dims(dims)

    def _known(self, action: str) -> Dims:
        if self._dims is None:
            raise ValueError(f"Cannot {action} a shape with unknown rank.")
        return self._dims

    @property
    def rank(self) -> int | None:
        return None if self._dims is None else len(self._dims)

    @property
    def ndims(self) -> int | None:
        return self.rank

    @property
    def dims(self) -> list[Dimension] | None:
        return None if self._dims is None else [Dimension(size) for size in self._dims]

    def as_list(self) -> list[Any]:
        return list(self._known("call as_list() on"))

    def as_proto(self) -> _protos.TensorShapeProto:
        proto = _protos.TensorShapeProto()
        self._write(proto)
        return proto

    def _write(self, proto: _protos.TensorShapeProto) -> None:
        """Fill an empty message in place, which is quicker than copying one in."""
        if self._dims is None:
            proto.unknown_rank = True
        elif not self._dims:
            proto.SetInParent()
        else:
            add = proto.dim.add
            for size in self._dims:
                add().size = -1 if size is None else size

    def is_fully_defined(self) -> bool:
        return self._dims is not None and None not in self._dims

    def num_elements(self) -> int | None:
        return math.prod(self.as_list()) if self.is_fully_defined() else None

    def is_compatible_with(self, other: Any) -> bool:
        """Whether some fully known shape fits both."""
        ours, theirs = self._dims, _read_dims(other)
        if ours is None or theirs is None:
            return True
        return len(ours) == len(theirs) and all(
            a is None or b is None or a == b for a, b in zip(ours, theirs, strict=True)
        )

    def is_subtype_of(self, other: TensorShape) -> bool:
        """Whether every shape that fits this one fits `other`."""
        return self.is_compatible_with(other) and self.merge_with(other) == self

    def merge_with(self, other: Any) -> TensorShape:
        """Combine what the two shapes know. Raises ValueError if they contradict each other."""
        other = TensorShape(other)
        self.assert_is_compatible_with(other)
        if not self or not other:
            return self or other
        return TensorShape([b if a is None else a for a, b in zip(self, other, strict=True)])

    def most_specific_compatible_shape(self, other: Any) -> TensorShape:
        """Keep what the two shapes agree on."""
        other = TensorShape(other)
        if not self or self.rank != other.rank:
            return UNKNOWN
        return TensorShape([a if a == b else None for a, b in zip(self, other, strict=True)])

    def concatenate(self, other: Any) -> TensorShape:
        theirs = _read_dims(other)
        return UNKNOWN if self._dims is None or theirs is None else TensorShape(self._dims + theirs)

    def with_rank(self, rank: int | None) -> TensorShape:
        self.assert_has_rank(rank)
        return self or unknown_shape(rank)

    def with_rank_at_least(self, rank: int) -> TensorShape:
        if self and len(self) < rank:
            raise ValueError(f"Shape {self} must have rank at least {rank}")
        return self

    def with_rank_at_most(self, rank: int) -> TensorShape:
        if self and len(self) > rank:
            raise ValueError(f"Shape {self} must have rank at most {rank}")
        return self

    def assert_has_rank(self, rank: int | None) -> None:
        if rank is not None and self.rank not in (None, rank):
            raise ValueError(f"Shape {self} must have rank {rank}")

    def assert_same_rank(self, other: Any) -> None:
        self.assert_has_rank(TensorShape(other).rank)

    def assert_is_compatible_with(self, other: Any) -> None:
        if not self.is_compatible_with(other):
            raise ValueError(f"Shapes {self} and {TensorShape(other)} are incompatible")

    def assert_is_fully_defined(self) -> None:
        if not self.is_fully_defined():
            raise ValueError(f"Shape {self} is not fully defined")

    @overload
    def __getitem__(self, key: int) -> Any: ...
    @overload
    def __getitem__(self, key: slice) -> TensorShape: ...
    def __getitem__(self, key: int | slice) -> Any:
        if _v1_shapes and not isinstance(key, slice) and _asked_by_user():
            return Dimension(self[key])
        if self._dims is not None:
            return TensorShape(self._dims[key]) if isinstance(key, slice) else self._dims[key]
        if not isinstance(key, slice):
            return None
        if key.step is not None:
            raise ValueError("Cannot slice a shape of unknown rank with a step.")
        start = key.start or 0
        if key.stop is None or min(start, key.stop) < 0:
            return UNKNOWN
        return unknown_shape(key.stop - start)

    def __len__(self) -> int:
        return len(self._known("take the length of"))

    def __iter__(self) -> Iterator[Any]:
        dims = self._known("iterate over")
        return map(Dimension, dims) if _v1_shapes and _asked_by_user() else iter(dims)

    def __bool__(self) -> bool:
        return self._dims is not None

    def __add__(self, other: Any) -> TensorShape:
        return self.concatenate(other)

    def __radd__(self, other: Any) -> TensorShape:
        return TensorShape(other).concatenate(self)

    def __eq__(self, other: object) -> bool:
        try:
            return self._dims == _read_dims(other)
        except (TypeError, ValueError):
            return False

    def __hash__(self) -> int:
        return hash(self._dims)

    def __reduce__(self) -> tuple[Any, ...]:
        return TensorShape, (self._dims,)

    def __repr__(self) -> str:
        sizes = self.dims if _v1_shapes or self._dims is None else list(self._dims)
        return f"TensorShape({sizes})"

    def __str__(self) -> str:
        text = "<unknown>" if self._dims is None else str(self._dims)
        return text.replace("None", "?") if _v1_shapes else text


UNKNOWN = TensorShape(None)
SCALAR = TensorShape(())


def unknown_shape(rank: int | None = None) -> TensorShape:
    """The shape of which at most the rank is known."""
    return UNKNOWN if rank is None else TensorShape([None] * min(rank, MAX_RANK + 1))
