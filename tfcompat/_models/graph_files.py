"""Writes a graph to a file."""

from __future__ import annotations

import os
from typing import Any

from tfcompat._files import gfile, system
from tfcompat._graph.graph import Graph


def write_whole(path: str, data: bytes) -> None:
    """Write a file that appears whole or not at all."""
    partial = f"{path}.tmp{os.urandom(8).hex()}"
    try:
        with gfile.GFile(partial, "wb") as file:
            file.write(data)
        gfile.rename(partial, path, overwrite=True)
    finally:
        if gfile.exists(partial):
            gfile.remove(partial)


def write_graph(graph_or_graph_def: Any, logdir: Any, name: str, as_text: bool = True) -> str:
    """Write a graph to `logdir/name`, in protobuf's text or binary form, and return that path."""
    from google.protobuf import text_format

    message = graph_or_graph_def
    if isinstance(message, Graph):
        message = message.as_graph_def()
    if as_text:
        data = text_format.MessageToString(message).encode()
    else:
        data = message.SerializeToString(deterministic=True)
    gfile.makedirs(logdir)
    path = gfile.join(system.as_path(logdir), name)
    write_whole(path, data)
    return path
