"""The dtypes, recorded cases and seeded arrays that the cases share."""

from __future__ import annotations

import math
import zlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pytest

import tfcompat as tf
from tfcompat.plugin import Array, ElementType, Limits
from tfcompat_conformance.recordings import load

LIMITS = Limits(fill_bytes=1 << 30, rank=32, proto_depth=100, record_bytes=2 << 30)

_HANDLES = ("resource", "variant")
_DTYPES = [tf.as_dtype(number) for number in range(1, 34)]
ELEMENTS = {dtype.name: dtype._element for dtype in _DTYPES if dtype.name not in _HANDLES}
FIXED_SIZE = [name for name in ELEMENTS if name != "string"]
WIDTHS = ["uint8", "float16", "float32", "int64", "complex128"]
"""One dtype of each size."""


def for_elements(names: Sequence[str] = tuple(ELEMENTS)) -> pytest.MarkDecorator:
    """Run a case for each of these dtypes, as its `element`."""
    return pytest.mark.parametrize("element", [ELEMENTS[name] for name in names], ids=names)


def for_cases(name: str) -> pytest.MarkDecorator:
    """Run a test for each recorded `case`, with the `element` for its dtype."""
    cases = [
        pytest.param(ELEMENTS[case["dtype"]], case, id=f"{case['dtype']}-{case['id']}")
        for case in load(name)
    ]
    return pytest.mark.parametrize(("element", "case"), cases)


def describe(array: Any) -> dict[str, Any]:
    """An array's shape and bits, as the recorded cases hold them."""
    array = np.asarray(array)
    data = [item.hex() for item in array.flat] if array.dtype.hasobject else array.tobytes().hex()
    return {"shape": list(array.shape), "data": data}


def build(element: ElementType, described: dict[str, Any]) -> Array:
    """The inverse of `describe`: a writable array."""
    data, shape = described["data"], described["shape"]
    if element.name == "string":
        return np.array([bytes.fromhex(item) for item in data], object).reshape(shape)
    return np.frombuffer(bytearray.fromhex(data), element.numpy).reshape(shape)


def random_array(element: ElementType, shape: Sequence[int]) -> Array:
    """Seeded bits, so NaNs with payloads too. The same arguments give the same array."""
    rng = np.random.default_rng(zlib.crc32(f"{element.name}{list(shape)}".encode()))
    count = math.prod(shape)
    if element.name == "string":
        items = [rng.bytes(size) for size in rng.choice([0, 1, 5, 127, 128, 300], count)]
        return np.array(items, object).reshape(shape)
    bound = 2 if element.name == "bool" else 256
    bits = rng.integers(bound, size=count * element.numpy.itemsize, dtype=np.uint8)
    return bits.view(element.numpy).reshape(shape)


def laid_out(array: Array, minor_to_major: Sequence[int]) -> bytes:
    """The definition of a layout, as index arithmetic: each element goes to its offset."""
    offsets, stride = np.zeros(array.shape, np.intp), 1
    for axis in minor_to_major:
        steps = np.arange(array.shape[axis]) * stride
        offsets += steps.reshape([-1] + [1] * (array.ndim - axis - 1))
        stride *= array.shape[axis]
    placed = np.empty(array.size, f"V{array.itemsize}")
    placed[offsets.reshape(-1)] = np.frombuffer(array.tobytes(), placed.dtype)
    return placed.tobytes()


def _misaligned(array: Array) -> Array:
    if array.dtype.hasobject:
        return array
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


VIEWS: dict[str, Callable[[Array], Array]] = {
    "column-major": np.asfortranarray,
    "reversed": lambda array: array[::-1, :, ::-1],
    "stepped": lambda array: array[1::2, ::3, 1:],
    "permuted": lambda array: array.transpose(1, 2, 0),
    "broadcast": lambda array: np.broadcast_to(array[:, :1], array.shape),
    "misaligned-read-only": _misaligned,
}
"""Ways to give an array of rank 3 odd strides."""


def assert_bytes(got: bytes, wanted: bytes, call: str) -> None:
    """Fail with the call, and the first place where the bytes differ."""
    __tracebackhide__ = True
    if got != wanted:
        pairs = enumerate(zip(got, wanted, strict=False))
        at = next((index for index, (a, b) in pairs if a != b), min(len(got), len(wanted)))
        pytest.fail(
            f"{call}: got {len(got)} bytes, wanted {len(wanted)}; from byte {at}, got "
            f"[{got[at : at + 16].hex(' ')}], wanted [{wanted[at : at + 16].hex(' ')}]"
        )


def assert_same(got: Any, wanted: Array, call: str) -> None:
    """Fail unless `got`, from the host or a device, has the dtype, shape and bits of `wanted`."""
    __tracebackhide__ = True
    got = np.asarray(got)
    if (got.dtype, got.shape) != (wanted.dtype, wanted.shape):
        pytest.fail(f"{call}: got {got.dtype}{got.shape}, wanted {wanted.dtype}{wanted.shape}")
    if not wanted.dtype.hasobject:
        assert_bytes(got.tobytes(), wanted.tobytes(), call)
    elif [(type(item), item) for item in got.flat] != [(bytes, item) for item in wanted.flat]:
        pytest.fail(f"{call}: got {got.tolist()!r:.200}, wanted {wanted.tolist()!r:.200}")
