"""tf.print and tf.strings.format: tensors as text, when they are computed."""

from __future__ import annotations

import builtins
import pprint
import sys
from typing import Any

import numpy as np

from tfcompat._graph.apply import apply, perform
from tfcompat._graph.operation import Operation
from tfcompat._graph.registry import op
from tfcompat._ops import rules
from tfcompat._ops.strings import decoded, encoded
from tfcompat._values import nest
from tfcompat._values.tensor import Tensor, TensorLike
from tfcompat.plugin import Array

_MARK = "\0tensor\0"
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


def format(
    template: str, inputs: Any, placeholder: str = "{}", summarize: int = 3, name: str | None = None
) -> Tensor:
    """Put tensors in a template, with `summarize` entries from each end of an axis."""
    inputs = inputs if isinstance(inputs, list | tuple) else [inputs]
    if template.count(placeholder) != len(inputs):
        raise ValueError(f"{template!r} needs one {placeholder} for each of {len(inputs)} tensors.")
    options = {"template": template, "placeholder": placeholder, "summarize": summarize}
    return apply("StringFormat", inputs, name=name, **options)


@op("PrintV2", stateful=True)
def _print(input: Array, *, output_stream: bytes, end: bytes) -> None:
    stream = sys.stdout if output_stream == b"stdout" else sys.stderr
    text = rules.one(input, "input") + end
    builtins.print(text.decode(errors="backslashreplace"), end="", file=stream, flush=True)


def print(*inputs: Any, **kwargs: Any) -> Operation | None:
    """Print tensors and other values. The keywords are output_stream, summarize, sep, end, name."""
    stream, summarize = kwargs.pop("output_stream", sys.stderr), kwargs.pop("summarize", 3)
    sep, end, name = kwargs.pop("sep", " "), kwargs.pop("end", "\n"), kwargs.pop("name", None)
    if kwargs:
        raise ValueError(f"Unrecognized keyword arguments for tf.print: {', '.join(kwargs)}.")
    if stream is not sys.stdout and stream is not sys.stderr:
        raise NotImplementedError("tfcompat's tf.print writes to sys.stdout or sys.stderr.")
    tensors: list[Any] = [x for x in nest.flatten(inputs) if isinstance(x, Tensor | TensorLike)]
    marked = nest.map_structure(
        lambda x: _MARK if isinstance(x, Tensor | TensorLike) else x, inputs
    )
    parts = (
        x if isinstance(x, str) else pprint.pformat(x).replace(repr(_MARK), _MARK) for x in marked
    )
    template = sep.join(parts)
    alone = template == _MARK and tensors[0].dtype == "string" and tensors[0].shape == []
    text = tensors[0] if alone else format(template, tensors, _MARK, summarize)
    target = "stdout" if stream is sys.stdout else "stderr"
    return perform("PrintV2", text, output_stream=target, end=end, name=name)
