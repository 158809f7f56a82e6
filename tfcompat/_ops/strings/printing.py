"""StringFormat and PrintV2: tensors as text."""

from __future__ import annotations

import builtins
import sys

import numpy as np

from tfcompat._graph.registry import op
from tfcompat._ops import rules
from tfcompat._ops.strings.strings import decoded, encoded
from tfcompat.plugin import Array

_ESCAPES = {code: f"\\{code:03o}" for code in (*range(32), 127)} | {
    ord(char): "\\" + letter for char, letter in zip("\n\r\t\"'\\", "nrt\"'\\", strict=True)
}


def _element(array: Array) -> str:
    value = array.item()
    if isinstance(value, bytes):
        return f'"{decoded(value).translate(_ESCAPES)}"'
    if isinstance(value, float):  # Few digits if they tell the number, or else all.
        few, every = (15, 17) if array.itemsize == 8 else (6, 9)
        short = f"{value:.{few}g}"
        exact = float(short) if array.itemsize == 8 else float(np.float32(short))
        return short if exact == value else f"{value:.{every}g}"
    return str(int(value) if isinstance(value, bool) else value)


def _render(array: Array, edge: int, depth: int = 1) -> str:
    """Nested brackets, with at most `edge` entries from each end of an axis."""
    if not array.ndim:
        return _element(array)
    cut = 0 <= 2 * edge < len(array)
    rows = [*range(edge), None, *range(-edge, 0)] if cut else range(len(array))
    parts = ["..." if row is None else _render(array[row, ...], edge, depth + 1) for row in rows]
    gap = "\n" * (array.ndim - 1) + " " * depth if array.ndim > 1 else " "
    return f"[{gap.join(parts)}]"


@op("StringFormat", shape=rules.scalar)
def _format(inputs: list[Array], *, template: bytes, placeholder: bytes, summarize: int) -> bytes:
    first, *rest = template.split(placeholder)
    if len(rest) != len(inputs):
        raise ValueError(f"The template has {len(rest)} placeholders for {len(inputs)} tensors")
    texts = [encoded(_render(array, summarize)) for array in inputs]
    return first + b"".join(text + tail for text, tail in zip(texts, rest, strict=True))


@op("PrintV2", effects=True)
def _print(input: Array, *, output_stream: bytes, end: bytes) -> None:
    stream = sys.stdout if output_stream == b"stdout" else sys.stderr
    text = rules.one(input, "input") + end
    builtins.print(text.decode(errors="backslashreplace"), end="", file=stream, flush=True)
