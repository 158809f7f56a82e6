"""LiteRT, imported at first use, and the options that are passed to it."""

from __future__ import annotations

import enum
import importlib
from collections.abc import Mapping
from typing import Any

from tfcompat._values import text


def litert() -> Any:
    """LiteRT's interpreter module."""
    try:
        return importlib.import_module("ai_edge_litert.interpreter")
    except ModuleNotFoundError as error:
        raise ImportError(
            f"Lite models need LiteRT, which is tfcompat's extra `lite` ({error}): "
            "pip install ai-edge-litert"
        ) from None


class OpResolverType(enum.Enum):
    """Which kernels an interpreter uses."""

    AUTO = 0
    BUILTIN = 1
    BUILTIN_REF = 2
    BUILTIN_WITHOUT_DEFAULT_DELEGATES = 3


def load_delegate(library: Any, options: Mapping[str, Any] | None = None) -> Any:
    """Load a delegate from a shared library, for an interpreter's `experimental_delegates`."""
    return litert().load_delegate(text.path_to_str(library), options)


def from_litert(name: str) -> Any:
    """The names of `tflite_runtime.interpreter` that are LiteRT's own."""
    return getattr(litert(), name) if name in ("Delegate", "metrics") else None
