"""Functions that move blocks of an image between its batch, its space and its depth."""

from __future__ import annotations

from typing import Any

from tfcompat._api.array import creation, joining, shapes
from tfcompat._graph.apply import apply
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor


def space_to_batch(input: Any, block_shape: Any, paddings: Any, name: str | None = None) -> Tensor:
    """Pad the axes after the first, and move each place within a block to the batch."""
    return apply("SpaceToBatchND", input, block_shape, paddings, name=name)


def batch_to_space_nd(input: Any, block_shape: Any, crops: Any, name: str | None = None) -> Tensor:
    """The inverse of `space_to_batch`."""
    return apply("BatchToSpaceND", input, block_shape, crops, name=name)


def batch_to_space(input: Any, block_shape: Any, crops: Any, name: str | None = None) -> Tensor:
    """The inverse of `space_to_batch`. One number stands for a square block."""
    blocks = [block_shape] * 2 if isinstance(block_shape, int) else block_shape
    return batch_to_space_nd(input, blocks, crops, name)


def required_space_to_batch_paddings(
    input_shape: Any, block_shape: Any, base_paddings: Any = None, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """Return the paddings that make sizes multiples of the blocks', and the crops to match."""
    with name_scope_v1(name, "required_space_to_batch_paddings", [input_shape, block_shape]):
        sizes, blocks = (convert_to_tensor(x, dtypes.int32) for x in (input_shape, block_shape))
        (count,) = blocks.shape.with_rank(1).merge_with(sizes.shape)
        base = creation.zeros([count, 2], dtypes.int32) if base_paddings is None else base_paddings
        base = convert_to_tensor(base, dtypes.int32)
        base.shape.assert_is_compatible_with([count, 2])
        extra = -(shapes.reshape(sizes, [count]) + base[:, 0] + base[:, 1]) % blocks
        crops = joining.stack([extra * 0, extra], 1)
        return base + crops, crops


def space_to_depth(
    input: Any, block_size: int, data_format: str = "NHWC", name: str | None = None
) -> Tensor:
    """Move each square block of pixels into the channels."""
    return apply("SpaceToDepth", input, block_size=block_size, data_format=data_format, name=name)


def depth_to_space(
    input: Any, block_size: int, data_format: str = "NHWC", name: str | None = None
) -> Tensor:
    """The inverse of `space_to_depth`."""
    return apply("DepthToSpace", input, block_size=block_size, data_format=data_format, name=name)


def extract_volume_patches(
    input: Any, ksizes: Any, strides: Any, padding: str, name: str | None = None
) -> Tensor:
    """Put each window of a batch of volumes into the channels."""
    options = {"ksizes": ksizes, "strides": strides, "padding": padding}
    return apply("ExtractVolumePatches", input, name=name, **options)
