"""The named tensors of a checkpoint or a graph, each read only when it is needed."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from tfcompat import _protos
from tfcompat._cli._detect import proto_array
from tfcompat._models.bundle import Checkpoint
from tfcompat._values import dtypes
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
