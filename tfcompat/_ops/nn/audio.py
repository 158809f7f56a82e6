"""The front end of TensorFlow's speech models: spectrograms and their cepstral coefficients."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfcompat import limits
from tfcompat._graph.registry import op
from tfcompat._ops import rules
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array


def _sizes(samples: int | None, window_size: int, stride: int) -> tuple[Any, int]:
    """The number of frames, and the length of their transform."""
    if window_size < 2 or stride < 1:
        raise ValueError(f"window_size must be above 1 and stride above 0: {window_size}, {stride}")
    frames = samples and max(1 + (samples - window_size) // stride, 0)
    return frames, 1 << (window_size - 1).bit_length()


def _spectrogram_shape(input: Tensor, *, window_size: int, stride: int) -> Any:
    samples, channels = input.shape.with_rank(2).as_list()
    frames, length = _sizes(samples, window_size, stride)
    return channels, frames, length // 2 + 1


@op("AudioSpectrogram", shape=_spectrogram_shape)
def _spectrogram(input: Array, *, window_size: int, stride: int, magnitude_squared: bool) -> Any:
    samples, channels = input.shape
    frames, length = _sizes(samples, window_size, stride)
    if not frames:
        return np.zeros((channels, 0, length // 2 + 1), np.float32)
    limits._check_fill("Framing audio", (channels, frames, length), input.nbytes, 8)
    hann = 0.5 - 0.5 * np.cos(2 * np.pi * np.arange(window_size) / window_size)
    framed = np.lib.stride_tricks.sliding_window_view(input.T, window_size, 1)[:, ::stride]
    magnitudes = np.abs(np.fft.rfft(framed * hann, length))
    return (np.square(magnitudes) if magnitude_squared else magnitudes).astype(np.float32)


def _mel(hertz: Any) -> Any:
    return 1127 * np.log1p(hertz / 700)


@op(
    "Mfcc",
    shape=lambda spectrogram, rate, *, dct_coefficient_count: [
        *spectrogram.shape.with_rank(3)[:2],
        dct_coefficient_count,
    ],
)
def _mfcc(
    spectrogram: Array,
    sample_rate: Array,
    *,
    upper_frequency_limit: float,
    lower_frequency_limit: float,
    filterbank_channel_count: int,
    dct_coefficient_count: int,
) -> Any:
    _, _, bins = spectrogram.shape
    low, high, bands = lower_frequency_limit, upper_frequency_limit, filterbank_channel_count
    rate = rules.one(sample_rate, "sample_rate")
    if bins < 2 or not 0 <= low < high <= rate / 2 or not 0 < dct_coefficient_count <= bands:
        raise ValueError(
            f"Mfcc initialization failed for {bins} bins from {low} to {high} Hz at a sample "
            f"rate of {rate}, {bands} channels and {dct_coefficient_count} coefficients"
        )
    limits._check_fill("Making filters", (bands, max(bins, dct_coefficient_count)), 0, 8)
    hertz = rate / 2 / (bins - 1)
    used = np.arange(int(1.5 + low / hertz), int(high / hertz) + 1)
    places = (_mel(used * hertz) - _mel(low)) / (_mel(high) - _mel(low)) * (bands + 1)
    triangles = np.maximum(1 - np.abs(places[:, None] - np.arange(1, bands + 1)), 0)
    energies = np.sqrt(spectrogram[..., used].astype(np.float64)) @ triangles
    angles = np.pi / bands * np.outer(np.arange(bands) + 0.5, np.arange(dct_coefficient_count))
    cepstrum = np.log(np.maximum(energies, 1e-12)) @ np.cos(angles) * np.sqrt(2 / bands)
    return cepstrum.astype(np.float32)
