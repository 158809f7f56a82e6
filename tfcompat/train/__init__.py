"""The file formats that TensorFlow keeps under `tf.train`."""

from tfcompat import _namespace
from tfcompat._models.graph_files import write_graph

__all__ = ["write_graph"]

_namespace.install(__name__)
