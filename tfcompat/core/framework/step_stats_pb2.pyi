# Written by tfcompat._protos.generate. Do not edit.
# ruff: noqa
# fmt: off
from google.protobuf.descriptor import FileDescriptor

from tfcompat._protos._messages import AllocationRecord as AllocationRecord, AllocatorMemoryUsed as AllocatorMemoryUsed, NodeOutput as NodeOutput, MemoryStats as MemoryStats, NodeExecStats as NodeExecStats, DeviceStepStats as DeviceStepStats, StepStats as StepStats

DESCRIPTOR: FileDescriptor
