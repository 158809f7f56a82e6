"""Writes files that appear whole or not at all."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from typing import IO

from tfcompat._files import gfile, system


@contextlib.contextmanager
def replacing(path: str) -> Iterator[IO[bytes]]:
    """A file to write, which takes the name `path` once the block has ended well."""
    partial = f"{path}.tmp{os.urandom(8).hex()}"
    try:
        with system.translated(path), system.open_binary(partial, "wb") as file:
            yield file
        gfile.rename(partial, path, overwrite=True)
    finally:
        if gfile.exists(partial):
            gfile.remove(partial)


def write_whole(path: str, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)
