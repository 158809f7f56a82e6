"""The summaries that TensorBoard's scalar, text, histogram, image and audio dashboards read."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tfcompat import _protos
from tfcompat._api.image import codecs, colours
from tfcompat._graph import context
from tfcompat._graph.apply import apply
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._records.events_writers import computed, summary_scope, write
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array

_WAV = b"\x10\x0b"  # The audio plugin's settings: its field 2, the encoding, is 11.


def _write(
    plugin: str, name: str, value: Callable[[], Any], step: Any, description: str | None
) -> Tensor:
    metadata = _protos.SummaryMetadata(
        plugin_data={"plugin_name": plugin, "content": _WAV if plugin == "audio" else b""},
        summary_description=description,
    )
    with summary_scope(name, f"{plugin.removesuffix('s')}_summary") as (tag, _):
        return write(tag, value, step, metadata)


def _numbers(data: Any, rank: int | None = None, shape: str = "") -> Tensor:
    tensor = convert_to_tensor(data)
    if tensor.dtype is dtypes.string:
        raise TypeError("This summary takes numbers; tf.summary.text takes strings.")
    if rank is not None and tensor.shape.rank not in (None, rank):
        raise ValueError(f"Expected {shape}, saw shape: {tensor.shape}.")
    return tensor


def scalar(name: str, data: Any, step: Any = None, description: str | None = None) -> Tensor:
    """Write one number, as a float32, to the default writer. Return whether it was written."""

    def value() -> Tensor:
        return apply("Cast", _numbers(data, 0, "scalar shape"), DstT=dtypes.float32)

    return _write("scalars", name, value, step, description)


def text(name: str, data: Any, step: Any = None, description: str | None = None) -> Tensor:
    """Write a string, or a table of strings, which TensorBoard shows as Markdown."""
    tensor = convert_to_tensor(data)
    if tensor.dtype is not dtypes.string:
        raise TypeError(f"`data` must be of type tf.string; got tf.{tensor.dtype.name}")
    return _write("text", name, lambda: tensor, step, description)


def _buckets(data: Array, buckets: Array) -> Array:
    """Rows of left edge, right edge and how many values lie between."""
    values, count = data.astype(np.float64).ravel(), int(buckets)
    rows = np.zeros((max(count, 0), 3))
    if not values.size or not rows.size:
        return rows
    low, high = values.min(), values.max()
    with np.errstate(invalid="ignore"):
        edges = np.linspace(low, high, count + 1)
    rows[:, 0], rows[:, 1] = edges[:-1], edges[1:]
    if low == high:
        rows[-1, 2] = values.size
    elif np.isfinite(high - low):
        index = np.minimum((values - low) / ((high - low) / count), count - 1).astype(np.intp)
        rows[:, 2] = np.bincount(index, minlength=count)
    return rows


def histogram(
    name: str,
    data: Any,
    step: Any = None,
    buckets: int | None = None,
    description: str | None = None,
) -> Tensor:
    """Write how the values of `data` fall into `buckets` equal ranges, by default 30."""

    def value() -> Tensor:
        count = 30 if buckets is None else buckets
        return computed(_buckets, dtypes.float64, _numbers(data), count)

    return _write("histograms", name, value, step, description)


def _first(batch: Array, most: Array) -> Array:
    if most < 0:
        raise ValueError(f"`max_outputs` must be at least 0, not {most}.")
    return batch[: int(most)]


def _pictures(batch: Array, most: Array) -> Array:
    pixels = colours.convert_image_dtype(_first(batch, most), dtypes.uint8, saturate=True)
    size = [b"%d" % batch.shape[2], b"%d" % batch.shape[1]]
    return np.array(size + [codecs.encode_png(each).numpy() for each in pixels], object)


def _sounds(batch: Array, rate: Array, most: Array) -> Array:
    """Rows of a WAV file and an empty label."""
    rows = [(apply("EncodeWav", each, int(rate)).numpy(), b"") for each in _first(batch, most)]
    return np.array(rows, object).reshape(-1, 2)


def image(
    name: str, data: Any, step: Any = None, max_outputs: int = 3, description: str | None = None
) -> Tensor:
    """Write the first images of a batch `[k, height, width, channels]`. Floats span 0 to 1."""

    def value() -> Tensor:
        batch = _numbers(data, 4, "images of shape [k, height, width, channels]")
        return computed(_pictures, dtypes.string, batch, max_outputs)

    return _write("images", name, value, step, description)


def audio(
    name: str,
    data: Any,
    sample_rate: Any,
    step: Any = None,
    max_outputs: int = 3,
    encoding: str | None = None,
    description: str | None = None,
) -> Tensor:
    """Write the first clips of a batch `[k, frames, channels]`, whose samples span -1 to 1."""
    if encoding not in (None, "wav"):
        raise ValueError(f'Unknown encoding: {encoding!r}. The only one is "wav".')

    def value() -> Tensor:
        batch = _numbers(data, 3, "audio of shape [k, frames, channels]")
        batch = apply("Cast", batch, DstT=dtypes.float32)
        return computed(_sounds, dtypes.string, batch, sample_rate, max_outputs)

    return _write("audio", name, value, step, description)


def trace_on(graph: bool = True, profiler: bool = False, profiler_outdir: Any = None) -> None:
    """Note the graphs of the functions that are called from now on, for `trace_export`."""
    if profiler:
        raise NotImplementedError("tfcompat has no profiler; use one of Python's.")
    if graph and context.State.called is None:
        context.State.called = {}


def trace_off() -> None:
    """Stop noting graphs, and forget them."""
    context.State.called = None


def trace_export(name: str, step: Any = None, profiler_outdir: Any = None) -> None:
    """Write the graphs that were noted for TensorBoard's graph dashboard, and stop noting."""
    if (called := context.State.called) is None:
        raise ValueError("Must enable trace before export through tf.summary.trace_on.")
    run = _protos.RunMetadata()
    for function in list(called):
        run.function_graphs.add(pre_optimization_graph=function.graph.as_graph_def())
    plugin = {"plugin_name": "graph_run_metadata_graph", "content": b"1"}
    with summary_scope(name, "graph_run_metadata_graph_summary") as (tag, _):
        write(tag, run.SerializeToString(), step, _protos.SummaryMetadata(plugin_data=plugin))
    trace_off()
