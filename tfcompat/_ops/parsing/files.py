"""Ops that read, write and list whole files."""

from __future__ import annotations

import numpy as np

from tfcompat._files import atomic, gfile, system
from tfcompat._graph.registry import op
from tfcompat._ops import rules
from tfcompat.plugin import Array


@op("ReadFile", shape=rules.scalar, stateful=True)
def _read_file(filename: Array) -> bytes:
    return system.read_bytes(rules.one(filename, "filename"))


@op("WriteFile", effects=True)
def _write_file(filename: Array, contents: Array) -> None:
    path, data = system.as_path(rules.one(filename, "filename")), rules.one(contents, "contents")
    system.make_parent(path)
    with atomic.rewriting(path) as file:
        file.write(data)


@op("MatchingFiles", shape=lambda pattern: [None], stateful=True)
def _matching_files(pattern: Array) -> Array:
    names = sorted(map(system.as_raw, gfile.glob(pattern.ravel().tolist())))
    return np.fromiter(names, object, len(names))
