"""StructuredValue: how TensorFlow stores a nest of specs and plain values."""

from __future__ import annotations

import collections
from collections.abc import Mapping
from typing import Any

from tfcompat import _protos
from tfcompat._api.control.tensor_array import TensorArraySpec
from tfcompat._api.ragged.tensor import RaggedTensorSpec
from tfcompat._api.sparse.tensor import SparseTensorSpec
from tfcompat._values import dtypes
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import TensorShape
from tfcompat._values.specs import TensorSpec, TypeSpec

SPECS: dict[type[TypeSpec], tuple[int, str]] = {
    SparseTensorSpec: (1, "SparseTensorSpec"),
    RaggedTensorSpec: (3, "RaggedTensorSpec"),
    TensorArraySpec: (4, "TensorArraySpec"),
}
"""Each kind of spec, with its stored number and name. Higher layers add theirs."""
_PLAIN = {bool: "bool_value", int: "int64_value", float: "float64_value", str: "string_value"}


def write_spec(proto: _protos.TypeSpecProto, spec: Any) -> None:
    kind: Any
    kind, proto.type_spec_class_name = SPECS[type(spec)]
    proto.type_spec_class = kind
    proto.num_flat_components = len(spec._component_specs)
    write(proto.type_state, spec._serialize())


def write(proto: _protos.StructuredValue, value: Any) -> None:
    if value is None:
        proto.none_value.SetInParent()
    elif type(value) in _PLAIN:
        setattr(proto, _PLAIN[type(value)], value)
    elif isinstance(value, TensorShape):
        proto.tensor_shape_value.CopyFrom(value.as_proto())
    elif isinstance(value, DType):
        proto.tensor_dtype_value = value.as_datatype_enum
    elif isinstance(value, TensorSpec):
        proto.tensor_spec_value.name = value.name or ""
        proto.tensor_spec_value.dtype = value.dtype.as_datatype_enum
        proto.tensor_spec_value.shape.CopyFrom(value.shape.as_proto())
    elif type(value) in SPECS:
        write_spec(proto.type_spec_value, value)
    elif isinstance(value, Mapping):
        proto.dict_value.SetInParent()
        for key, item in value.items():
            write(proto.dict_value.fields[key], item)
    elif isinstance(value, tuple) and hasattr(value, "_fields"):
        proto.named_tuple_value.name = type(value).__name__
        for key, item in zip(value._fields, value, strict=True):
            write(proto.named_tuple_value.values.add(key=key).value, item)
    elif isinstance(value, list | tuple):
        sequence = proto.list_value if isinstance(value, list) else proto.tuple_value
        sequence.SetInParent()
        for item in value:
            write(sequence.values.add(), item)
    else:
        raise TypeError(f"TensorFlow's files cannot hold {value!r}, a {type(value).__name__}.")


def encode(value: Any) -> _protos.StructuredValue:
    write(proto := _protos.StructuredValue(), value)
    return proto


def read_spec(proto: _protos.TypeSpecProto) -> TypeSpec:
    for cls, (kind, name) in SPECS.items():
        # From this number on, a kind is known by its name.
        if proto.type_spec_class == kind and (kind < 12 or proto.type_spec_class_name == name):
            return cls(*decode(proto.type_state))
    raise NotImplementedError(
        f"tfcompat has sparse and ragged tensors, but not the type {proto.type_spec_class_name!r}."
    )


def decode(proto: _protos.StructuredValue) -> Any:
    kind = proto.WhichOneof("kind")
    if kind is None:
        raise ValueError("A stored structure lacks a value.")
    value = getattr(proto, kind)
    match kind:
        case "none_value":
            return None
        case "tensor_shape_value":
            return TensorShape(value)
        case "tensor_dtype_value":
            return dtypes.as_dtype(value)
        case "tensor_spec_value" | "bounded_tensor_spec_value":
            return TensorSpec(value.shape, value.dtype, value.name or None)
        case "type_spec_value":
            return read_spec(value)
        case "dict_value":
            return {key: decode(value.fields[key]) for key in sorted(value.fields)}
        case "named_tuple_value":
            cls: Any = collections.namedtuple(value.name, [each.key for each in value.values])  # type: ignore[misc]
            return cls(*(decode(each.value) for each in value.values))
        case "list_value" | "tuple_value":
            return (list if kind == "list_value" else tuple)(map(decode, value.values))
    if kind not in _PLAIN.values():
        raise NotImplementedError(f"tfcompat does not read a structure's {kind}.")
    return value
