"""Moves elements to and on the device without changing a bit of them."""

from __future__ import annotations

from typing import Any

import jax
import jax.experimental
import jax.numpy as jnp
import numpy as np

from tfcompat.plugin import Array

# Outside this context JAX narrows 64-bit values. It holds for the calling thread alone.
enable_x64: Any = (jax if hasattr(jax, "enable_x64") else jax.experimental).enable_x64

# XLA keeps only the low bits of these, where TensorFlow keeps the whole byte.
_SUB_BYTE = ("int2", "uint2", "int4", "uint4", "float4_e2m1fn")


def holds(dtype: np.dtype[Any]) -> bool:
    """Whether the device can hold such elements exactly."""
    return not dtype.hasobject and dtype.name not in _SUB_BYTE


def put(array: Array) -> jax.Array:
    """A copy of `array` on the device."""
    with enable_x64(True), jax.ensure_compile_time_eval():  # also within a caller's jax.jit
        placed: jax.Array = jax.device_put(array if array.flags.aligned else array.copy())
        # XLA's CPU device takes over well-aligned memory, even with may_alias=False.
        if placed.unsafe_buffer_pointer() == array.ctypes.data:
            placed = placed.copy()
    return placed.block_until_ready()


def _as_words(array: jax.Array) -> jax.Array:
    """Each element's bits, along a new last axis: XLA may move floats through a wider type."""
    if array.dtype.kind == "c":
        parts = jnp.stack([array.real, array.imag], axis=-1)
    else:
        parts = array[..., None]
    if parts.dtype == bool:
        return parts.astype(np.uint8)
    return jax.lax.bitcast_convert_type(parts, np.dtype(f"u{parts.dtype.itemsize}"))


def _transposed_bytes(words: jax.Array, axes: tuple[int, ...]) -> jax.Array:
    moved = words.transpose(*axes, len(axes)).reshape(-1)
    return jax.lax.bitcast_convert_type(moved, np.uint8).reshape(-1)


_pack_words = jax.jit(_transposed_bytes, static_argnums=1)
_pack = jax.jit(lambda array, axes: _transposed_bytes(_as_words(array), axes), static_argnums=1)


def linearize_resident(array: jax.Array, axes: tuple[int, ...]) -> jax.Array:
    """The bytes of `array.transpose(axes)`. The device may still be working on them."""
    with enable_x64(True):
        packed: jax.Array = _pack(array, axes)
    return packed


def linearize_host(array: Array, axes: tuple[int, ...]) -> jax.Array:
    """The bytes of `array.transpose(axes)`, rearranged on the device."""
    # Without its axes of size 1, an array leaves room in NumPy's rank for the axis of words.
    kept = [axis for axis in range(array.ndim) if array.shape[axis] != 1]
    axes = tuple(kept.index(axis) for axis in axes if axis in kept)
    word = np.dtype(f"u{min(array.itemsize, 4)}")
    words = array.squeeze()[..., None].view(word)
    if axes == tuple(sorted(axes)):
        return put(np.ascontiguousarray(words).reshape(-1).view(np.uint8))
    with jax.ensure_compile_time_eval():
        packed: jax.Array = _pack_words(np.require(words, requirements=["C", "A"]), axes)
    return packed.block_until_ready()  # Until then XLA may be reading the caller's memory.
