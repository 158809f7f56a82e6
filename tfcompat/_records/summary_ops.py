"""TensorFlow 1's summary ops, each of which gives a serialized Summary."""

from __future__ import annotations

import functools
import sys
from typing import Any

import numpy as np

from tfcompat import _protos
from tfcompat._graph.apply import apply
from tfcompat._graph.registry import op
from tfcompat._graph.tracing import eagerly
from tfcompat._ops import rules
from tfcompat._values import codec
from tfcompat._values.dtypes import DType
from tfcompat._values.tensor_proto import Stored, make_ndarray
from tfcompat.plugin import Array


def _summary(*values: dict[str, Any]) -> bytes:
    serialized: bytes = _protos.Summary(value=values).SerializeToString()
    return serialized


def _run(op_type: str, *inputs: Any) -> Any:
    with eagerly():
        return apply(op_type, *inputs).numpy()


@op("ScalarSummary", shape=rules.scalar)
def _scalar(tags: Array, values: Array) -> bytes:
    if tags.shape != values.shape:
        raise ValueError(f"tags and values are not the same shape: {tags.shape}, {values.shape}")
    pairs = zip(tags.flat, values.astype(np.float32).flat, strict=True)
    return _summary(*({"tag": tag, "simple_value": value} for tag, value in pairs))


@functools.cache
def _limits() -> Array:
    """The upper ends of a histogram's buckets, each a tenth wider than the one nearer zero."""
    ends = [1e-12]
    while ends[-1] < 1e20:
        ends.append(ends[-1] * 1.1)
    ends[-1] = sys.float_info.max
    return np.array([*(-end for end in reversed(ends)), 0, *ends])


@op("HistogramSummary", shape=rules.scalar)
def _histogram(tag: Array, values: Array) -> bytes:
    name, numbers, ends = rules.one(tag, "tag"), values.astype(np.float64).ravel(), _limits()
    if not np.isfinite(numbers).all():
        raise ValueError(f"NaN or infinity in the summary histogram for {name!r}")
    counts = np.bincount(np.searchsorted(ends[:-1], numbers, "right"), minlength=len(ends))
    kept = (counts > 0) | np.append(counts[1:] > 0, True)  # A run of empty ones becomes one.
    histogram = {
        "min": numbers.min(initial=ends[-1]),
        "max": numbers.max(initial=ends[0]),
        "num": numbers.size,
        "sum": numbers.sum(),
        "sum_squares": np.square(numbers).sum(),
        "bucket_limit": ends[kept].tolist(),
        "bucket": counts[kept].tolist(),
    }
    return _summary({"tag": name, "histo": histogram})


def _tags(tag: Array, kind: bytes, most: int) -> list[bytes]:
    name = rules.one(tag, "tag") + b"/" + kind
    return [name] if most == 1 else [b"%s/%d" % (name, index) for index in range(most)]


def _pixels(image: Array, bad_color: Array) -> Array:
    """Scales floats so that zero is black, or grey if some are negative."""
    if image.dtype == np.uint8:
        return image
    numbers = image.astype(np.float32)
    finite = np.isfinite(numbers).all(-1)
    low, largest = numbers[finite].min(initial=0), np.abs(numbers[finite]).max(initial=0)
    scale = np.float32(127 if low < 0 else 255) / largest if largest >= 1e-6 else np.float32(0)
    pixels: Array = (numbers * scale + np.float32(128 if low < 0 else 0)).astype(np.uint8)
    pixels[~finite] = bad_color[: image.shape[-1]]
    return pixels


@op("ImageSummary", shape=rules.scalar)
def _image(tag: Array, tensor: Array, *, max_images: int, bad_color: Any) -> bytes:
    if tensor.ndim != 4 or tensor.shape[3] not in (1, 3, 4):
        raise ValueError(f"Tensor must be 4-D with last dim 1, 3, or 4, not {tensor.shape}")
    color = bad_color.to_array() if isinstance(bad_color, Stored) else make_ndarray(bad_color)
    size = dict(zip(("height", "width", "colorspace"), tensor.shape[1:], strict=True))
    tags = _tags(tag, b"image", min(max_images, len(tensor) + 1))
    encoded = (_run("EncodePng", _pixels(each, color)) for each in tensor)
    pairs = zip(tags, encoded, strict=False)
    return _summary(*({"tag": t, "image": {**size, "encoded_image_string": e}} for t, e in pairs))


@op("AudioSummaryV2", shape=rules.scalar)
def _audio(tag: Array, tensor: Array, sample_rate: Array, *, max_outputs: int) -> bytes:
    rate = float(rules.one(sample_rate, "sample_rate"))
    if tensor.ndim not in (2, 3) or not rate > 0:
        raise ValueError(f"Expected 2-D or 3-D audio and a rate > 0, not {tensor.shape} and {rate}")
    clips = tensor if tensor.ndim == 3 else tensor[..., None]
    facts = {"sample_rate": rate, "length_frames": clips.shape[1], "num_channels": clips.shape[2]}
    facts = {**facts, "content_type": "audio/wav"}
    tags = _tags(tag, b"audio", min(max_outputs, len(clips) + 1))
    pairs = zip(tags, (_run("EncodeWav", c, max(round(rate), 1)) for c in clips), strict=False)
    return _summary(*({"tag": t, "audio": {**facts, "encoded_audio_string": e}} for t, e in pairs))


@op("TensorSummaryV2", shape=rules.scalar)
def _tensor(tag: Array, tensor: Array, serialized_summary_metadata: Array, *, T: DType) -> bytes:
    value = _protos.Summary.Value(tag=rules.one(tag, "tag"))
    value.tensor.ParseFromString(codec.serialize(tensor, T))
    value.metadata.SetInParent()
    value.metadata.MergeFromString(rules.one(serialized_summary_metadata, "the metadata"))
    serialized: bytes = _protos.Summary(value=[value]).SerializeToString()
    return serialized


@op("MergeSummary", shape=rules.scalar)
def _merge(inputs: list[Array]) -> bytes:
    from google.protobuf.message import DecodeError

    merged, seen = b"".join(each for strings in inputs for each in strings.flat), set()
    try:
        values = _protos.Summary.FromString(merged).value
    except DecodeError:
        raise ValueError("Could not parse one of the summary inputs") from None
    for value in values:
        if value.tag and value.tag in seen:
            raise ValueError(f"Duplicate tag {value.tag} found in summary inputs")
        seen.add(value.tag)
    return merged
