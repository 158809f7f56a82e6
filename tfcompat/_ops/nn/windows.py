"""What convolutions and pools share: data formats, padding, and windows that slide over an array.

Kernels work with the channels last. The axes between the batch and the channels are *spatial*.
"""

from __future__ import annotations

import itertools
import operator
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from tfcompat import limits
from tfcompat._graph.batches import Call, Outputs
from tfcompat._ops import batched
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array

Item = TypeVar("Item")
Sizes = Sequence[int | None]

PADDINGS = (b"SAME", b"VALID", b"EXPLICIT")
FORMATS = (b"NHWC", b"NCHW", b"NDHWC", b"NCDHW", b"CHANNELS_LAST", b"CHANNELS_FIRST")


def is_first(data_format: bytes) -> bool:
    """Whether the channels come before the spatial axes."""
    return data_format.startswith(b"NC") or data_format == b"CHANNELS_FIRST"


def to_last(array: Array, data_format: bytes) -> Array:
    return np.moveaxis(array, 1, -1) if is_first(data_format) else array


def from_last(array: Array, data_format: bytes) -> Array:
    return np.moveaxis(array, -1, 1) if is_first(data_format) else array


def items_last(items: Sequence[Item], data_format: bytes) -> list[Item]:
    """One item for each axis, in the order that has the channels last."""
    return [items[0], *items[2:], items[1]] if is_first(data_format) else list(items)


def items_back(items: Sequence[Item], data_format: bytes) -> list[Item]:
    return [items[0], items[-1], *items[1:-1]] if is_first(data_format) else list(items)


def dims(tensor: Tensor, rank: int, data_format: bytes = b"NHWC") -> list[int | None]:
    """What is known of a tensor's sizes, with the channels last."""
    return items_last(tensor.shape.with_rank(rank).as_list(), data_format)


def spatial(name: str, values: Sequence[int], rank: int, data_format: bytes) -> list[int]:
    """The spatial entries of an attr that has one for each axis."""
    if len(values) != rank:
        raise ValueError(f"`{name}` must specify {rank} dimensions, but is {list(values)}")
    batch, *inner, channels = items_last(values, data_format)
    if batch != 1 or channels != 1 or min(inner) < 1:
        raise ValueError(
            f"`{name}` must be positive, and 1 in the batch and depth dimensions: {list(values)}"
        )
    return inner


