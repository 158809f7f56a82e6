"""Chooses the descriptor pool, once, and adds files to it as they are needed.

With `tensorflow` an alias of tfcompat, or with real TensorFlow imported, that is protobuf's
default pool. A file can be defined there only once, so an installed package that has its own copy
goes first. Otherwise the pool is private, and a later `import tensorflow` meets no duplicates.
"""

import contextlib
import copyreg
import functools
import importlib
import os
import sys
import threading
import types
from typing import Any

from google.protobuf import descriptor_pb2, message_factory
from google.protobuf.descriptor import Descriptor, FileDescriptor
from google.protobuf.descriptor_pool import Default, DescriptorPool
from google.protobuf.internal.enum_type_wrapper import EnumTypeWrapper
from google.protobuf.message import Message

from tfcompat._namespace import STAND_INS
from tfcompat._protos._foreign import accept_google_messages
from tfcompat._protos._index import FILE_OF
from tfcompat._protos._paths import our_module, protoc_module

# Never held across an import: another thread may be importing a *_pb2 module and waiting for it.
_lock = threading.Lock()
_chosen: list[DescriptorPool] = []
# protobuf holds classes weakly, and would make new ones without our changes.
_classes: list[type[Message]] = []


def descriptor_pool() -> DescriptorPool:
    """Return the pool with every message in it, for json_format and text_format to expand `Any`."""
    for file in dict.fromkeys(FILE_OF.values()):
        _load(file)
    return _pool()


def is_private() -> bool:
    """Whether the private pool has been chosen."""
    return any(pool is not Default() for pool in _chosen)


@functools.cache
def exports(file: str) -> dict[str, Any]:
    """Return the public names of the module that protoc would write for `file`."""
    return _namespace(_load(file))


def _namespace(file: FileDescriptor) -> dict[str, Any]:
    names: dict[str, Any] = {}
    for dependency in file.public_dependencies:
        imported = _namespace(dependency)
        names.update(imported)
        # Generated modules that import this one fetch its public imports from it by this name.
        alias = protoc_module(dependency.name).replace("_", "__").replace(".", "_dot_")
        names[alias] = types.SimpleNamespace(**imported)
    for name, enum in file.enum_types_by_name.items():
        names[name] = EnumTypeWrapper(enum)
        names.update((value.name, value.number) for value in enum.values)
    for name, message in file.message_types_by_name.items():
        names[name] = message_factory.GetMessageClass(message)
    return {**names, "DESCRIPTOR": file}


def _is_alias(package: str) -> bool:
    name = getattr(sys.modules.get(package), "__name__", None)
    return name in ("tfcompat", "tfcompat.serving")


def _pool() -> DescriptorPool:
    with _lock:
        if not _chosen:
            aliased = _is_alias("tensorflow") or _is_alias("tensorflow_serving")
            aliased |= STAND_INS in sys.path  # It will be, once the program imports it.
            # Real TensorFlow always imports this module; a mock of it does not.
            real = "tensorflow.core.framework.tensor_pb2" in sys.modules
            _chosen.append(Default() if aliased or real else DescriptorPool())
        return _chosen[0]


@functools.cache
def _schemas() -> dict[str, descriptor_pb2.FileDescriptorProto]:
    with open(os.path.join(os.path.dirname(__file__), "descriptors.binpb"), "rb") as stream:
        files = descriptor_pb2.FileDescriptorSet.FromString(stream.read()).file
    return {file.name: file for file in files}


@functools.cache
def _load(file: str) -> FileDescriptor:
    pool = _pool()
    if file.startswith("google/"):
        google: FileDescriptor = importlib.import_module(protoc_module(file)).DESCRIPTOR
        return google if pool is Default() else _add(pool, file, google.serialized_pb)
    schema = _schemas()[file]
    if pool is Default() and (installed := _installed(schema)):
        return installed
    for dependency in schema.dependency:
        _load(dependency)
    return _add(pool, file, schema.SerializeToString())


def _installed(schema: descriptor_pb2.FileDescriptorProto) -> FileDescriptor | None:
    """Return TensorFlow's or TensorFlow Serving's own copy of a file, if there is one."""
    package = schema.name.partition("/")[0]
    if package == "xla":
        # These have moved between TensorFlow's versions, all of which load them at import.
        for name in [m.name for m in schema.message_type] + [e.name for e in schema.enum_type]:
            with _lock, contextlib.suppress(KeyError):
                return Default().FindFileContainingSymbol(f"{schema.package}.{name}")
        return None
    try:
        importlib.import_module(package)
        if _is_alias(package):
            return None
        installed: FileDescriptor = importlib.import_module(protoc_module(schema.name)).DESCRIPTOR
    except ModuleNotFoundError:
        return None
    return installed


def _add(pool: DescriptorPool, name: str, serialized: bytes) -> FileDescriptor:
    with _lock:
        with contextlib.suppress(KeyError):
            return pool.FindFileByName(name)
        pool.AddSerializedFile(serialized)
        file: FileDescriptor = pool.FindFileByName(name)
        for message in file.message_types_by_name.values():
            _make_class(message, private=pool is not Default())
        return file


def _make_class(message: Descriptor, private: bool) -> type[Message]:
    cls = message_factory.GetMessageClass(message)
    cls.__module__ = our_module(message.file.name) or "tfcompat._protos"
    cls.__qualname__ = message.full_name.removeprefix(message.file.package + ".")
    for nested in message.nested_types:
        setattr(cls, nested.name, _make_class(nested, private))
    copyreg.pickle(cls, _reduce)
    if private:
        accept_google_messages(cls)
    _classes.append(cls)
    return cls


def _reduce(message: Any) -> tuple[Any, ...]:
    # protobuf's own method looks nested types up in the default pool, and imports nothing first.
    return type(message), (), message.__getstate__()
