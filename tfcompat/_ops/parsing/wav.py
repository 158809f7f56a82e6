"""WAV files of 16-bit samples."""

from __future__ import annotations

import struct
from typing import Any

import numpy as np

from tfcompat._graph.registry import op
from tfcompat._ops import rules
from tfcompat.plugin import Array

_FORMAT = struct.Struct("<HHIIHH")  # encoding, channels, rate, bytes a second and a frame, bits
_PCM, _EXTENSIBLE = 1, 0xFFFE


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


@op("DecodeWav", shape=_shapes)
def _decode(contents: Array, *, desired_channels: int, desired_samples: int) -> Any:
    chunks = _chunks(rules.one(contents, "contents"))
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
    frames = np.frombuffer(chunks[b"data"], "<i2", count * channels).reshape(count, channels)
    shape = [count if desired_samples == -1 else desired_samples]
    shape += [channels if desired_channels == -1 else desired_channels]
    rules.check_growth(shape, np.broadcast_to(np.float32(0), frames.shape), "Padding the sound")
    audio = np.zeros(shape, np.float32)
    audio[:count, :channels] = frames[: shape[0], : shape[1]]
    audio[:count, channels:] = frames[: shape[0], -1:]  # Further channels repeat the last.
    audio /= 1 << 15
    return audio, np.int32(rate)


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
