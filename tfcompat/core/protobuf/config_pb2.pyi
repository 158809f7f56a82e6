# Written by tfcompat._protos.generate. Do not edit.
# ruff: noqa
# fmt: off
from google.protobuf.descriptor import FileDescriptor

from tfcompat._protos._messages import GPUOptions as GPUOptions, OptimizerOptions as OptimizerOptions, GraphOptions as GraphOptions, ThreadPoolOptionProto as ThreadPoolOptionProto, SessionMetadata as SessionMetadata, ConfigProto as ConfigProto, RunOptions as RunOptions, RunMetadata as RunMetadata, TensorConnection as TensorConnection, CallableOptions as CallableOptions, BatchingOptions as BatchingOptions

DESCRIPTOR: FileDescriptor
