"""The TensorFlow release that tfcompat follows. `importlib.metadata` has tfcompat's own version."""

__all__ = ["GRAPH_DEF_VERSION", "VERSION"]

VERSION = "2.22.0"
GRAPH_DEF_VERSION = 2474
