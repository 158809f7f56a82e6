"""The summaries that TensorBoard's scalar, text, histogram and image dashboards read."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tfcompat import _protos
from tfcompat._api.image import codecs, images
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._records.events_writers import summary_scope, write
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array


def _write(
    plugin: str, name: str, value: Callable[[], Any], step: Any, description: str | None
) -> Tensor:
    metadata = _protos.SummaryMetadata(
        plugin_data={"plugin_name": plugin}, summary_description=description
    )
    with summary_scope(name, f"{plugin.removesuffix('s')}_summary") as (tag, _):
        return write(tag, value, step, metadata)


def _numbers(data: Any, dtype: type) -> Array:
    tensor = convert_to_tensor(data)
    if tensor.dtype is dtypes.string:
        raise TypeError("This summary takes numbers; tf.summary.text takes strings.")
    return np.asarray(tensor).astype(dtype)


def scalar(name: str, data: Any, step: Any = None, description: str | None = None) -> Tensor:
    """Write one number, as a float32, to the default writer. Return whether it was written."""

    def value() -> Array:
        number = _numbers(data, np.float32)
        if number.ndim:
            raise ValueError(f"Expected scalar shape, saw shape: {number.shape}.")
        return number

    return _write("scalars", name, value, step, description)


def text(name: str, data: Any, step: Any = None, description: str | None = None) -> Tensor:
    """Write a string, or a table of strings, which TensorBoard shows as Markdown."""
    tensor = convert_to_tensor(data)
    if tensor.dtype is not dtypes.string:
        raise TypeError(f"`data` must be of type tf.string; got tf.{tensor.dtype.name}")
    return _write("text", name, lambda: tensor, step, description)


def _buckets(values: Array, count: int) -> Array:
    """Rows of left edge, right edge and how many values lie between."""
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

    def value() -> Array:
        return _buckets(_numbers(data, np.float64).ravel(), 30 if buckets is None else int(buckets))

    return _write("histograms", name, value, step, description)


def image(
    name: str, data: Any, step: Any = None, max_outputs: int = 3, description: str | None = None
) -> Tensor:
    """Write the first images of a batch `[k, height, width, channels]`. Floats span 0 to 1."""

    def value() -> list[bytes]:
        batch = convert_to_tensor(data)
        if batch.shape.rank != 4 or max_outputs < 0:
            raise ValueError(
                "Expected images of shape [k, height, width, channels] and max_outputs >= 0, not "
                f"{batch.shape} and {max_outputs}."
            )
        pixels = images.convert_image_dtype(batch[:max_outputs], dtypes.uint8, saturate=True)
        size = [b"%d" % batch.shape[2], b"%d" % batch.shape[1]]
        return size + [codecs.encode_png(each).numpy() for each in pixels]

    return _write("images", name, value, step, description)
