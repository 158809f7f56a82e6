"""The device backend: tensors live on JAX's default device, where models run on them."""

from __future__ import annotations

from collections.abc import Generator
from typing import Any

import numpy as np

from tfcompat.plugin import Array, Backend, ElementType, Node, Region, hookimpl

try:
    import jax
except ModuleNotFoundError as error:
    raise ImportError(
        f"The device backend needs JAX ({error}). Install it with `pip install jax`, or with "
        '`pip install "jax[cuda12]"` for an NVIDIA GPU.'
    ) from None

from tfcompat_device import _regions, _xla


@hookimpl
def tfcompat_backend() -> Backend:
    summary = f"JAX {jax.__version__}, on XLA's {jax.default_backend()} device"
    return Backend(contract=1, summary=summary, array_type=jax.Array)


@hookimpl(wrapper=True)
def tfcompat_parse_tensor(element: ElementType) -> Generator[None, Array, Any]:
    """Let a host backend read the wire format, which is sequential work, then move the result."""
    array = yield
    return _xla.put(array) if _xla.holds(element.numpy) else array


@hookimpl
def tfcompat_linearize(array: Any, minor_to_major: tuple[int, ...]) -> jax.Array:
    if isinstance(array, jax.Array) and _xla.holds(array.dtype):
        return _xla.linearize_resident(array, minor_to_major[::-1])
    return _xla.linearize_host(np.asarray(array), minor_to_major[::-1])


@hookimpl
def tfcompat_takes_node(node: Node) -> bool:
    return _regions.takes(node)


@hookimpl
def tfcompat_compile_region(region: Region) -> _regions.Compiled:
    return _regions.Compiled(region)
