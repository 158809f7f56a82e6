# Written by tfcompat._protos.generate. Do not edit.
# ruff: noqa
# fmt: off
from google.protobuf.descriptor import FileDescriptor

from tfcompat._protos._messages import PlatformConfig as PlatformConfig, PlatformConfigMap as PlatformConfigMap

DESCRIPTOR: FileDescriptor
