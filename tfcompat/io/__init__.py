"""Reading, writing and parsing."""

from tfcompat import _namespace
from tfcompat._models.graph_files import write_graph
from tfcompat._ops.codec import parse_tensor, serialize_tensor
from tfcompat._ops.files import matching_files, read_file, write_file
from tfcompat._protos.delimited import parse_delimited, write_delimited
from tfcompat.io import gfile

__all__ = [
    "gfile",
    "matching_files",
    "parse_delimited",
    "parse_tensor",
    "read_file",
    "serialize_tensor",
    "write_delimited",
    "write_file",
    "write_graph",
]

_namespace.install(__name__)
