"""An op's results as JSON, and the comparison of two such."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

_TOLERANCES = {"float16": 2e-3, "bfloat16": 1.6e-2, "float32": 1e-5, "float64": 1e-11}
_TOLERANCES |= {"complex64": _TOLERANCES["float32"], "complex128": _TOLERANCES["float64"]}


def _items(array: Any) -> list[Any]:
    flat = array.ravel()
    if flat.dtype.kind == "O":
        return [item.decode("latin-1") for item in flat]
    if flat.dtype.kind == "c":
        flat = flat.view(flat.real.dtype)
    elif flat.dtype.names:  # quantized
        flat = flat[flat.dtype.names[0]]
    items: list[Any] = (flat if flat.dtype.kind in "iuf" else flat.astype(float)).tolist()
    return items


def describe(value: Any) -> Any:
    """A tensor or an array is {"dtype": [shape, items]}, with complex numbers as two items."""
    if hasattr(value, "dense_shape"):
        return {"sparse": describe([value.indices, value.values, value.dense_shape])}
    if hasattr(value, "row_splits"):
        return {"ragged": describe([value.values, value.row_splits])}
    if hasattr(value, "SerializeToString"):
        return value.SerializeToString().hex()
    if hasattr(value, "numpy"):
        value = value.numpy()
    if isinstance(value, bytes | np.ndarray | np.generic):
        array: Any = np.asarray(value, object if isinstance(value, bytes) else None)
        name = array[array.dtype.names[0]].dtype.name if array.dtype.names else array.dtype.name
        return {name: [list(array.shape), _items(array)]}
    if isinstance(value, dict):
        return {"dict": [[key, describe(value[key])] for key in sorted(value)]}
    if isinstance(value, list | tuple):
        return [describe(item) for item in value]
    return value if value is None or isinstance(value, int | float | str) else repr(value)


def shortened(described: Any) -> Any:
    """A description with no more digits than its dtypes have."""
    if isinstance(described, list):
        return [shortened(item) for item in described]
    if not isinstance(described, dict):
        return described
    ((kind, content),) = described.items()
    if kind in ("bool", *_TOLERANCES):
        wide = kind in ("float64", "complex128")
        numbers = [x if wide else float(str(np.float32(x))) for x in content[1]]
        return {kind: [content[0], [int(x) if abs(x) < 1e9 and not x % 1 else x for x in numbers]]}
    return {kind: shortened(content)}


def outcome(function: Callable[[], Any]) -> Any:
    """What `function` returns, or {"raises": [the exception's classes, its message]}."""
    try:
        return function()
    except Exception as error:
        return {"raises": [[cls.__name__ for cls in type(error).__mro__], str(error)]}


def failed(result: Any) -> bool:
    return isinstance(result, dict) and "raises" in result


def _close(got: list[float], wanted: list[float], tolerance: float) -> bool:
    floor = tolerance * min(1, max((abs(x) for x in wanted if math.isfinite(x)), default=0))
    floor += 1e-44  # The short decimals of float32's least numbers are far from them.
    return all(
        math.isclose(x, y, rel_tol=tolerance, abs_tol=floor) or (x != x and y != y)
        for x, y in zip(got, wanted, strict=True)
    )


def agree(got: Any, wanted: Any, tolerance: float = 1) -> bool:
    """Whether two descriptions are equal, with floats to `tolerance` times their rounding."""
    if type(got) is not type(wanted) or not isinstance(wanted, list | dict):
        return bool(got == wanted)
    if isinstance(wanted, list):
        pairs = zip(got, wanted, strict=False)
        return got == wanted or (
            len(got) == len(wanted) and all(agree(*p, tolerance) for p in pairs)
        )
    ((kind, content),) = wanted.items()
    if kind not in got:
        return False
    if kind == "raises":
        return content[0][0] in got[kind][0]
    if kind in _TOLERANCES and got[kind][0] == content[0]:
        return _close(got[kind][1], content[1], tolerance * _TOLERANCES[kind])
    return agree(got[kind], content, tolerance)


def as_exact(got: list[Any], wanted: list[Any]) -> bool:
    """Whether each static shape says all that the wanted one does. None is unknown."""
    return len(got) == len(wanted) and all(
        theirs is None
        or (
            (ours is not None and len(ours) == len(theirs))
            and all(size in (None, own) for own, size in zip(ours, theirs, strict=True))
        )
        for ours, theirs in zip(got, wanted, strict=True)
    )
