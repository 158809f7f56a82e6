# Written by tfcompat._protos.generate. Do not edit.
# ruff: noqa
# fmt: off
from google.protobuf.descriptor import FileDescriptor

from tfcompat._protos._messages import ModelConfig as ModelConfig, ModelConfigList as ModelConfigList, ModelServerConfig as ModelServerConfig, ModelType as ModelType

DESCRIPTOR: FileDescriptor
MODEL_TYPE_UNSPECIFIED: int
TENSORFLOW: int
OTHER: int
