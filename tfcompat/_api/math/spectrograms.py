"""Signals cut into frames, their spectra, and the way back."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from tfcompat._api.array import creation, expansion, indexing, joining, shapes, sizes
from tfcompat._api.math import elementwise as ops
from tfcompat._api.math import fourier, functions, reductions, segments
from tfcompat._api.math.elementwise import cast
from tfcompat._api.math.windows import hann_window, vorbis_window
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.inference import get_static_value
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor

Window = Callable[..., Any] | None


def _positive(value: Any, name: str) -> Any:
    value = sizes.known(value)
    if isinstance(value, int) and value < 1:
        raise ValueError(f"`{name}` must be positive, not {value}.")
    return value


def _places(count: Any, length: Any, step: Any) -> Any:
    """Where each element of each frame is."""
    return creation.range(count)[:, None] * step + creation.range(length)


def frame(
    signal: Any,
    frame_length: Any,
    frame_step: Any,
    pad_end: bool = False,
    pad_value: Any = 0,
    axis: Any = -1,
    name: str | None = None,
) -> Tensor:
    """Cut an axis into frames, which may overlap. With `pad_end`, no sample is left over."""
    with name_scope_v1(name, "frame", [signal]):
        x = convert_to_tensor(signal, name="signal")
        x.shape.with_rank_at_least(1)
        length, step = sizes.known(frame_length), _positive(frame_step, "frame_step")
        total = sizes.size_at(x, axis := sizes.known(axis))
        axis %= sizes.rank_of(x)
        count = -(-total // step) if pad_end else sizes.at_least(1 + (total - length) // step)
        if x.shape and isinstance(axis, int):
            sizes.check_growth("Framing", [*x.shape[:axis], count, length, *x.shape[axis + 1 :]], x)
        if pad_end:
            x = sizes.padded(
                x, axis, sizes.at_least(length + step * (count - 1) - total), pad_value
            )
        # Frames are gathered in the longest pieces that they are all made of.
        piece = math.gcd(length, step) if isinstance(length + step, int) else 1
        if piece > 1 and isinstance(axis, int):
            whole = sizes.size_at(x, axis) // piece
            x = x[(*[slice(None)] * axis, slice(whole * piece))]
            x = sizes.respliced(x, axis, axis + 1, [whole, piece])
            x = indexing.gather(x, _places(count, length // piece, step // piece), axis=axis)
            return sizes.respliced(x, axis + 1, axis + 3, [length])
        return indexing.gather(x, _places(count, length, step), axis=axis)


def overlap_and_add(signal: Any, frame_step: Any, name: str | None = None) -> Tensor:
    """Add up frames, the last two axes, each `frame_step` samples after the one before."""
    with name_scope_v1(name, "overlap_and_add", [signal]):
        x = convert_to_tensor(signal, name="signal")
        x.shape.with_rank_at_least(2)
        if not convert_to_tensor(frame_step).dtype.is_integer:
            raise ValueError(f"`frame_step` must be an integer, not {frame_step!r}.")
        count, length, step = sizes.size_at(x, -2), sizes.size_at(x, -1), sizes.known(frame_step)
        samples = joining.transpose(sizes.respliced(x, -2, None, [count * length]))
        places = shapes.reshape(_places(count, length, step), [-1])
        total = length + step * (count - 1)
        return joining.transpose(segments.unsorted_segment_sum(samples, places, total))


def _fft_length(fft_length: Any, frame_length: Any) -> Any:
    """By default, the least power of two that holds a frame."""
    if fft_length is not None:
        return _positive(fft_length, "fft_length")
    if isinstance(frame_length, int):
        return 1 << (frame_length - 1).bit_length()
    powers = [1 << bits for bits in range(31)]
    return reductions.reduce_min(indexing.where(frame_length <= powers, powers, powers[-1]))


def _windowed(frames: Tensor, window_fn: Window, length: Any, otherwise: float = 1) -> Any:
    if window_fn is None:
        return frames if otherwise == 1 else frames * otherwise
    return frames * window_fn(convert_to_tensor(length), dtype=frames.dtype)


def stft(
    signals: Any,
    frame_length: Any,
    frame_step: Any,
    fft_length: Any = None,
    window_fn: Window = hann_window,
    pad_end: bool = False,
    name: str | None = None,
) -> Tensor:
    """Return the spectrum of each windowed frame of the last axis."""
    with name_scope_v1(name, "stft", [signals]):
        length = _positive(frame_length, "frame_length")
        frames = _windowed(frame(signals, length, frame_step, pad_end), window_fn, length)
        return fourier.rfft(frames, [_fft_length(fft_length, length)])


def inverse_stft(
    stfts: Any,
    frame_length: Any,
    frame_step: Any,
    fft_length: Any = None,
    window_fn: Window = hann_window,
    name: str | None = None,
) -> Tensor:
    """The inverse of `stft`, if `window_fn` comes from `inverse_stft_window_fn`."""
    with name_scope_v1(name, "inverse_stft", [stfts]):
        length = _positive(frame_length, "frame_length")
        frames = fourier.irfft(stfts, [_fft_length(fft_length, length)])
        frames = _windowed(sizes.fitted(frames, -1, length), window_fn, length)
        return overlap_and_add(frames, frame_step)


def inverse_stft_window_fn(
    frame_step: Any, forward_window_fn: Callable[..., Any] = hann_window, name: str | None = None
) -> Callable[..., Tensor]:
    """Return the `window_fn` with which `inverse_stft` undoes `forward_window_fn`."""

    def window_fn(frame_length: Any, dtype: Any) -> Any:
        with name_scope_v1(name, "inverse_stft_window_fn"):
            window, step = forward_window_fn(frame_length, dtype=dtype), sizes.known(frame_step)
            phases = creation.range(sizes.known(frame_length)) % step
            overlaps = segments.unsorted_segment_sum(window * window, phases, step)
            return functions.divide_no_nan(window, indexing.gather(overlaps, phases))

    return window_fn


def mdct(
    signals: Any,
    frame_length: Any,
    window_fn: Window = vorbis_window,
    pad_end: bool = False,
    norm: str | None = None,
    name: str | None = None,
) -> Any:
    """Return the modified cosine transform of frames that overlap by half."""
    with name_scope_v1(name, "mdct", [signals]):
        length = sizes.known(frame_length)
        if isinstance(length, int) and length % 4:
            raise ValueError(f"The frame length must be a multiple of 4, not {length}.")
        frames = frame(signals, length, length // 2, pad_end)
        a, b, c, d = joining.split(_windowed(frames, window_fn, length, math.sqrt(0.5)), 4, -1)
        folded = joining.concat([-c[..., ::-1] - d, a - b[..., ::-1]], -1)
        return fourier.dct(folded, 4, norm=norm)


def inverse_mdct(
    mdcts: Any, window_fn: Window = vorbis_window, norm: str | None = None, name: str | None = None
) -> Tensor:
    """The inverse of `mdct`, but for the first and the last half frame."""
    with name_scope_v1(name, "inverse_mdct", [mdcts]):
        folded = fourier.dct(mdcts, 4, norm=norm)
        half = sizes.size_at(folded, -1)
        a, b = joining.split(folded if norm else folded / cast(2 * half, folded.dtype), 2, -1)
        frames = joining.concat([b, -b[..., ::-1], -a[..., ::-1], -a], -1)
        return overlap_and_add(_windowed(frames, window_fn, 2 * half, math.sqrt(0.5)), half)


def linear_to_mel_weight_matrix(
    num_mel_bins: Any = 20,
    num_spectrogram_bins: Any = 129,
    sample_rate: Any = 8000,
    lower_edge_hertz: Any = 125.0,
    upper_edge_hertz: Any = 3800.0,
    dtype: Any = dtypes.float32,
    name: str | None = None,
) -> Tensor:
    """Return the matrix that sums a spectrum's bins into triangular bands on HTK's mel scale."""
    rate, dtype = get_static_value(sample_rate), dtypes.as_dtype(dtype)
    if not 0 <= lower_edge_hertz < upper_edge_hertz <= (math.inf if rate is None else rate / 2):
        edges = f"{lower_edge_hertz} and {upper_edge_hertz}"
        raise ValueError(f"The edges, {edges}, must rise within 0 and half the sample rate.")
    if not dtype.is_floating:
        raise ValueError(f"`dtype` must be a floating point type, not {dtype}.")

    def mels(hertz: Any) -> Any:
        return 1127 * ops.log(1 + convert_to_tensor(hertz, dtype) / 700)

    with name_scope_v1(name, "linear_to_mel_weight_matrix") as scope:
        count, nyquist = _positive(num_mel_bins, "num_mel_bins"), cast(sample_rate, dtype) / 2
        bins = mels(expansion.linspace(nyquist * 0, nyquist, num_spectrogram_bins)[1:, None])
        marks = expansion.linspace(mels(lower_edge_hertz), mels(upper_edge_hertz), count + 2)
        low, middle, high = marks[:-2], marks[1:-1], marks[2:]
        weights = ops.minimum((bins - low) / (middle - low), (high - bins) / (high - middle))
        return joining.pad(ops.maximum(weights, 0), [[1, 0], [0, 0]], name=scope)


def mfccs_from_log_mel_spectrograms(log_mel_spectrograms: Any, name: str | None = None) -> Any:
    """Return the cepstral coefficients, scaled as HTK scales them."""
    with name_scope_v1(name, "mfccs_from_log_mel_spectrograms", [log_mel_spectrograms]):
        cepstra = fourier.dct(log_mel_spectrograms)
        return cepstra * functions.rsqrt(cast(2 * sizes.size_at(cepstra, -1), cepstra.dtype))
