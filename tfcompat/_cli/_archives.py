"""Writes .npy, .npz and .safetensors files a tensor at a time, and without pickle."""

from __future__ import annotations

import json
import math
import zipfile
from collections.abc import Callable, Sequence
from typing import IO

import numpy as np

from tfcompat import limits
from tfcompat._cli._weights import Weight
from tfcompat._values import dtypes
from tfcompat._values.dtypes import DType
from tfcompat.plugin import Array

_SAFETENSORS = {
    "bool": "BOOL",
    "bfloat16": "BF16",
    "complex64": "C64",
    "float8_e4m3fn": "F8_E4M3",
    "float8_e5m2": "F8_E5M2",
    **{f"float{bits}": f"F{bits}" for bits in (16, 32, 64)},
    **{f"int{bits}": f"I{bits}" for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": f"U{bits}" for bits in (8, 16, 32, 64)},
}
_ZIP_NAME_BYTES = 0xFFFF - len(".npy")


def stored_dtype(dtype: DType, suffix: str) -> DType:
    """`dtype` itself if the format has it, or else one that holds its every value."""
    if suffix == ".safetensors" and dtype.name in _SAFETENSORS:
        return dtype
    if dtype.is_quantized:
        return dtypes.as_dtype(dtype._numpy)
    if dtype in dtypes._ML_DTYPES:
        return dtypes.float32 if dtype.is_floating else dtypes.int8
    return dtype


def obstacle(weight: Weight, suffix: str) -> str | None:
    """Why the format cannot hold a tensor exactly, if it cannot."""
    name, dtype = weight.name, stored_dtype(weight.dtype, suffix)
    lacking = suffix == ".safetensors" and dtype.name not in _SAFETENSORS
    if lacking or not dtype.is_numpy_compatible:
        return f"{suffix} has no {dtype.name} dtype"
    encoded = name.encode(errors="replace")
    if suffix == ".npz" and ("\0" in name or len(encoded) > _ZIP_NAME_BYTES):
        return "a zip file cannot have that name"
    if encoded.decode() != name or (suffix, name) == (".safetensors", "__metadata__"):
        return f"{suffix} cannot have that name"
    if dtype is dtypes.string:
        strings = weight.read().ravel().tolist()
        if any(each.endswith(b"\0") for each in strings):
            return "NumPy drops the zero byte that ends one of its strings"
        lengths = list(map(len, strings))
        if max(lengths, default=0) * len(lengths) - sum(lengths) > limits.get().fill_bytes:
            return (
                "padding its strings to one length is over " + limits._describe("fill_bytes")[:-1]
            )
    return None


def _value(weight: Weight, suffix: str) -> Array:
    dtype = stored_dtype(weight.dtype, suffix)
    return weight.read().astype("S" if dtype is dtypes.string else dtype._numpy, copy=False)


def write_npy(file: IO[bytes], weights: Sequence[Weight], done: Callable[[Weight], object]) -> None:
    (weight,) = weights
    np.save(file, _value(weight, ".npy"), allow_pickle=False)
    done(weight)


def write_npz(file: IO[bytes], weights: Sequence[Weight], done: Callable[[Weight], object]) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        for weight in weights:
            with archive.open(f"{weight.name}.npy", "w", force_zip64=True) as member:
                write_npy(member, [weight], done)


def write_safetensors(
    file: IO[bytes], weights: Sequence[Weight], done: Callable[[Weight], object]
) -> None:
    """The header's length, a JSON header, and the tensors' bytes with no gaps.

    The widest elements come first, after a padded header, so that every tensor is aligned.
    """
    typed = [(weight, stored_dtype(weight.dtype, ".safetensors")) for weight in weights]
    typed.sort(key=lambda pair: -pair[1].size)
    header, end = {}, 0
    for weight, dtype in typed:
        start, end = end, end + math.prod(weight.shape) * dtype.size
        code = _SAFETENSORS[dtype.name]
        header[weight.name] = {"dtype": code, "shape": weight.shape, "data_offsets": [start, end]}
    encoded = json.dumps(header, separators=(",", ":")).encode()
    encoded += b" " * (-len(encoded) % 8)
    file.write(len(encoded).to_bytes(8, "little") + encoded)
    for weight, _ in typed:
        file.write(_value(weight, ".safetensors").ravel().view(np.uint8).data)
        done(weight)


WRITERS = {".npy": write_npy, ".npz": write_npz, ".safetensors": write_safetensors}
