"""What every codec needs: its library, and room for its pixels."""

from __future__ import annotations

import functools
import importlib
from collections.abc import Sequence
from typing import Any

from tfcompat import limits


@functools.cache
def library(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        raise ImportError(
            f"JPEG, GIF and WebP images need tfcompat's extra `image`, and {name} is missing: "
            "pip install pillow simplejpeg"
        ) from None


def check_size(shape: Sequence[int], file_bytes: int, item_bytes: int) -> None:
    limits._check_fill("Decoding the image", shape, file_bytes, item_bytes)
