"""Lets the private pool's messages take Google's own `Int64Value`, `BoolValue` and `Any`.

A pool cannot refer to another, so the private one has copies of these types, and protobuf treats
a copy as an unrelated class. Only classes that can hold one of them are changed.
"""

from collections.abc import Callable
from typing import Any

from google.protobuf import message_factory
from google.protobuf.descriptor import Descriptor
from google.protobuf.message import Message


def accept_google_messages(cls: Any) -> None:
    """Make the constructor, `CopyFrom`, `MergeFrom` and `==` of `cls` convert where they must."""
    if _is_google(cls.DESCRIPTOR):
        cls.CopyFrom = _converting_method(cls.CopyFrom)
        cls.MergeFrom = _converting_method(cls.MergeFrom)
        cls.__eq__ = _equal
        cls.__ne__ = object.__ne__
    elif _holds_google(cls.DESCRIPTOR, set()):
        cls.__init__ = _converting_init(cls.__init__)


def _is_google(message: Descriptor) -> bool:
    return message.file.package == "google.protobuf"


def _holds_google(message: Descriptor, seen: set[str]) -> bool:
    seen.add(message.full_name)
    return any(
        _is_google(child) or _holds_google(child, seen)
        for field in message.fields
        if (child := field.message_type) is not None and child.full_name not in seen
    )


def _equal(self: Message, other: object) -> Any:
    # Pure-Python protobuf's own method fails on an Any whose contents the default pool lacks.
    if isinstance(other, Message) and other.DESCRIPTOR.full_name == self.DESCRIPTOR.full_name:
        return self.SerializeToString() == other.SerializeToString()
    return NotImplemented


def _convert(value: Any, pool: Any) -> Any:
    """Return `value` with each of Google's messages in it replaced by a copy from `pool`."""
    if isinstance(value, Message):
        theirs: Any = value.DESCRIPTOR
        if _is_google(theirs) and theirs.file.pool is not pool:
            try:
                ours = pool.FindMessageTypeByName(theirs.full_name)
            except KeyError:
                return value
            return message_factory.GetMessageClass(ours).FromString(value.SerializeToString())
    elif isinstance(value, dict):
        return {key: _convert(item, pool) for key, item in value.items()}
    elif isinstance(value, list | tuple):
        return [_convert(item, pool) for item in value]
    return value


def _converting_method(method: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def converting(self: Any, other_msg: Any) -> Any:
        return method(self, _convert(other_msg, self.DESCRIPTOR.file.pool))

    return converting


def _converting_init(init: Callable[..., None]) -> Callable[..., None]:
    def __init__(self: Any, /, **fields: Any) -> None:
        init(self, **(fields and _convert(fields, self.DESCRIPTOR.file.pool)))

    return __init__
