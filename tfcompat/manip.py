"""TensorFlow 1's second home for some functions that move elements."""

from tfcompat import _namespace
from tfcompat._api.array.blocks import batch_to_space_nd
from tfcompat._api.array.blocks import space_to_batch as space_to_batch_nd
from tfcompat._api.array.joining import reverse, roll, tile
from tfcompat._api.array.scattering import scatter_nd
from tfcompat._api.array.shapes import reshape
from tfcompat._api.v1.arrays import gather_nd

__all__ = [
    "batch_to_space_nd",
    "gather_nd",
    "reshape",
    "reverse",
    "roll",
    "scatter_nd",
    "space_to_batch_nd",
    "tile",
]

_namespace.install(__name__)
