"""Writes a graph to a file."""

from tfcompat import _namespace
from tfcompat._models.graph_files import write_graph

__all__ = ["write_graph"]

_namespace.install(__name__)
