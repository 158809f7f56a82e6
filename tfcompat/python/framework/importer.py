"""Imports a GraphDef."""

from tfcompat import _namespace
from tfcompat._graph.importer import import_graph_def

__all__ = ["import_graph_def"]

_namespace.install(__name__)
