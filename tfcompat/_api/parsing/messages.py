"""Strings that hold protobuf messages, JSON or compressed data."""

from __future__ import annotations

import os
from typing import Any, NamedTuple

from tfcompat._api.strings.strings import on_strings
from tfcompat._files import system
from tfcompat._graph.apply import apply, apply_all
from tfcompat._values.tensor import Tensor


class DecodeProtoV2(NamedTuple):
    sizes: Tensor
    values: list[Tensor]


def _descriptors(source: Any) -> bytes:
    """A file's descriptors go into the op, so that a graph names no path."""
    given = os.fsencode(source)
    if given in (b"", b"local://") or given.startswith(b"bytes://"):
        return given
    return b"bytes://" + system.read_bytes(source)


def decode_proto(
    bytes: Any,
    message_type: str,
    field_names: Any,
    output_types: Any,
    descriptor_source: Any = "local://",
    message_format: str = "binary",
    sanitize: bool = False,
    name: str | None = None,
) -> DecodeProtoV2:
    """Return how many values each message has for each field, and the values, padded.

    `descriptor_source` is "local://" for TensorFlow's types and those that are imported, the path
    of a FileDescriptorSet, or "bytes://" and its content.
    """
    sizes, *values = apply_all(
        "DecodeProtoV2",
        bytes,
        message_type=message_type,
        field_names=field_names,
        output_types=output_types,
        descriptor_source=_descriptors(descriptor_source),
        message_format=message_format,
        sanitize=sanitize,
        name=name,
    )
    return DecodeProtoV2(sizes, values)


def encode_proto(
    sizes: Any,
    values: Any,
    field_names: Any,
    message_type: str,
    descriptor_source: Any = "local://",
    name: str | None = None,
) -> Tensor:
    """Serialize a message for each row of `sizes`: the inverse of `decode_proto`."""
    return apply(
        "EncodeProto",
        sizes,
        values,
        field_names=field_names,
        message_type=message_type,
        descriptor_source=_descriptors(descriptor_source),
        name=name,
    )


def decode_json_example(json_examples: Any, name: str | None = None) -> Tensor:
    """Turn Examples in protobuf's JSON form into serialized ones."""
    return apply("DecodeJSONExample", json_examples, name=name)


def decode_compressed(bytes: Any, compression_type: str = "", name: str | None = None) -> Any:
    """Inflate each string. `compression_type` is "ZLIB", "GZIP", or "" for none."""
    return on_strings("DecodeCompressed", bytes, compression_type=compression_type, name=name)
