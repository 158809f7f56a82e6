"""The fields of any protobuf message as tensors, and back; and Examples from JSON.

protobuf does the work, on a stand-in type with just the wanted fields. In it they are all repeated,
so that it tells how often each came, and a message or a string is plain bytes.
"""

from __future__ import annotations

import contextlib
import functools
from typing import Any

import numpy as np
from google.protobuf import (
    descriptor_pb2,
    descriptor_pool,
    json_format,
    message_factory,
    text_format,
)
from google.protobuf.message import DecodeError

from tfcompat import _protos, errors
from tfcompat._graph.registry import op
from tfcompat._ops import batched, rules
from tfcompat._ops.strings.strings import each, vector
from tfcompat._values.dtypes import DType
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array

_Field = descriptor_pb2.FieldDescriptorProto
_STAND_IN = {
    _Field.TYPE_ENUM: _Field.TYPE_INT32,
    _Field.TYPE_MESSAGE: _Field.TYPE_BYTES,
    _Field.TYPE_STRING: _Field.TYPE_BYTES,
}
_DTYPES = {  # By a field's cpp_type. The first is the field's own.
    1: ("int32", "int64"),
    2: ("int64",),
    3: ("uint32", "uint64"),
    4: ("uint64",),
    5: ("float64",),
    6: ("float32", "float64"),
    7: ("bool",),
    8: ("int32",),
    9: ("string",),
    10: ("string",),
}


def _pools(source: bytes) -> list[Any]:
    if source in (b"", b"local://"):
        return [_protos.descriptor_pool(), descriptor_pool.Default()]
    if not source.startswith(b"bytes://"):
        message = "In a graph, descriptor_source must be local://, or bytes:// and the descriptors."
        raise errors.UnimplementedError(None, None, message)
    pool = descriptor_pool.DescriptorPool()
    try:
        for file in descriptor_pb2.FileDescriptorSet.FromString(source[8:]).file:
            pool.Add(file)
    except (DecodeError, TypeError) as error:
        raise ValueError(f"descriptor_source is not a valid FileDescriptorSet: {error}") from None
    return [pool]


@functools.lru_cache(maxsize=64)
def _schema(source: bytes, name: bytes, wanted: tuple[bytes, ...]) -> tuple[Any, list[Any], Any]:
    """The message's class, the descriptors of the wanted fields, and the stand-in's class."""
    found = []
    for pool in _pools(source):
        with contextlib.suppress(KeyError):
            found.append(pool.FindMessageTypeByName(name.decode()))
    if not found:
        raise ValueError(f"No descriptor found for message type {name.decode()}")
    known = {each.full_name: each for each in found[0].file.pool.FindAllExtensions(found[0])}
    known |= found[0].fields_by_name
    if unknown := [field for field in map(bytes.decode, wanted) if field not in known]:
        raise ValueError(f"Unknown fields {unknown} in the message type {name.decode()}")
    fields = [known[field.decode()] for field in wanted]
    if any(field.type == _Field.TYPE_GROUP for field in fields):
        raise errors.UnimplementedError(None, None, "tfcompat reads and writes no group fields.")
    file = descriptor_pb2.FileDescriptorProto(name="stand_in.proto")
    message = file.message_type.add(name="StandIn")
    for field in dict.fromkeys(fields):
        kind, number = _STAND_IN.get(field.type, field.type), field.number
        added = message.field.add(
            name=f"f{number}", number=number, type=kind, label="LABEL_REPEATED"
        )
        added.options.packed = (
            _is_repeated(field) and kind != _Field.TYPE_BYTES and _is_packed(field)
        )
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    stand_in = message_factory.GetMessageClass(pool.FindMessageTypeByName("StandIn"))
    return message_factory.GetMessageClass(found[0]), fields, stand_in


def _is_repeated(field: Any) -> bool:
    return isinstance(field.default_value, list)


def _is_packed(field: Any) -> bool:
    return bool(getattr(field, "is_packed", field.GetOptions().packed))  # protobuf 4 has none.


def _own_dtypes(fields: list[Any], dtypes: list[DType]) -> list[Any]:
    if len(fields) != len(dtypes):
        raise ValueError(f"{len(fields)} fields need as many dtypes, not {len(dtypes)}")
    for field, dtype in zip(fields, dtypes, strict=True):
        if dtype.name not in _DTYPES[field.cpp_type]:
            raise ValueError(f"The field {field.full_name} does not fit {dtype.name}")
    return [_DTYPES[field.cpp_type][0].replace("string", "object") for field in fields]


