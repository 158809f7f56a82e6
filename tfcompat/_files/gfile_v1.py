"""tf.compat.v1.gfile: the functions of `gfile`, under TensorFlow 1's names for their arguments."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from tfcompat._files import gfile
from tfcompat._files.system import FileStatistics


def Copy(oldpath: Any, newpath: Any, overwrite: bool = False) -> None:
    gfile.copy(oldpath, newpath, overwrite)


def DeleteRecursively(dirname: Any) -> None:
    gfile.rmtree(dirname)


def Exists(filename: Any) -> bool:
    return gfile.exists(filename)


def Glob(filename: Any) -> list[str]:
    return gfile.glob(filename)


def IsDirectory(dirname: Any) -> bool:
    return gfile.isdir(dirname)


def ListDirectory(dirname: Any) -> list[str]:
    return gfile.listdir(dirname)


def MakeDirs(dirname: Any) -> None:
    gfile.makedirs(dirname)


def MkDir(dirname: Any) -> None:
    gfile.mkdir(dirname)


def Remove(filename: Any) -> None:
    gfile.remove(filename)


def Rename(oldname: Any, newname: Any, overwrite: bool = False) -> None:
    gfile.rename(oldname, newname, overwrite)


def Stat(filename: Any) -> FileStatistics:
    return gfile.stat(filename)


def Walk(top: Any, in_order: bool = True) -> Iterator[tuple[str, list[str], list[str]]]:
    return gfile.walk(top, in_order)
