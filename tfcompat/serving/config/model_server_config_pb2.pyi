# Written by tfcompat._protos.generate. Do not edit.
# ruff: noqa
# fmt: off
from google.protobuf.descriptor import FileDescriptor

from tfcompat._protos._messages import ModelConfig as ModelConfig, ModelConfigList as ModelConfigList, ModelServerConfig as ModelServerConfig, ModelType as ModelType, MODEL_TYPE_UNSPECIFIED as MODEL_TYPE_UNSPECIFIED, TENSORFLOW as TENSORFLOW, OTHER as OTHER

DESCRIPTOR: FileDescriptor
