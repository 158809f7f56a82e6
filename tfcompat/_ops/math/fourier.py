"""Fourier transforms."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tfcompat._graph.inference import partial_value
from tfcompat._graph.registry import op
from tfcompat._ops import batched, rules
from tfcompat._values.dtypes import DType
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array

Transform = Callable[..., Array]
_FORWARD: dict[Transform, Transform] = {np.fft.fftn: np.fft.fft, np.fft.rfftn: np.fft.rfft}


def _result_sizes(transform: Transform, lengths: Sequence[Any]) -> list[Any]:
    """Of a real signal's spectrum, the second half of the last axis is left out."""
    halved = transform is np.fft.rfftn and lengths[-1]
    return [*lengths[:-1], lengths[-1] // 2 + 1 if halved else lengths[-1]]


def _apply(transform: Transform, input: Array, lengths: Sequence[int], rank: int, to: Any) -> Array:
    if input.ndim < rank or len(lengths) != rank or min(lengths) < 0:
        raise ValueError(f"Cannot transform {rank} axes of {input.shape} to the lengths {lengths}")
    shape = [*input.shape[:-rank], *_result_sizes(transform, lengths)]
    rules.check_growth(shape, input, "Padding the signal")
    if not input.size or not all(lengths):
        return np.zeros(shape, to)
    if rank == 1 and transform in _FORWARD and to == np.complex64:
        # NumPy works in single precision, and in half the time, only if it has to scale.
        spectrum = _FORWARD[transform](input, lengths[0], norm="forward")
        parts = spectrum.view(spectrum.real.dtype) if spectrum.flags.c_contiguous else spectrum
        parts *= lengths[0]
        return spectrum.astype(to, copy=False)
    return transform(input, lengths, range(-rank, 0)).astype(to, copy=False)


def _define(suffix: str, rank: int) -> None:
    def shape_for(transform: Transform) -> Callable[..., Any]:
        def shape(input: Tensor, fft_length: Tensor) -> Any:
            known = partial_value(fft_length)
            sizes = _result_sizes(transform, [None] * rank if known is None else known.tolist())
            return input.shape.with_rank_at_least(rank)[:-rank].concatenate(sizes)

        return shape

    @op(f"FFT{suffix}", shape=rules.same, batch=batched.leading())
    def forward(input: Array) -> Array:
        return _apply(np.fft.fftn, input, input.shape[-rank:], rank, input.dtype)

    @op(f"IFFT{suffix}", shape=rules.same, batch=batched.leading())
    def inverse(input: Array) -> Array:
        return _apply(np.fft.ifftn, input, input.shape[-rank:], rank, input.dtype)

    @op(f"RFFT{suffix}", shape=shape_for(np.fft.rfftn), batch=batched.leading())
    def from_real(input: Array, fft_length: Array, *, Tcomplex: DType) -> Array:
        lengths = rules.vector(fft_length, "fft_length")
        return _apply(np.fft.rfftn, input, lengths, rank, Tcomplex._numpy)

    @op(f"IRFFT{suffix}", shape=shape_for(np.fft.irfftn), batch=batched.leading())
    def to_real(input: Array, fft_length: Array, *, Treal: DType) -> Array:
        lengths = rules.vector(fft_length, "fft_length")
        return _apply(np.fft.irfftn, input, lengths, rank, Treal._numpy)


_define("", 1)
_define("2D", 2)
_define("3D", 3)
