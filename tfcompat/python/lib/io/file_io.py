"""The functions of `tf.io.gfile`, under their internal names."""

from tfcompat import _namespace
from tfcompat._files.gfile_v1 import Copy as copy
from tfcompat._files.gfile_v1 import DeleteRecursively as delete_recursively
from tfcompat._files.gfile_v1 import Exists as file_exists
from tfcompat._files.gfile_v1 import (
    FileIO,
    atomic_write_string_to_file,
    read_file_to_string,
    write_string_to_file,
)
from tfcompat._files.gfile_v1 import Glob as get_matching_files
from tfcompat._files.gfile_v1 import IsDirectory as is_directory
from tfcompat._files.gfile_v1 import ListDirectory as list_directory
from tfcompat._files.gfile_v1 import MakeDirs as recursive_create_dir
from tfcompat._files.gfile_v1 import MkDir as create_dir
from tfcompat._files.gfile_v1 import Remove as delete_file
from tfcompat._files.gfile_v1 import Rename as rename
from tfcompat._files.gfile_v1 import Stat as stat
from tfcompat._files.gfile_v1 import Walk as walk

__all__ = [
    "FileIO",
    "atomic_write_string_to_file",
    "copy",
    "create_dir",
    "delete_file",
    "delete_recursively",
    "file_exists",
    "get_matching_files",
    "is_directory",
    "list_directory",
    "read_file_to_string",
    "recursive_create_dir",
    "rename",
    "stat",
    "walk",
    "write_string_to_file",
]

_namespace.install(__name__)
