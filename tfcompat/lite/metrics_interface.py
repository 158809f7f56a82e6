"""`tflite_runtime.metrics_interface`, which is LiteRT's."""

from tfcompat import _namespace

_namespace.install(__name__, fallback=_namespace.borrow("ai_edge_litert.metrics_interface"))
