"""The inputs, outputs and attrs of every TensorFlow op, whether or not tfcompat can run it.

signatures.tsv.gz, from generate_signatures.py, has a line for each op: its name, a tab, and the
JSON list [inputs, outputs, attrs]. An input or output is "name:type", where the type is a
`DataType` number or an attr's name, after "N*" if the attr N counts them and "&" if it is a
reference. An attr is [name, type, allowed], and then its default if it has one; `allowed` has
a bit set for each permitted `DataType` number, or is 0.
"""

from __future__ import annotations

import functools
import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from tfcompat import _protos
from tfcompat._graph import attrs as attr_values
from tfcompat._values import dtypes
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import TensorShape

TABLE = os.path.join(os.path.dirname(__file__), "signatures.tsv.gz")
REQUIRED: Any = object()


class Argument(NamedTuple):
    """One input or output, which may stand for a list of tensors."""

    name: str
    dtype: DType | None
    type_attr: str
    count_attr: str
    is_ref: bool
    mixed: bool
    """Whether `type_attr` is a list, with a dtype for each tensor."""

    @property
    def is_list(self) -> bool:
        return self.mixed or bool(self.count_attr)

    def dtypes(self, attrs: Mapping[str, Any]) -> list[DType]:
        if self.mixed:
            found: list[DType] = attrs[self.type_attr]
        else:
            found = [self.dtype or attrs[self.type_attr]]
            if self.count_attr:
                if not 0 <= attrs[self.count_attr] <= 1 << 20:
                    raise ValueError(f"The attr {self.count_attr!r} is not a plausible count.")
                found *= attrs[self.count_attr]
        return [dtype._as_ref for dtype in found] if self.is_ref else found


class Attr(NamedTuple):
    type: str
    allowed: int
    default: Any

    def allows(self, dtype: DType) -> bool:
        return not self.allowed or bool(self.allowed >> dtype.base_dtype._enum & 1)

    def allowed_names(self) -> str:
        enums = (enum for enum in range(1, self.allowed.bit_length()) if self.allowed >> enum & 1)
        return ", ".join(dtypes.as_dtype(enum).name for enum in enums)


class Signature(NamedTuple):
    name: str
    inputs: list[Argument]
    outputs: list[Argument]
    attrs: dict[str, Attr]


def _encode_default(value: Any) -> Any:
    if isinstance(value, list):
        return [_encode_default(item) for item in value]
    if isinstance(value, bytes):
        return value.decode("latin-1")
    if isinstance(value, DType):
        return value.as_datatype_enum
    if isinstance(value, TensorShape):
        return value.as_list() if value else None
    return value.SerializeToString().hex() if hasattr(value, "SerializeToString") else value


def _decode_default(attr_type: str, value: Any) -> Any:
    if item := attr_values.item_type(attr_type):
        return [_decode_default(item, each) for each in value]
    if attr_type in ("tensor", "func"):
        message = _protos.TensorProto if attr_type == "tensor" else _protos.NameAttrList
        return message.FromString(bytes.fromhex(value))
    if attr_type == "string":
        return value.encode("latin-1")
    if attr_type == "type" and value is None:
        return None
    return attr_values.check("default", attr_type, value)


def encode(op_def: _protos.OpDef) -> list[Any]:
    """An OpDef as a row of the table."""

    def argument(arg: Any) -> str:
        count = f"{arg.number_attr}*" if arg.number_attr else ""
        kind = arg.type_attr or arg.type_list_attr or arg.type
        return f"{arg.name}:{count}{'&' * arg.is_ref}{kind}"

    def attr(spec: Any) -> list[Any]:
        row = [spec.name, spec.type, sum(1 << enum for enum in set(spec.allowed_values.list.type))]
        if spec.HasField("default_value"):
            row.append(_encode_default(attr_values.read(spec.default_value)))
        return row

    return [
        [argument(arg) for arg in op_def.input_arg],
        [argument(arg) for arg in op_def.output_arg],
        [attr(spec) for spec in op_def.attr],
    ]


def decode(name: str, row: list[Any]) -> Signature:
    attrs = {
        key: Attr(kind, allowed, _decode_default(kind, *default) if default else REQUIRED)
        for key, kind, allowed, *default in row[2]
    }

    def argument(text: str) -> Argument:
        key, _, kind = text.rpartition(":")
        count, _, kind = kind.rpartition("*")
        is_ref, kind = kind.startswith("&"), kind.lstrip("&")
        if kind.isdigit():
            return Argument(key, dtypes.as_dtype(int(kind)), "", count, is_ref, False)
        return Argument(key, None, kind, count, is_ref, attrs[kind].type == "list(type)")

    return Signature(name, list(map(argument, row[0])), list(map(argument, row[1])), attrs)


def from_op_def(op_def: _protos.OpDef) -> Signature:
    """The signature of a function or a custom op, which a file describes itself."""
    return decode(op_def.name, encode(op_def))


@functools.cache
def _table() -> dict[str, str]:
    import gzip

    with gzip.open(TABLE, "rt", encoding="utf-8") as file:
        return dict(line.split("\t") for line in file.read().splitlines())


@functools.lru_cache(maxsize=4096)
def find(name: str) -> Signature | None:
    """The signature of one of TensorFlow's own ops."""
    import json

    row = _table().get(name)
    return decode(name, json.loads(row)) if row else None
