"""Writes the type stubs for `generate`."""

import keyword
from collections.abc import Iterable, Iterator, Sequence

from google.protobuf.descriptor_pb2 import (
    DescriptorProto,
    EnumDescriptorProto,
    FieldDescriptorProto,
    FileDescriptorProto,
)

_PREAMBLE = """\
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias, TypeVar

from google.protobuf import any_pb2, wrappers_pb2
from google.protobuf.descriptor import EnumDescriptor
from google.protobuf.internal.containers import MessageMap, ScalarMap
from google.protobuf.internal.containers import RepeatedCompositeFieldContainer as Messages
from google.protobuf.internal.containers import RepeatedScalarFieldContainer as Scalars
from google.protobuf.message import Message

from tfcompat._protos import _messages as _top

_T = TypeVar("_T")
_In: TypeAlias = _T | Mapping[str, Any]

class _Enum:
    DESCRIPTOR: EnumDescriptor
    def Name(self, number: int) -> str: ...
    def Value(self, name: str) -> int: ...
    def keys(self) -> list[str]: ...
    def values(self) -> list[int]: ...
    def items(self) -> list[tuple[str, int]]: ...
    def __getattr__(self, name: str) -> int: ...
"""
_GOOGLE = {"Any": "any_pb2", "BoolValue": "wrappers_pb2", "Int64Value": "wrappers_pb2"}
_SCALARS = {
    FieldDescriptorProto.TYPE_BOOL: "bool",
    FieldDescriptorProto.TYPE_BYTES: "bytes",
    FieldDescriptorProto.TYPE_DOUBLE: "float",
    FieldDescriptorProto.TYPE_FLOAT: "float",
    FieldDescriptorProto.TYPE_STRING: "str",
}


def messages_stub(files: Sequence[FileDescriptorProto]) -> str:
    """Return one stub that defines every message and enum of `files`."""
    lines = [_PREAMBLE]
    for file in files:
        enums = [f"{enum.name}: _Enum" for enum in file.enum_type]
        if definitions := [*enums, *_classes(file.message_type)]:
            lines += [f"# {file.name}", *definitions, ""]
    names = [name for file in files for name in top_level(file)]
    return "\n".join([*lines, f"__all__ = {names}", ""])


def module_stub(files: Sequence[FileDescriptorProto]) -> str:
    """Return the stub of a *_pb2 module that exposes the definitions of `files`."""
    names = [name for file in files for name in top_level(file)]
    values = [value.name for file in files for enum in file.enum_type for value in enum.value]
    lines = ["from google.protobuf.descriptor import FileDescriptor", ""]
    if names:
        aliases = ", ".join(f"{name} as {name}" for name in names)
        lines += [f"from tfcompat._protos._messages import {aliases}", ""]
    lines += ["DESCRIPTOR: FileDescriptor", *(f"{value}: int" for value in values), ""]
    return "\n".join(lines)


def top_level(file: FileDescriptorProto) -> list[str]:
    """Return the names of the messages and enums that `file` defines."""
    return [message.name for message in file.message_type] + [enum.name for enum in file.enum_type]


def _enums(enums: Iterable[EnumDescriptorProto]) -> Iterator[str]:
    for enum in enums:
        yield f"{enum.name}: _Enum"
        yield from (f"{value.name}: int" for value in enum.value)


def _classes(messages: Iterable[DescriptorProto]) -> Iterator[str]:
    for message in messages:
        if message.options.map_entry:
            continue
        body = [*_enums(message.enum_type), *_classes(message.nested_type)]
        parameters = []
        for field in message.field:
            if not keyword.iskeyword(field.name):
                held, accepted = _field_types(field, message)
                body.append(f"{field.name}: {held}")
                parameters.append(f", {field.name}: {accepted} | None = ...")
        keywords = ", *" + "".join(parameters) if parameters else ""
        body.append(f"def __init__(self{keywords}) -> None: ...")
        yield f"class {message.name}(Message):"
        yield from ("    " + line for line in body)


def _field_types(field: FieldDescriptorProto, message: DescriptorProto) -> tuple[str, str]:
    """Return the type of a field's attribute, and the type that the constructor accepts."""
    held, accepted = _element_types(field, message)
    if field.label != field.LABEL_REPEATED:
        return held, accepted
    for entry in message.nested_type:
        if entry.options.map_entry and field.type_name.endswith(f".{message.name}.{entry.name}"):
            (key, _), (held, accepted) = (_element_types(part, message) for part in entry.field)
            container = "MessageMap" if entry.field[1].type == field.TYPE_MESSAGE else "ScalarMap"
            return f"{container}[{key}, {held}]", f"Mapping[{key}, {accepted}]"
    container = "Messages" if field.type == field.TYPE_MESSAGE else "Scalars"
    return f"{container}[{held}]", f"Iterable[{accepted}]"


def _element_types(field: FieldDescriptorProto, message: DescriptorProto) -> tuple[str, str]:
    if field.type == field.TYPE_ENUM:
        return "int", "int | str"
    if field.type != field.TYPE_MESSAGE:
        name = _SCALARS.get(field.type, "int")
        return name, name
    # Packages are in lower case and messages are not.
    path = [part for part in field.type_name.split(".") if part[:1].isupper()]
    if field.type_name.startswith(".google."):
        path.insert(0, _GOOGLE[path[0]])
    elif any(nested.name == path[0] for nested in message.nested_type):
        path.insert(0, "_top")
    name = ".".join(path)
    return name, f"_In[{name}]"
