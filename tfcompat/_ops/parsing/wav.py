"""WAV files of 16-bit samples."""

from __future__ import annotations

import math
import struct
from typing import Any

import numpy as np

from tfcompat._graph import batches
from tfcompat._graph.batches import Call, Outputs
from tfcompat._graph.registry import op
from tfcompat._ops import batched, rules
from tfcompat.plugin import Array

_FORMAT = struct.Struct("<HHIIHH")  # encoding, channels, rate, bytes a second and a frame, bits
_PCM, _EXTENSIBLE = 1, 0xFFFE
_TOGETHER_SAMPLES = 4 << 20


def _chunks(data: bytes) -> dict[bytes, memoryview]:
    if data[:4] != b"RIFF" or data[8:12] != b"WAVE":
        raise ValueError(
            f"Header mismatch: a WAV file starts with RIFF and WAVE, not {data[:12]!r}"
        )
    chunks, start = {}, 12
    while start + 8 <= len(data) and not (b"fmt " in chunks and b"data" in chunks):
        name, size = struct.unpack_from("<4sI", data, start)
        if size > len(data) - start - 8:
            raise ValueError(f"The file ends inside its chunk {name!r} of {size} bytes")
        if name in (b"fmt ", b"data"):
            chunks[name] = memoryview(data)[start + 8 : start + 8 + size]
        start += 8 + size + size % 2
    if b"data" not in chunks or len(chunks.get(b"fmt ", b"")) < _FORMAT.size:
        raise ValueError("The WAV file lacks its format or its data")
    return chunks


def _shapes(contents: Any, *, desired_channels: int, desired_samples: int) -> Any:
    return [None if size == -1 else size for size in (desired_samples, desired_channels)], []


def _frames(data: bytes) -> tuple[Array, int]:
    """A file's samples as they are stored, and its rate."""
    chunks = _chunks(data)
    encoding, channels, rate, _, frame_bytes, bits = _FORMAT.unpack_from(chunks[b"fmt "])
    if encoding == _EXTENSIBLE:
        encoding = int.from_bytes(chunks[b"fmt "][24:26], "little")
    if (encoding, bits) != (_PCM, 16):
        raise ValueError(f"Can only read 16-bit PCM, but this has {bits} bits of format {encoding}")
    if not channels or frame_bytes != 2 * channels or rate >> 31:
        raise ValueError(
            f"Bad WAV header: {channels} channels in {frame_bytes} bytes, at {rate} Hz"
        )
    count = len(chunks[b"data"]) // frame_bytes
    return np.frombuffer(chunks[b"data"], "<i2", count * channels).reshape(count, channels), rate


def _shape(frames: Array, samples: int, channels: int) -> tuple[int, int]:
    shape = (
        len(frames) if samples == -1 else samples,
        frames.shape[1] if channels == -1 else channels,
    )
    if shape != frames.shape:
        rules.check_growth(shape, np.broadcast_to(np.float32(0), frames.shape), "Padding the sound")
    return shape


def _scale(frames: Array, audio: Array) -> Array:
    """Fill `audio`, with silence after the end. Further channels repeat the last."""
    count, channels = map(min, frames.shape, audio.shape)
    np.multiply(frames[:count, :channels], np.float32(2**-15), audio[:count, :channels])
    audio[:count, channels:] = audio[:count, channels - 1 : channels]
    audio[count:] = 0
    return audio


@batched.checking
def _decode_alike(call: Call, contents: Any) -> Outputs:
    """Sounds of one length are stacked, so that the ops that follow take many at once."""
    files = batches.as_column(contents, call.length)
    if isinstance(files, list) or files.ndim != 1:
        return None
    sounds, rates = zip(*map(_frames, files.tolist()), strict=True)
    wanted = call.attrs["desired_samples"], call.attrs["desired_channels"]
    shape, *others = {_shape(frames, *wanted) for frames in sounds}
    if others or call.length * math.prod(shape) > _TOGETHER_SAMPLES:
        return None
    stacked = np.empty((call.length, *shape), np.float32)
    for frames, audio in zip(sounds, stacked, strict=True):
        _scale(frames, audio)
    return [stacked, np.array(rates, np.int32)]


@op("DecodeWav", shape=_shapes, batch=_decode_alike)
def _decode(contents: Array, *, desired_channels: int, desired_samples: int) -> Any:
    frames, rate = _frames(rules.one(contents, "contents"))
    audio = np.empty(_shape(frames, desired_samples, desired_channels), np.float32)
    return _scale(frames, audio), np.int32(rate)


@op("EncodeWav", shape=rules.scalar)
def _encode(audio: Array, sample_rate: Array) -> bytes:
    rate = rules.one(sample_rate, "sample_rate")
    if audio.ndim != 2 or not 0 < audio.shape[1] < 1 << 15 or audio.size > (1 << 31) - 22:
        raise ValueError(f"Expected (samples, channels) that fit a WAV file, not {audio.shape}")
    if not 0 < rate * 2 * audio.shape[1] < 1 << 32:
        raise ValueError(f"A WAV file cannot have the sample rate {rate}")
    scaled = audio.astype(np.float64) * (1 << 15)
    rounded = np.trunc(scaled + np.copysign(0.5, scaled))
    data = np.clip(rounded, -(1 << 15), (1 << 15) - 1).astype("<i2").tobytes()
    frame_bytes = 2 * audio.shape[1]
    form = _FORMAT.pack(_PCM, audio.shape[1], rate, rate * frame_bytes, frame_bytes, 16)
    head = struct.pack("<4sI8sI", b"RIFF", 36 + len(data), b"WAVEfmt ", len(form))
    return head + form + struct.pack("<4sI", b"data", len(data)) + data
