"""Reads the tensors that files hold. Those of a checkpoint or a graph wait until needed."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterator
from tokenize import TokenError
from typing import NamedTuple

import numpy as np

from tfcompat import _protos, errors
from tfcompat._cli._detect import Found
from tfcompat._files import system
from tfcompat._models.bundle import Checkpoint
from tfcompat._values import conversion, dtypes, tensor_proto
from tfcompat._values.dtypes import DType
from tfcompat.plugin import Array


class Weight(NamedTuple):
    name: str
    dtype: DType
    shape: tuple[int, ...]
    read: Callable[[], Array]

    @property
    def nbytes(self) -> int | None:
        """None for strings and handles."""
        return math.prod(self.shape) * self.dtype.size if self.dtype.size else None


def variables(checkpoint: Checkpoint) -> Iterator[Weight]:
    for name, (dtype, shape, _) in checkpoint._entries.items():
        yield Weight(name, dtype, shape, functools.partial(checkpoint.__getitem__, name))


def constants(graph_def: _protos.GraphDef) -> Iterator[Weight]:
    """Those inside a function are named FUNCTION/NODE."""
    bodies = [(f"{each.signature.name}/", each.node_def) for each in graph_def.library.function]
    for prefix, nodes in [("", graph_def.node), *bodies]:
        for node in nodes:
            if node.op != "Const":
                continue
            proto = node.attr["value"].tensor
            dtype = dtypes._BY_ENUM.get(proto.dtype)
            shape = tuple(dim.size for dim in proto.tensor_shape.dim)
            if dtype is None or min(shape, default=0) < 0:
                raise ValueError(f"The constant {node.name!r} has no valid dtype and shape.")
            read = functools.partial(proto_array, proto)
            yield Weight(prefix + node.name, dtype.base_dtype, shape, read)


def proto_array(proto: _protos.TensorProto) -> Array:
    """A TensorProto's value, with plain integers for a quantized dtype."""
    try:
        array = tensor_proto.make_ndarray(proto)
    except TypeError as error:
        raise ValueError(str(error)) from None
    return array.view(array.dtype[0]) if array.dtype.names else array


def read_tensor(found: Found) -> tuple[Array, DType]:
    """The value of a serialized tensor or of a .npy file."""
    try:
        if found.kind == "tensor":
            return proto_array(found.message), dtypes.as_dtype(found.message.dtype).base_dtype
        with system.translated(found.path), system.open_binary(found.path) as file:
            return conversion.eager_array(np.load(file, allow_pickle=False), None)
    except (ValueError, TypeError, EOFError, MemoryError, SyntaxError, TokenError) as error:
        message = f"Cannot read a tensor from {found.path}: {error}"
        raise errors.InvalidArgumentError(None, None, message) from None
