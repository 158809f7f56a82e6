"""Reads and writes files that hold one message, in protobuf's binary or text form."""

from __future__ import annotations

from typing import Any, TypeVar

from tfcompat import _protos, limits
from tfcompat._files import gfile, system
from tfcompat._files.atomic import write_whole
from tfcompat._graph.graph import Graph
from tfcompat._models import mistakes

Message = TypeVar("Message")


def encode_message(message: Any, as_text: bool) -> bytes:
    from google.protobuf import text_format

    if as_text:
        pool = message.DESCRIPTOR.file.pool
        return text_format.MessageToString(message, descriptor_pool=pool).encode()
    data: bytes = message.SerializeToString(deterministic=True)
    return data


def read_message(path: str, kind: type[Message], as_text: bool) -> Message:
    """Parse a file. Raises OSError, with the likely cause, if it holds no such message."""
    from google.protobuf import text_format
    from google.protobuf.message import DecodeError

    data, message = system.read_bytes(path), kind()
    parsed: Any = message
    cause = mistakes.of_bytes(path, data[:64])
    if cause is None and as_text:
        try:
            pool = _protos.descriptor_pool()
            text_format.Parse(data.decode("utf-8-sig"), parsed, descriptor_pool=pool)
        except (text_format.ParseError, UnicodeDecodeError) as error:
            cause = f"{path} is truncated, damaged or of another kind: {str(error)[:200]}"
        except RecursionError:
            cause = f"{path} nests deeper than {limits._describe('proto_depth')}"
    elif cause is None:
        try:
            parsed.ParseFromString(data)
        except (DecodeError, UnicodeDecodeError):
            cause = f"{path} is truncated, damaged or of another kind."
    if cause:
        raise OSError(f"Cannot parse a {kind.__name__}: {cause}")
    return message


def write_graph(graph_or_graph_def: Any, logdir: Any, name: str, as_text: bool = True) -> str:
    """Write a graph to `logdir/name`, in protobuf's text or binary form, and return that path."""
    message = graph_or_graph_def
    if isinstance(message, Graph):
        message = message.as_graph_def()
    data = encode_message(message, as_text)
    gfile.makedirs(logdir)
    path = gfile.join(system.as_path(logdir), name)
    write_whole(path, data)
    return path
