# Written by tfcompat._protos.generate. Do not edit.
# ruff: noqa
# fmt: off
from google.protobuf.descriptor import FileDescriptor

from tfcompat._protos._messages import ReloadConfigRequest as ReloadConfigRequest, ReloadConfigResponse as ReloadConfigResponse, Metric as Metric

DESCRIPTOR: FileDescriptor
