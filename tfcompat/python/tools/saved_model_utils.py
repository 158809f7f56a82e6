"""Reads the messages of a SavedModel."""

from tfcompat import _namespace
from tfcompat._models.tools import get_meta_graph_def, get_saved_model_tag_sets, read_saved_model

__all__ = ["get_meta_graph_def", "get_saved_model_tag_sets", "read_saved_model"]

_namespace.install(__name__)
