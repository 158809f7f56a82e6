"""What the image functions ask of their arguments."""

from __future__ import annotations

from typing import Any

from tfcompat._api.array import shapes
from tfcompat._api.control.checks import Assert
from tfcompat._graph.apply import apply
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.scopes import control_dependencies
from tfcompat._values.specs import is_tensor
from tfcompat._values.tensor import Tensor


def images(image: Any, most: int | None = 4) -> Tensor:
    """One image, a batch, or with `most=None` batches of any rank. The rank may be unknown."""
    tensor = convert_to_tensor(image, name="image")
    rank = tensor.shape.rank
    if rank is not None and not 3 <= rank <= (most or rank):
        wanted = "either 3 or 4" if most else "at least three"
        raise ValueError(f"'image' (shape {tensor.shape}) must have {wanted} dimensions.")
    if rank is not None and 0 in tensor.shape.as_list()[-3:]:
        raise ValueError(f"inner 3 dims of 'image.shape' must be > 0: {tensor.shape}")
    return tensor


def ranked(image: Any) -> Tensor:
    """Like `images`, but one of unknown rank counts as a single image."""
    tensor = images(image)
    return tensor if tensor.shape else shapes.ensure_shape(tensor, [None] * 3)


def size(image: Tensor) -> tuple[Any, Any]:
    """The height and the width: numbers where they are known, and otherwise tensors."""
    height, width = image.shape.as_list()[-3:-1]
    if height is None or width is None:
        measured = shapes.shape(image)
        return height or measured[-3], width or measured[-2]
    return height, width


def require(condition: Any, message: str, result: Any = None) -> Any:
    """Raise ValueError unless `condition` holds. For a tensor, `result` waits for the check."""
    if not is_tensor(condition):
        if not condition:
            raise ValueError(message)
        return result
    check = Assert(condition, [message])
    if check is None or result is None:
        return result
    with control_dependencies([check]):
        return apply("Identity", result)
