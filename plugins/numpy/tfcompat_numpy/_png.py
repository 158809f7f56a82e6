"""Undoes PNG's filters."""

from __future__ import annotations

import numpy as np

from tfcompat.plugin import Array


def unfilter(lines: Array, pixel_bytes: int) -> Array:
    """A pixel needs those to its left and above it, so each diagonal is done at once."""
    count, height, size = lines.shape
    width, kinds = (size - 1) // pixel_bytes, lines[:, :, 0].T[:, :, None]
    # With a border of zeros above and to the left, and the images side by side in each pixel.
    framed = np.zeros((height + 1, width + 1, count, pixel_bytes), np.uint8)
    framed[1:, 1:] = (
        lines[:, :, 1:].reshape(count, height, width, pixel_bytes).transpose(1, 2, 0, 3)
    )
    flat = framed.reshape((height + 1) * (width + 1), count, pixel_bytes)
    for diagonal in range(height + width - 1 if kinds.any() and width else 0):
        first, last = max(diagonal - width + 1, 0), min(diagonal, height - 1)
        start, stop = (row * width + diagonal + width + 2 for row in (first, last))
        left, above, corner = (
            flat[start - back : stop - back + 1 : width].astype(np.int16)
            for back in (1, width + 1, width + 2)
        )
        by_left, by_above, by_corner = (
            abs(above - corner),
            abs(left - corner),
            abs(left + above - 2 * corner),
        )
        nearer = np.where(by_above <= by_corner, above, corner)
        nearest = np.where((by_left <= by_above) & (by_left <= by_corner), left, nearer)
        guesses = [0 * left, left, above, (left + above) >> 1, nearest]
        flat[start : stop + 1 : width] += np.choose(kinds[first : last + 1], guesses).astype(
            np.uint8
        )
    return framed[1:, 1:].transpose(2, 0, 1, 3).reshape(count, height, size - 1).copy()