def _decoded_shapes(input: Tensor, *, output_types: list[DType]) -> Any:
    count = len(output_types)
    return input.shape.concatenate([count]), [input.shape.concatenate([None])] * count


@op("DecodeProtoV2", shape=_decoded_shapes)
def _decode(
    input: Array,
    *,
    message_type: bytes,
    field_names: list[bytes],
    output_types: list[DType],
    descriptor_source: bytes,
    message_format: bytes,
    sanitize: bool,
) -> tuple[Array, list[Array]]:
    if message_format not in (b"binary", b"text"):
        raise ValueError("The format must be one of binary or text")
    whole, fields, stand_in = _schema(descriptor_source, message_type, tuple(field_names))
    own_dtypes, strings = _own_dtypes(fields, output_types), input.ravel().tolist()
    try:
        if message_format == b"text":
            strings = [text_format.Parse(x, whole()).SerializePartialToString() for x in strings]
        elif sanitize:
            strings = [whole.FromString(x).SerializePartialToString() for x in strings]
        messages = list(map(stand_in.FromString, strings))
    except (DecodeError, text_format.ParseError) as error:
        raise errors.DataLossError(None, None, f"Unable to parse the message: {error}") from None
    sizes, tensors = np.zeros((len(strings), len(fields)), np.int32), []
    for at, (field, own, dtype) in enumerate(zip(fields, own_dtypes, output_types, strict=True)):
        kept = slice(None if _is_repeated(field) else -1, None)
        lists = [getattr(message, f"f{field.number}")[kept] for message in messages]
        sizes[:, at] = list(map(len, lists))
        width, default = sizes[:, at].max(initial=1), field.default_value
        default = default.encode() if isinstance(default, str) else default
        rules.check_growth([len(lists), width], np.zeros(0), "Padding the field")
        values = np.empty((len(lists), width), own)
        values[...] = default or (b"" if own == "object" else 0)
        values[np.arange(width) < sizes[:, at, None]] = np.array(
            [x for row in lists for x in row], own
        )
        tensors.append(values.astype(dtype._numpy).reshape(*input.shape, width))
    return sizes.reshape(*input.shape, len(fields)), tensors


@op("EncodeProto", shape=lambda sizes, values: sizes.shape[:-1])
def _encode(
    sizes: Array,
    values: list[Array],
    *,
    field_names: list[bytes],
    message_type: bytes,
    descriptor_source: bytes,
    Tinput_types: list[DType],
) -> Array:
    _, fields, stand_in = _schema(descriptor_source, message_type, tuple(field_names))
    own_dtypes, outer = _own_dtypes(fields, Tinput_types), sizes.shape[:-1]
    if sizes.shape[-1:] != (len(fields),) or any(
        not x.ndim or x.shape[:-1] != outer for x in values
    ):
        raise ValueError("`sizes` needs a column for each field, and the batch shape of the values")
    messages = [stand_in() for _ in np.ndindex(outer)]
    for at, (field, own, array) in enumerate(zip(fields, own_dtypes, values, strict=True)):
        counts, width = sizes[..., at].ravel(), array.shape[-1]
        if ((counts < 0) | (counts > width)).any():
            raise ValueError(f"The sizes of {field.name} must be from 0 to {width}")
        lists = array.astype(own).reshape(len(messages), width).tolist()
        for message, row, count in zip(messages, lists, counts.tolist(), strict=True):
            getattr(message, f"f{field.number}").extend(row[:count])
    return vector(message.SerializeToString() for message in messages).reshape(outer)


@functools.cache
def _unpacked_example() -> Any:
    """Example, with a tag before each number, as TensorFlow writes it from JSON."""
    pool, own = descriptor_pool.DescriptorPool(), _protos.Example.DESCRIPTOR.file
    for each_file in *own.dependencies, own:
        file = descriptor_pb2.FileDescriptorProto.FromString(each_file.serialized_pb)
        for message in file.message_type:
            if message.name in ("FloatList", "Int64List"):
                message.field[0].options.packed = False
        pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("tensorflow.Example"))


@op("DecodeJSONExample", shape=rules.same, batch=batched.elementwise)
def _from_json(input: Array) -> Array:
    def convert(text: bytes) -> Any:
        return json_format.Parse(text, _unpacked_example()()).SerializeToString(deterministic=True)

    try:
        return each(convert, input)
    except json_format.ParseError as error:
        raise ValueError(f"Error while parsing JSON: {error}") from None
