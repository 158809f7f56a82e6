"""TensorFlow 1's names for `tf.io.gfile`."""

from tfcompat import _namespace
from tfcompat._files.gfile import GFile
from tfcompat._files.gfile import GFile as FastGFile
from tfcompat._files.gfile import GFile as Open
from tfcompat._files.gfile_v1 import (
    Copy,
    DeleteRecursively,
    Exists,
    Glob,
    IsDirectory,
    ListDirectory,
    MakeDirs,
    MkDir,
    Remove,
    Rename,
    Stat,
    Walk,
)

__all__ = [
    "Copy",
    "DeleteRecursively",
    "Exists",
    "FastGFile",
    "GFile",
    "Glob",
    "IsDirectory",
    "ListDirectory",
    "MakeDirs",
    "MkDir",
    "Open",
    "Remove",
    "Rename",
    "Stat",
    "Walk",
]

_namespace.install(__name__)
