"""Ops that read, write and list whole files."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfcompat._files import gfile, system
from tfcompat._graph.apply import apply, perform
from tfcompat._graph.operation import Operation
from tfcompat._graph.registry import op
from tfcompat._ops import rules
from tfcompat._values import text
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array


@op("ReadFile", shape=rules.scalar, stateful=True)
def _read_file(filename: Array) -> bytes:
    return system.read_bytes(rules.one(filename, "filename"))


@op("WriteFile", stateful=True)
def _write_file(filename: Array, contents: Array) -> None:
    path, data = system.as_path(rules.one(filename, "filename")), rules.one(contents, "contents")
    gfile.makedirs(system.parent(path))
    with gfile.GFile(path, "wb") as file:
        file.write(data)


@op("MatchingFiles", shape=lambda pattern: [None], stateful=True)
def _matching_files(pattern: Array) -> Array:
    names = sorted(map(system.as_raw, gfile.glob(pattern.ravel().tolist())))
    return np.fromiter(names, object, len(names))


def read_file(filename: Any, name: str | None = None) -> Tensor:
    """Return a file's bytes, as a scalar string tensor."""
    return apply("ReadFile", text.path_to_str(filename), name=name)


def write_file(filename: Any, contents: Any, name: str | None = None) -> Operation | None:
    """Write a string to a file, and create its directory if need be."""
    return perform("WriteFile", text.path_to_str(filename), contents, name=name)


def matching_files(pattern: Any, name: str | None = None) -> Tensor:
    """Return the sorted names of the files that match a pattern, or any of a list."""
    return apply("MatchingFiles", text.path_to_str(pattern), name=name)
