# Written by tfcompat._protos.generate. Do not edit.
# ruff: noqa
# fmt: off
from google.protobuf.descriptor import FileDescriptor

from tfcompat._protos._messages import OpDef as OpDef, OpDeprecation as OpDeprecation, OpList as OpList

DESCRIPTOR: FileDescriptor
