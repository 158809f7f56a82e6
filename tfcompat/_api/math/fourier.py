"""Fourier and cosine transforms, along the last axes."""

from __future__ import annotations

import math
from typing import Any, Protocol

from tfcompat._api.array import creation, indexing, joining, shapes, sizes
from tfcompat._api.math import elementwise as ops
from tfcompat._api.math import functions
from tfcompat._api.math.elementwise import cast
from tfcompat._graph.apply import apply
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor


class Complex(Protocol):
    def __call__(self, input: Any, name: str | None = None) -> Tensor: ...


class Real(Protocol):
    def __call__(
        self, input_tensor: Any, fft_length: Any = None, name: str | None = None
    ) -> Tensor: ...


def _complex(op_type: str) -> Complex:
    def function(input: Any, name: str | None = None) -> Tensor:
        return apply(op_type, input, name=name)

    function.__name__ = function.__qualname__ = op_type.lower()
    function.__doc__ = f"Apply TensorFlow's {op_type} to complex numbers."
    return function


def _real(op_type: str, rank: int) -> Real:
    inverse = op_type.startswith("I")
    allowed = (dtypes.complex64, dtypes.complex128) if inverse else (dtypes.float32, dtypes.float64)

    def function(input_tensor: Any, fft_length: Any = None, name: str | None = None) -> Tensor:
        with name_scope_v1(name, op_type.lower(), [input_tensor, fft_length]) as scope:
            x = convert_to_tensor(input_tensor, dtype_hint=allowed[0])
            x.shape.with_rank_at_least(rank)
            if x.dtype not in allowed:
                raise ValueError(
                    f"Expected {allowed[0].name} or {allowed[1].name}, not {x.dtype.name}."
                )
            own = [sizes.size_at(x, axis) for axis in range(-rank, 0)]
            if fft_length is None:
                fft_length = [*own[:-1], sizes.at_least(2 * own[-1] - 2) if inverse else own[-1]]
            lengths = convert_to_tensor(fft_length, dtypes.int32)
            needed = [sizes.known(lengths[axis]) for axis in range(rank)]
            needed[-1] = needed[-1] // 2 + 1 if inverse else needed[-1]
            for axis in range(-rank, 0) if x.shape.num_elements() != 0 else ():
                x = sizes.padded(x, axis, sizes.at_least(needed[axis] - own[axis]))
            out = (
                {"Treal": x.dtype.real_dtype}
                if inverse
                else {"Tcomplex": f"complex{16 * x.dtype.size}"}
            )
            return apply(op_type, x, lengths, name=scope, **out)

    function.__name__ = function.__qualname__ = op_type.lower()
    function.__doc__ = f"Apply TensorFlow's {op_type}. The signal is cut or padded to `fft_length`."
    return function


fft, fft2d, fft3d = _complex("FFT"), _complex("FFT2D"), _complex("FFT3D")
ifft, ifft2d, ifft3d = _complex("IFFT"), _complex("IFFT2D"), _complex("IFFT3D")
rfft, rfft2d, rfft3d = _real("RFFT", 1), _real("RFFT2D", 2), _real("RFFT3D", 3)
irfft, irfft2d, irfft3d = _real("IRFFT", 1), _real("IRFFT2D", 2), _real("IRFFT3D", 3)


def _shifted(x: Any, axes: Any, sign: int, name: str) -> Tensor:
    with name_scope_v1(name, values=[x]) as scope:
        x = convert_to_tensor(x)
        axes = creation.range(shapes.rank(x)) if axes is None else axes % shapes.rank(x)
        return joining.roll(x, indexing.gather(shapes.shape(x), axes) // 2 * sign, axes, scope)


def fftshift(x: Any, axes: Any = None, name: str | None = None) -> Tensor:
    """Move the zero frequency to the middle of each axis."""
    return _shifted(x, axes, 1, name or "fftshift")


def ifftshift(x: Any, axes: Any = None, name: str | None = None) -> Tensor:
    """The inverse of `fftshift`."""
    return _shifted(x, axes, -1, name or "ifftshift")


def _cosines(x: Tensor, kind: int, ortho: bool) -> Any:
    """A cosine transform, as the Fourier transform of a longer signal."""
    length = sizes.size_at(x, -1)
    count, places = cast(length, x.dtype), cast(creation.range(length), x.dtype)
    if kind == 1:
        return functions.real(rfft(joining.concat([x, x[..., -2:0:-1]], -1)))
    if kind == 4:
        odd = _cosines(sizes.padded(x, -1, length), 2, False)[..., 1::2]
        return odd * functions.rsqrt(2 * count) if ortho else odd
    angles = places * (math.pi / 2) / count
    turns = functions.complex(2 * functions.cos(angles), 2 * functions.sin(angles))
    norms = ops.sqrt(count * (cast(ops.equal(places, 0), x.dtype) * 2 + 2))
    if kind == 2:
        result = functions.real(rfft(x, [2 * length])[..., :length] * functions.conj(turns))
        return result / norms if ortho else result
    scaled = cast(x * (norms / 2 if ortho else count), turns.dtype)
    return irfft(scaled * turns, [2 * length])[..., :length]


def dct(
    input: Any,
    type: int = 2,
    n: Any = None,
    axis: int = -1,
    norm: str | None = None,
    name: str | None = None,
) -> Any:
    """Return the cosine transform of type 1 to 4 of the last axis, cut or padded to `n`."""
    with name_scope_v1(name, "dct", [input]):
        x = convert_to_tensor(input)
        x.shape.with_rank_at_least(1)
        if axis != -1:
            raise NotImplementedError(f"As in TensorFlow, `axis` must be -1, not {axis}.")
        if type not in (1, 2, 3, 4) or norm not in (None, "ortho") or (type == 1 and norm):
            raise ValueError(f"There is no cosine transform of type {type} with the norm {norm!r}.")
        length = x.shape[-1] if n is None else sizes.known(n)
        if isinstance(length, int) and length < (2 if type == 1 else n is not None):
            raise ValueError(f"A cosine transform of type {type} cannot have the length {length}.")
        return _cosines(x if n is None else sizes.fitted(x, -1, length), type, bool(norm))


def idct(
    input: Any,
    type: int = 2,
    n: Any = None,
    axis: int = -1,
    norm: str | None = None,
    name: str | None = None,
) -> Any:
    """The inverse of `dct`: with `norm="ortho"` exactly, and else up to a factor."""
    return dct(input, {2: 3, 3: 2}.get(type, type), n, axis, norm, name)
