# Written by tfcompat._protos.generate. Do not edit.
# ruff: noqa
# fmt: off
from google.protobuf.descriptor import FileDescriptor

from tfcompat._protos._messages import StructuredValue as StructuredValue, NoneValue as NoneValue, ListValue as ListValue, TupleValue as TupleValue, DictValue as DictValue, PairValue as PairValue, NamedTupleValue as NamedTupleValue, TensorSpecProto as TensorSpecProto, BoundedTensorSpecProto as BoundedTensorSpecProto, TypeSpecProto as TypeSpecProto

DESCRIPTOR: FileDescriptor
