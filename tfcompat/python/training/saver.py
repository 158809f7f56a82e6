"""TensorFlow 1's Saver."""

from tfcompat import _namespace
from tfcompat._models.checkpoint_state import (
    checkpoint_exists,
    get_checkpoint_state,
    latest_checkpoint,
)
from tfcompat._models.meta_graphs import export_meta_graph
from tfcompat._models.saver import Saver, import_meta_graph

__all__ = [
    "Saver",
    "checkpoint_exists",
    "export_meta_graph",
    "get_checkpoint_state",
    "import_meta_graph",
    "latest_checkpoint",
]

_namespace.install(__name__)
