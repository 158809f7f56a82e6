# Written by tfcompat._protos.generate. Do not edit.
# ruff: noqa
# fmt: off
from google.protobuf.descriptor import FileDescriptor

from tfcompat._protos._messages import AutoParallelOptions as AutoParallelOptions, ScopedAllocatorOptions as ScopedAllocatorOptions, RewriterConfig as RewriterConfig

DESCRIPTOR: FileDescriptor
