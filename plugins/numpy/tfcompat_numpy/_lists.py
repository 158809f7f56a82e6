"""Packs nested lists of Python numbers, a level at a time."""

from __future__ import annotations

import functools
import math
import operator
import struct
from typing import Any, Literal

import numpy as np

from tfcompat.plugin import Array, Limits

_ROWS = frozenset([list, tuple])


def pack(values: Any, limits: Limits) -> Array | Literal[False]:
    shape: list[int] = []
    first = values
    while type(first) in _ROWS and first and len(shape) < limits.rank:
        shape.append(len(first))
        first = first[0]
    if not shape or type(first) not in (int, float) or 8 * math.prod(shape) > limits.fill_bytes:
        return False
    array = np.empty(shape, np.int64 if type(first) is int else np.float64)
    level = [values]
    for length in shape:
        if not set(map(type, level)) <= _ROWS or set(map(len, level)) != {length}:
            return False
        level = functools.reduce(operator.iadd, level, [])
    if operator.countOf(map(type, level), type(first)) != len(level):
        return False
    try:
        struct.pack_into(
            f"={len(level)}{'q' if type(first) is int else 'd'}", array.data, 0, *level
        )
    except struct.error:
        return False
    return array
