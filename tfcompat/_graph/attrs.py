"""An op's attrs: checked Python values, and the AttrValue messages that store them.

By attr type, the values are int, float, bool, bytes, DType, TensorShape, `Stored` or TensorProto,
NameAttrList or `Callee`, and lists of these.
"""

from __future__ import annotations

import numbers
import operator
from typing import Any

import numpy as np

from tfcompat import _protos
from tfcompat._values import dtypes, text
from tfcompat._values.shape import TensorShape
from tfcompat._values.tensor_proto import Stored

_FIELDS = {
    "string": "s",
    "int": "i",
    "float": "f",
    "bool": "b",
    "type": "type",
    "shape": "shape",
    "tensor": "tensor",
    "func": "func",
}


class Callee:
    """A function that an attr holds itself, rather than naming it."""

    @property
    def name(self) -> str:
        raise NotImplementedError

    def definitions(self) -> dict[str, _protos.FunctionDef]:
        """Its FunctionDef, and all that it may call, by name."""
        raise NotImplementedError


def item_type(attr_type: str) -> str | None:
    """ "int" for "list(int)"; None if the type is not a list."""
    return attr_type[5:-1] if attr_type.startswith("list(") else None


def _check_one(attr_type: str, value: Any) -> Any:
    if attr_type == "int":
        return operator.index(value)
    if attr_type == "type":
        return dtypes.as_dtype(value).base_dtype
    if attr_type == "shape":
        return TensorShape(value)
    if attr_type == "string":
        return text.as_bytes(value)
    if attr_type == "bool" and isinstance(value, bool | np.bool_):
        return bool(value)
    if attr_type == "float" and isinstance(value, numbers.Real):
        return float(value)
    if attr_type == "tensor" and (isinstance(value, Stored) or hasattr(value, "tensor_content")):
        return value
    if attr_type == "func":
        value = getattr(value, "_function", value)  # That of a concrete function.
        if isinstance(value, Callee) or type(value).__name__ == "NameAttrList":
            return value
    raise TypeError


def check(name: str, attr_type: str, value: Any) -> Any:
    """Convert what a caller gave for the attr `name`. Raises TypeError if it is of another type."""
    item = item_type(attr_type)
    try:
        if item is None:
            return _check_one(attr_type, value)
        if isinstance(value, list | tuple):
            return [_check_one(item, each) for each in value]
    except TypeError:
        pass
    wanted = attr_type.replace("type", "DataType")
    raise TypeError(f"Expected {wanted} for argument {name!r}, not {value!r}.")


def _to_field(field: str, value: Any) -> Any:
    if field == "type":
        return value.as_datatype_enum
    if field == "shape":
        return value.as_proto()
    if isinstance(value, Callee):
        return _protos.NameAttrList(name=value.name)
    return value.to_proto() if isinstance(value, Stored) else value


def _from_field(field: str, value: Any) -> Any:
    if field == "type":
        return dtypes.as_dtype(value) if value else None
    return TensorShape(value) if field == "shape" else value


def write(proto: _protos.AttrValue, attr_type: str, value: Any) -> None:
    """Store a checked value in an empty message."""
    item = item_type(attr_type)
    field = _FIELDS[item or attr_type]
    if item:
        proto.list.SetInParent()
        getattr(proto.list, field).extend([_to_field(field, each) for each in value])
    elif field in ("shape", "tensor", "func"):
        getattr(proto, field).CopyFrom(_to_field(field, value))
    else:
        setattr(proto, field, _to_field(field, value) if value is not None else 0)


def read(proto: _protos.AttrValue, raw_shapes: bool = False) -> Any:
    """The value of a message. With `raw_shapes`, shapes stay TensorShapeProtos."""

    def convert(field: str, value: Any) -> Any:
        return value if raw_shapes and field == "shape" else _from_field(field, value)

    which = proto.WhichOneof("value")
    if which is None or which == "list":
        return [convert(f.name, item) for f, items in proto.list.ListFields() for item in items]
    return convert(which, getattr(proto, which))


def holds(proto: _protos.AttrValue, attr_type: str) -> bool:
    """Whether a message holds a value of that attr type."""
    which = proto.WhichOneof("value")
    item = item_type(attr_type)
    if item is None:
        return bool(which == _FIELDS.get(attr_type))
    fields = {field.name for field, _ in proto.list.ListFields()}
    return which in (None, "list") and fields <= {_FIELDS.get(item)}
