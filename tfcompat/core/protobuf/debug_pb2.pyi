# Written by tfcompat._protos.generate. Do not edit.
# ruff: noqa
# fmt: off
from google.protobuf.descriptor import FileDescriptor

from tfcompat._protos._messages import DebugTensorWatch as DebugTensorWatch, DebugOptions as DebugOptions, DebuggedSourceFile as DebuggedSourceFile, DebuggedSourceFiles as DebuggedSourceFiles

DESCRIPTOR: FileDescriptor
