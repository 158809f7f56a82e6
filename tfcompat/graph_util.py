"""Cuts and freezes GraphDefs."""

from tfcompat import _namespace
from tfcompat._graph.importer import import_graph_def
from tfcompat._models.freezing import convert_variables_to_constants, extract_sub_graph

__all__ = ["convert_variables_to_constants", "extract_sub_graph", "import_graph_def"]

_namespace.install(__name__)
