"""tf.compat.v1.gfile: the functions of `gfile`, under TensorFlow 1's names for their arguments."""

from __future__ import annotations

import codecs
from collections.abc import Iterator
from typing import Any

from tfcompat._files import atomic, gfile
from tfcompat._files.local import FileStatistics
from tfcompat._values import text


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


class FileIO(gfile.GFile):
    def __init__(self, name: Any, mode: str, encoding: str = "utf-8") -> None:
        if codecs.lookup(encoding).name != "utf-8":
            raise NotImplementedError(f"tfcompat's text files are UTF-8, not {encoding}.")
        super().__init__(name, mode)


def read_file_to_string(filename: Any, binary_mode: bool = False) -> Any:
    with gfile.GFile(filename, "rb" if binary_mode else "r") as file:
        return file.read()


def atomic_write_string_to_file(
    filename: Any, contents: str | bytes, overwrite: bool = True
) -> None:
    atomic.write_whole(gfile._free_target(filename, overwrite), text.as_bytes(contents))


def write_string_to_file(filename: Any, file_content: str | bytes) -> None:
    with gfile.GFile(filename, "w") as file:
        file.write(file_content)
