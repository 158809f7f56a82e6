"""Ops that read, write and list whole files."""

from __future__ import annotations

from typing import Any

from tfcompat._graph.apply import apply, perform
from tfcompat._graph.operation import Operation
from tfcompat._values import text
from tfcompat._values.tensor import Tensor


def read_file(filename: Any, name: str | None = None) -> Tensor:
    """Return a file's bytes, as a scalar string tensor."""
    return apply("ReadFile", text.path_to_str(filename), name=name)


def write_file(filename: Any, contents: Any, name: str | None = None) -> Operation | None:
    """Write a string to a file, and create its directory if need be."""
    return perform("WriteFile", text.path_to_str(filename), contents, name=name)


def matching_files(pattern: Any, name: str | None = None) -> Tensor:
    """Return the sorted names of the files that match a pattern, or any of a list."""
    return apply("MatchingFiles", text.path_to_str(pattern), name=name)
