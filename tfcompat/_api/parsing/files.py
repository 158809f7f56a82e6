"""Ops that read, write and list whole files."""

from __future__ import annotations

from typing import Any

from tfcompat._api.state.variables import VariableV1
from tfcompat._graph.apply import apply, perform
from tfcompat._graph.graph import GraphKeys
from tfcompat._graph.operation import Operation
from tfcompat._graph.scopes import name_scope_v1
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


def match_filenames_once(pattern: Any, name: str | None = None) -> VariableV1:
    """Return a local variable with the names of the files that match, when it is initialized."""
    with name_scope_v1(name, "matching_filenames", [pattern]) as scope:
        return VariableV1(
            matching_files(pattern),
            trainable=False,
            collections=[GraphKeys.LOCAL_VARIABLES],
            validate_shape=False,
            name=scope,
        )
