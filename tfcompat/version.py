"""The TensorFlow release that tfcompat follows. `importlib.metadata` has tfcompat's own version."""

from tfcompat._graph.graph import GRAPH_DEF_VERSION

__all__ = ["GRAPH_DEF_VERSION", "VERSION"]

VERSION = "2.22.0"
