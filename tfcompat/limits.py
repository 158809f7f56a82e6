"""Bounds on untrusted input, for the whole process.

>>> import tfcompat as tf
>>> with tf.limits.override(fill_bytes=4 << 30):
...     tf.limits.get().fill_bytes
4294967296
"""

from __future__ import annotations

import contextlib
import math
import operator
from collections.abc import Iterator, Sequence

import numpy as np

from tfcompat.plugin import Limits

__all__ = ["Limits", "get", "override", "update"]

_NUMPY_RANK = 32 if np.__version__.startswith("1.") else 64
# NumPy has no array of a higher rank, and protobuf parses nothing deeper.
_CEILINGS = Limits(fill_bytes=2**63 - 1, rank=_NUMPY_RANK, proto_depth=100, record_bytes=2**62)

_current = Limits(fill_bytes=1 << 30, rank=_NUMPY_RANK, proto_depth=100, record_bytes=2 << 30)


def get() -> Limits:
    """Return the limits in force."""
    return _current


def update(**limits: int) -> None:
    """Change the named limits, which are the fields of `Limits`."""
    global _current
    checked = {name: operator.index(value) for name, value in limits.items()}
    for name, value in checked.items():
        if name not in Limits._fields:
            raise TypeError(f"Unknown limit {name!r}; the limits are {', '.join(Limits._fields)}.")
        ceiling = getattr(_CEILINGS, name)
        if not 0 <= value <= ceiling:
            raise ValueError(f"The limit {name} must be between 0 and {ceiling}, not {value}.")
    _current = _current._replace(**checked)


@contextlib.contextmanager
def override(**limits: int) -> Iterator[None]:
    """Change the named limits, in every thread, until the block ends."""
    before = _current
    update(**limits)
    try:
        yield
    finally:
        update(**{name: getattr(before, name) for name in limits})


def _describe(name: str) -> str:
    """The end of a message that refuses input for passing the limit `name`."""
    value = getattr(_current, name)
    if value == getattr(_CEILINGS, name):
        return f"the limit {name}={value}."
    return f"the limit {name}={value}. If the input is trusted, call tf.limits.update({name}=...)."


def _check_fill(action: str, shape: Sequence[int], given_bytes: int, item_bytes: int) -> None:
    """Refuse to make an array of `shape` from so few bytes. `action` starts the message."""
    if len(shape) > _NUMPY_RANK:
        raise ValueError(f"{action} would give the rank {len(shape)}, which no array can have.")
    sizes = list(map(int, shape))
    gained = math.prod(sizes) * item_bytes - given_bytes
    if gained > _current.fill_bytes:
        limit = _describe("fill_bytes")
        raise ValueError(f"{action} to the shape {sizes} would add {gained} bytes, over {limit}")


def _check_gain(action: str, gained: int) -> None:
    """Refuse work that may add so many bytes to its input. `action` starts the message."""
    if gained > _current.fill_bytes:
        raise ValueError(f"{action} could add {gained} bytes, over {_describe('fill_bytes')}")
