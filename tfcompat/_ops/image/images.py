"""Ops that adjust the colours of images."""

from __future__ import annotations

import numpy as np

from tfcompat._graph.registry import op
from tfcompat._ops import rules
from tfcompat.plugin import Array


@op("AdjustContrastv2", shape=rules.same)
def _contrast(images: Array, factor: Array) -> Array:
    if images.ndim < 3:
        raise ValueError(f"Expected at least 3 dimensions, but the shape is {list(images.shape)}")
    pixels = max(images.shape[-3] * images.shape[-2], 1)
    mean = (images.sum((-3, -2), np.float64, keepdims=True) / pixels).astype(np.float32)
    adjusted: Array = (images - mean) * rules.one(factor, "contrast_factor") + mean
    return adjusted.astype(images.dtype, copy=False)