class Window(NamedTuple):
    """A sliding window. Each list has an entry for each spatial axis."""

    sizes: Sequence[Any]
    strides: Sequence[int]
    dilations: Sequence[int]
    padding: bytes
    explicit: Sequence[tuple[int, int]] = ()

    @classmethod
    def of(
        cls,
        sizes: Sizes,
        strides: Sequence[int],
        padding: bytes,
        data_format: bytes = b"NHWC",
        dilations: Sequence[int] = (),
        explicit: Sequence[int] = (),
    ) -> Window:
        """From attrs as ops have them, with entries for the batch and the channels too."""
        rank = len(sizes) + 2
        pairs = list(zip(explicit[::2], explicit[1::2], strict=True))
        if padding == b"EXPLICIT":
            pairs = items_last(pairs, data_format) if len(pairs) == rank else []
            if not pairs or min(explicit) < 0 or any(pairs[0] + pairs[-1]):
                raise ValueError(
                    f"`explicit_paddings` must have {2 * rank} values from 0 up, and 0 in the "
                    f"batch and depth dimensions: {list(explicit)}"
                )
        elif pairs:
            raise ValueError("`explicit_paddings` must be empty if the padding is not EXPLICIT")
        if 0 in sizes:
            raise ValueError(f"The window must not be empty, but has the sizes {list(sizes)}")
        return cls(
            sizes,
            spatial("strides", strides, rank, data_format),
            spatial("dilations", dilations or [1] * rank, rank, data_format),
            padding,
            pairs[1:-1],
        )

    def along(self, axis: int, length: int) -> tuple[int, tuple[int, int]]:
        """The number of windows along an axis, and the padding at its two ends."""
        reach, stride = (self.sizes[axis] - 1) * self.dilations[axis] + 1, self.strides[axis]
        if self.padding == b"SAME":
            count = -(-length // stride)
            needed = (count - 1) * stride + reach - length
            if needed < 0:  # TensorFlow centres the windows of a volume, but not those of an image.
                return count, (-(-needed // 2) if len(self.sizes) == 3 and count else 0, 0)
            return count, (needed // 2, needed - needed // 2)
        ends = self.explicit[axis] if self.explicit else (0, 0)
        room = length + sum(ends) - reach + stride
        if room <= -stride:
            raise ValueError(
                f"Negative dimension size caused by subtracting {reach} from {length + sum(ends)}"
            )
        return max(room, 0) // stride, ends

    def counts(self, lengths: Sizes) -> list[Any]:
        """The number of windows along each axis, as far as it is known."""
        return [
            None if length is None or self.sizes[axis] is None else self.along(axis, length)[0]
            for axis, length in enumerate(lengths)
        ]

    def pads(self, lengths: Sequence[int]) -> list[tuple[int, int]]:
        """As a transposed convolution has them, which never cuts."""
        ends = (self.along(axis, length)[1] for axis, length in enumerate(lengths))
        return [(max(start, 0), end) for start, end in ends]

    def check_rank(self, array: Array) -> None:
        if array.ndim != (rank := len(self.sizes) + 2):
            raise ValueError(f"The input must be {rank}-dimensional, not {list(array.shape)}")

    def slide(self, array: Array, fill: Any = 0) -> Array:
        """A view with the axes: batch, the windows' places, the places in a window, channels."""
        self.check_rank(array)
        counts, pads = zip(*map(self.along, itertools.count(), array.shape[1:-1]), strict=True)
        array = padded(array, pads, fill)
        batch, *steps, channel = array.strides
        outer, inner = (map(operator.mul, steps, by) for by in (self.strides, self.dilations))
        return np.lib.stride_tricks.as_strided(
            array,
            (len(array), *counts, *self.sizes, array.shape[-1]),
            (batch, *outer, *inner, channel),
            writeable=False,
        )

    def taps(self, array: Array, fill: Any = 0) -> Iterator[tuple[tuple[int, ...], Array]]:
        """Each place in the window, and what all the windows have there."""
        slid = self.slide(array, fill)
        return ((place, slid[(..., *place, slice(None))]) for place in np.ndindex(*self.sizes))


def padded(array: Array, pads: Sequence[Sequence[int]], fill: Any = 0) -> Array:
    """`array` with the axes after its first padded. A negative start cuts."""
    if min((ends[0] for ends in pads), default=0) < 0:
        array = array[(slice(None), *(slice(max(-ends[0], 0), None) for ends in pads))]
        pads = [(max(start, 0), end) for start, end in pads]
    if not any(map(any, pads)):
        return array
    places = [slice(ends[0], ends[0] + n) for ends, n in zip(pads, array.shape[1:], strict=False)]
    lengths = [place.stop + ends[1] for place, ends in zip(places, pads, strict=True)]
    shape = (len(array), *lengths, *array.shape[len(pads) + 1 :])
    limits._check_fill("Padding", shape, array.nbytes, array.itemsize)
    result = np.full(shape, fill, array.dtype)
    result[(slice(None), *places)] = array
    return result


def widened(array: Array) -> Array:
    """Floats narrower than 32 bits are computed as float32."""
    return (
        array.astype(np.float32) if array.dtype.kind not in "biuO" and array.itemsize < 4 else array
    )


def merged_batch(call: Call, first: Any, *others: Any) -> Outputs:
    """The batch rule of an op that treats the first axis of its first input as a batch."""
    shared = batched.shared_by(first, others)
    if shared is None or first.ndim < 3 or not first.size:
        return None
    outputs = call.run(first.reshape(-1, *first.shape[2:]), *shared)
    return [each.reshape(*first.shape[:2], *each.shape[1:]) for each in outputs]
