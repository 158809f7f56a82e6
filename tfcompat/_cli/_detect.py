"""Tells what a path holds, by its content wherever that has a mark."""

from __future__ import annotations

import contextlib
import os
import re
import zlib
from collections.abc import Iterable
from typing import Any, NamedTuple

from tfcompat import _protos, errors
from tfcompat._cli._folders import INFO, datasets_in, runs_in
from tfcompat._files import gfile, system
from tfcompat._models import bundle, checkpoints, constants, mistakes, table
from tfcompat._models.checkpoint_state import STATE_FILENAME
from tfcompat._models.graph_files import read_message
from tfcompat._records import compression, framing
from tfcompat._values import dtypes

_HEAD_BYTES = 64 << 10
_MESSAGE_BYTES = 2 << 30  # Protobuf parses nothing larger.
_MESSAGES = {
    "GraphDef": "graph",
    "MetaGraphDef": "meta_graph",
    "SavedModel": "saved_model",
    "TensorProto": "tensor",
}
_SIDE_FILES = "fingerprint.pb", "keras_metadata.pb"
_NEVER_EMPTY = ".pb", ".pbtxt", ".meta", ".tflite", ".npy", ".gz"
_FIRST_FIELD = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s|#[^\n]*\n)*(\w+)\s*[:{<]")


class Found(NamedTuple):
    kind: str
    """saved_model, checkpoint, graph, meta_graph, lite, tensor, npy, records, dataset or logs."""
    path: str
    """What its reader opens: a checkpoint's prefix, a SavedModel's file, or the path as given."""
    message: Any = None
    compression: str = ""


def expand(paths: Iterable[str]) -> list[str]:
    """Resolve the wildcards that no shell did, such as a URL's."""
    found: list[str] = []
    for path in map(system.as_path, paths):
        is_pattern = re.search(r"[*?[]", path) and not gfile.exists(path)
        found += (gfile.glob(path) if is_pattern else []) or [path]
    return found


def identify(path: str) -> Found:
    """Raises, with the likely cause, if `path` holds none of our formats."""
    if gfile.isdir(path):
        return _directory(path)
    name = os.path.basename(path)
    if not gfile.exists(path):
        with contextlib.suppress(errors.NotFoundError):
            return _checkpoint(path)  # It may be a prefix.
        with contextlib.suppress(errors.NotFoundError):
            gfile.stat(path)  # It raises any other cause, such as a folder's permissions.
        raise FileNotFoundError(f"{path} does not exist.")
    if not system.is_url(path) and not os.path.isfile(path):
        raise ValueError(f"{path} is a pipe or a device. Save its content to a file first.")
    if name == INFO:
        return Found("dataset", system.parent(path) or ".")
    if name in constants.SAVED_MODEL_FILENAMES:
        return Found("saved_model", path)
    with system.translated(path), system.open_binary(path) as file:
        head = file.read(_HEAD_BYTES)
    if framing.declared_length(head) is not None:
        return Found("records", path)
    # A data file has no mark of its own, and may start with any bytes.
    if name == STATE_FILENAME or (bundle.SUFFIX.search(name) and not name.endswith(".meta")):
        return _checkpoint(path)
    if packed := _compressed_records(head):
        return Found("records", path, compression=packed)
    if not head and not name.endswith(_NEVER_EMPTY):
        return Found("records", path)
    if head[4:8] == b"TFL3":
        return Found("lite", path)
    if head.startswith(b"\x93NUMPY"):
        return Found("npy", path)
    if cause := mistakes.of_bytes(path, head):
        raise ValueError(cause)
    if table.is_table(path):
        return _checkpoint(path)
    if gfile.stat(path).length < _MESSAGE_BYTES and (found := _message(path, head)):
        return found
    if name in _SIDE_FILES:
        raise ValueError(f"{path} is only a part of a SavedModel. Name the model's directory.")
    raise ValueError(
        f"{path} is cut short, damaged, or none of these: a SavedModel, a checkpoint, a graph, a "
        "Lite model, a serialized tensor, a .npy file, TFRecords."
    )


def _checkpoint(path: str) -> Found:
    return Found("checkpoint", checkpoints.find_prefix(path))


def _directory(path: str) -> Found:
    if file := mistakes.model_file(path):
        return Found("saved_model", file)
    if any(name == STATE_FILENAME or name.endswith(".index") for name in gfile.listdir(path)):
        return _checkpoint(path)
    if cause := mistakes.of_directory(path):
        raise ValueError(cause)
    datasets = [path] if gfile.exists(gfile.join(path, INFO)) else datasets_in(path)
    if len(datasets) == 1:
        return Found("dataset", datasets[0])
    if datasets:
        raise ValueError(f"{path} holds {len(datasets)} datasets. Name one, such as {datasets[0]}.")
    if runs_in(path):
        return Found("logs", path)
    with contextlib.suppress(ValueError):
        return _checkpoint(path)  # Of the V1 format.
    raise ValueError(
        f"The directory {path} is neither a SavedModel nor a checkpoint, a dataset or event logs. "
        f"Name the files in it, as in {gfile.join(path, '*')}."
    )


def _compressed_records(head: bytes) -> str | None:
    """The compression of a file that inflates to records, or to too little to tell."""
    name = compression.recognize(head)
    if not name:
        return None
    stream = zlib.decompressobj(compression.window_bits(name))
    try:
        start = stream.decompress(head, framing.HEADER_BYTES)
    except zlib.error:
        start = b""
    if len(start) < framing.HEADER_BYTES:  # ZLIB's mark is short enough to be chance.
        return name if name == "GZIP" or stream.eof else None
    return None if framing.declared_length(start) is None else name


def _message(path: str, head: bytes) -> Found | None:
    first = _FIRST_FIELD.match(head)
    for name, kind in _MESSAGES.items():
        cls = getattr(_protos, name)
        as_text = bool(first and first[1].decode() in cls.DESCRIPTOR.fields_by_name)
        try:
            message = read_message(path, cls, as_text)
        except OSError:
            if as_text:  # Its kind is certain, and the parser's error has the line.
                raise
            continue
        if _is_plausible(kind, message):
            return Found(kind, path, message)
    return None


def _is_plausible(kind: str, message: Any) -> bool:
    """Protobuf has no mark, and one message's bytes often parse as another."""
    if kind == "tensor":
        return message.dtype in dtypes._BY_ENUM and len(message.ListFields()) > 1
    if kind == "saved_model":
        return any(_is_plausible("meta_graph", each) for each in message.meta_graphs)
    nodes = (message.graph_def if kind == "meta_graph" else message).node
    return bool(nodes) and all(
        node.name and node.op[:1].isprintable() and node.op for node in nodes
    )
