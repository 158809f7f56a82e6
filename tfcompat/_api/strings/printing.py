"""tf.print and tf.strings.format: tensors as text, when they are computed."""

from __future__ import annotations

import pprint
import sys
from typing import Any

from tfcompat._api.dispatch import dispatching
from tfcompat._graph.apply import apply, perform
from tfcompat._graph.operation import Operation
from tfcompat._values import nest
from tfcompat._values.tensor import Tensor, TensorLike

_MARK = "{\u2603}"  # It is short and printable, since pprint wraps and escapes.


@dispatching
def format(
    template: str, inputs: Any, placeholder: str = "{}", summarize: int = 3, name: str | None = None
) -> Tensor:
    """Put tensors in a template, with `summarize` entries from each end of an axis."""
    inputs = inputs if isinstance(inputs, list | tuple) else [inputs]
    if template.count(placeholder) != len(inputs):
        raise ValueError(f"{template!r} needs one {placeholder} for each of {len(inputs)} tensors.")
    options = {"template": template, "placeholder": placeholder, "summarize": summarize}
    return apply("StringFormat", inputs, name=name, **options)


def _stream_name(stream: Any) -> str:
    """TensorFlow's log goes to standard error."""
    if isinstance(stream, str) and stream.startswith("file://"):
        return stream
    if stream is sys.stdout or stream is sys.stderr:
        return "stdout" if stream is sys.stdout else "stderr"
    level = {20: "info", 30: "warning", 40: "error"}.get(stream, getattr(stream, "__name__", ""))
    if level not in ("info", "warn", "warning", "error"):
        raise ValueError(
            f"Expected sys.stdout, sys.stderr, a log level or 'file://PATH': {stream!r}"
        )
    return f"log({'warning' if level == 'warn' else level})"


def print(*inputs: Any, **kwargs: Any) -> Operation | None:
    """Print tensors and other values. The keywords are output_stream, summarize, sep, end, name."""
    stream, summarize = kwargs.pop("output_stream", sys.stderr), kwargs.pop("summarize", 3)
    sep, end, name = kwargs.pop("sep", " "), kwargs.pop("end", "\n"), kwargs.pop("name", None)
    if kwargs:
        raise ValueError(f"Unrecognized keyword arguments for tf.print: {', '.join(kwargs)}.")
    tensors: list[Any] = []

    def marked(leaf: Any) -> Any:
        if hasattr(leaf, "dense_shape"):
            tensors.extend([leaf.indices, leaf.values, leaf.dense_shape])
            return f"SparseTensor(indices={_MARK}, values={_MARK}, shape={_MARK})"
        if isinstance(leaf, Tensor | TensorLike) or hasattr(leaf, "row_splits"):
            tensors.append(leaf)
            return _MARK
        return leaf

    parts = (
        x if isinstance(x, str) else pprint.pformat(nest.map_structure(marked, x)) for x in inputs
    )
    template = sep.join(parts).replace(repr(_MARK), _MARK)
    alone = template == _MARK and tensors[0].dtype == "string" and tensors[0].shape == []
    text = tensors[0] if alone else format(template, tensors, _MARK, summarize)
    return perform("PrintV2", text, output_stream=_stream_name(stream), end=end, name=name)


def Print(
    input_: Any,
    data: Any,
    message: str | None = None,
    first_n: int | None = None,
    summarize: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Return `input_`, and print `data` to standard error whenever that is computed."""
    options: dict[str, Any] = {"message": message, "first_n": first_n, "summarize": summarize}
    return apply("Print", input_, data, name=name, **options)
