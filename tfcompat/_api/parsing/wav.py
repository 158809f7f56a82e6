"""WAV files of 16-bit samples."""

from __future__ import annotations

from typing import Any, NamedTuple

from tfcompat._graph.apply import apply, apply_all
from tfcompat._values.tensor import Tensor


class DecodeWav(NamedTuple):
    audio: Tensor
    sample_rate: Tensor


def decode_wav(
    contents: Any, desired_channels: int = -1, desired_samples: int = -1, name: str | None = None
) -> DecodeWav:
    """Return (samples, channels) from -1 to 1, cut or padded as desired, and the sample rate."""
    options = {"desired_channels": desired_channels, "desired_samples": desired_samples}
    return DecodeWav(*apply_all("DecodeWav", contents, name=name, **options))


def encode_wav(audio: Any, sample_rate: Any, name: str | None = None) -> Tensor:
    """Return the file for (samples, channels) from -1 to 1. Louder samples are clipped."""
    return apply("EncodeWav", audio, sample_rate, name=name)
