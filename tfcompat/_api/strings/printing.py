"""tf.print and tf.strings.format: tensors as text, when they are computed."""

from __future__ import annotations

import pprint
import sys
from typing import Any

from tfcompat._graph.apply import apply, perform
from tfcompat._graph.operation import Operation
from tfcompat._values import nest
from tfcompat._values.tensor import Tensor, TensorLike

_MARK = "\0tensor\0"


def format(
    template: str, inputs: Any, placeholder: str = "{}", summarize: int = 3, name: str | None = None
) -> Tensor:
    """Put tensors in a template, with `summarize` entries from each end of an axis."""
    inputs = inputs if isinstance(inputs, list | tuple) else [inputs]
    if template.count(placeholder) != len(inputs):
        raise ValueError(f"{template!r} needs one {placeholder} for each of {len(inputs)} tensors.")
    options = {"template": template, "placeholder": placeholder, "summarize": summarize}
    return apply("StringFormat", inputs, name=name, **options)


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
