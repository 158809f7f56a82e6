"""Numbers as text, and back."""

from __future__ import annotations

import contextlib
import decimal
import math
import re
from collections.abc import Callable

import numpy as np

from tfcompat import limits
from tfcompat._graph.registry import op
from tfcompat._ops import batched, rules
from tfcompat._ops.strings.strings import each
from tfcompat._values.dtypes import DType
from tfcompat.plugin import Array


def _rare_float(data: bytes) -> float:
    """What C reads as a float, and Python's `float` does not."""
    if re.fullmatch(rb"(?i)\s*[+-]?nan\(\w*\)\s*", data):
        return math.nan
    if not re.match(rb"(?i)\s*[+-]?0x", data):
        raise ValueError
    try:
        return float.fromhex(data.decode())
    except OverflowError:
        return -math.inf if data.lstrip().startswith(b"-") else math.inf


def number_reader(dtype: DType) -> Callable[[bytes], float]:
    """A function that reads a number, and raises ValueError unless it fits `dtype`."""
    floating, low, high = dtype.is_floating, dtype.min, dtype.max

    def read(data: bytes) -> float:
        try:
            number = float(data) if floating else int(data)
            fits = floating or (low <= number <= high and (low or b"-" not in data))
            if fits and b"_" not in data:
                return number
        except ValueError:
            with contextlib.suppress(ValueError):
                if floating:
                    return _rare_float(data)
        raise ValueError(f"Could not convert the string {data!r} to {dtype.name}")

    return read


def read_numbers(strings: list[bytes], dtype: DType) -> Array:
    """A vector of the numbers that strings spell."""
    wide, numbers = np.float64 if dtype.is_floating else dtype._numpy, None
    if dtype.is_floating or dtype.name == "int64":
        with contextlib.suppress(ValueError, OverflowError):
            numbers = np.fromiter(map(float if dtype.is_floating else int, strings), wide)
    if numbers is None or b"_" in b"".join(strings):
        numbers = np.fromiter(map(number_reader(dtype), strings), wide)
    if dtype.name == "float32":  # A double between two floats must not be rounded a second time.
        for index in np.flatnonzero(numbers.view(np.int64) % 2**29 == 2**28).tolist():
            with contextlib.suppress(decimal.InvalidOperation):
                exact, near = decimal.Decimal(strings[index].decode()), numbers[index].item()
                side = exact.compare(decimal.Decimal.from_float(near))
                numbers[index] = math.nextafter(near, float(side) * math.inf) if side else near
    return numbers.astype(dtype._numpy, copy=False)


@op("StringToNumber", shape=rules.same, batch=batched.elementwise)
def _to_number(input: Array, *, out_type: DType) -> Array:
    return read_numbers(input.ravel().tolist(), out_type).reshape(input.shape)


def _float_writer(fill: bytes, width: bytes, rest: bytes) -> Callable[[float], bytes]:
    """C's printf, which differs from Python's `%` for what is not finite."""
    finite, other = b"%" + fill + width + rest, b"%" + fill * (fill == b"-") + width + b"s"
    plus = fill if fill in (b"+", b" ") else b""

    def write(value: float) -> bytes:
        if math.isfinite(value):
            return finite % value
        return other % ((b"-" if math.copysign(1, value) < 0 else plus) + b"%f" % abs(value))

    return write


@op("AsString", shape=rules.same, batch=batched.elementwise)
def _as_string(
    input: Array,
    *,
    T: DType,
    precision: int,
    scientific: bool,
    shortest: bool,
    width: int,
    fill: bytes,
) -> Array:
    if not T.is_floating and not T.is_complex and (scientific or shortest or precision >= 0):
        raise ValueError(f"scientific, shortest and precision do not apply to {T.name}")
    if (scientific and shortest) or fill not in (b"", b" ", b"+", b"-", b"0", b"#"):
        raise ValueError("Choose one of scientific and shortest, and a `fill` of ' +-0#'")
    if T.is_bool:
        return each((b"false", b"true").__getitem__, input)
    limits._check_gain("So wide a format", input.size * max(width, precision))
    least = b"%d" % width if width > 0 else b""
    if T.name == "string":
        return each((b"%" + fill + least + b"s").__mod__, input)
    if T.is_integer:
        signless = T.is_unsigned and fill in (b"+", b" ")
        return each((b"%" + (b"" if signless else fill) + least + b"d").__mod__, input)
    if not T.is_floating and not T.is_complex:
        raise ValueError(f"A tensor of {T.name} has no text")
    code = b"e" if scientific else b"g" if shortest else b"f"
    write = _float_writer(fill, least, b".%d" % precision + code if precision >= 0 else code)
    if T.is_complex:
        return each(lambda value: b"(%s,%s)" % (write(value.real), write(value.imag)), input)
    return each(write, input)
