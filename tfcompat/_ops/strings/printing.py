"""Ops that show tensors as text."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np

from tfcompat import errors
from tfcompat._files import gfile
from tfcompat._graph.registry import Cell, op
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


def _write(text: bytes, stream: Any) -> None:
    print(text.decode(errors="backslashreplace"), end="", file=stream, flush=True)


@op("PrintV2", effects=True)
def _print(input: Array, *, output_stream: bytes, end: bytes, node: Any) -> None:
    text = rules.one(input, "input") + end
    if not output_stream.startswith(b"file://"):
        return _write(text, sys.stdout if output_stream == b"stdout" else sys.stderr)
    if node is not None and node._source is not None:
        raise errors.PermissionDeniedError(None, node, "A model writes no files.")
    with gfile.GFile(output_stream.removeprefix(b"file://"), "ab") as file:
        file.write(text)


def _summary(array: Array, room: int) -> str:
    """The first `room` elements, as TensorFlow 1 showed them."""
    if array.ndim < 2:
        items = [array.ravel()[at, ...] for at in range(min(room, array.size))]
        words = (_element(each).removeprefix('"').removesuffix('"') for each in items)
        return " ".join(words) + "..." * (room < array.size)
    size = max(array[:1].size, 1)
    rows = (_summary(row, room - at * size) for at, row in enumerate(array[: -(-room // size)]))
    return "".join(f"[{row}]" for row in rows) + "..." * (room < array.size)


@op("Print", shape=rules.same)
def _print_on_the_way(
    input: Array, data: list[Array], *, message: bytes, first_n: int, summarize: int, cell: Cell
) -> Array:
    cell.value = (cell.value or 0) + 1
    if first_n < 0 or cell.value <= first_n:
        shown = (f"[{_summary(each, each.size if summarize < 0 else summarize)}]" for each in data)
        _write(message + encoded("".join(shown)) + b"\n", sys.stderr)
    return input
