# Written by tfcompat._protos.generate. Do not edit.
# ruff: noqa
# fmt: off
from google.protobuf.descriptor import FileDescriptor

from tfcompat._protos._messages import SummaryDescription as SummaryDescription, SummaryMetadata as SummaryMetadata, Summary as Summary, DataClass as DataClass, HistogramProto as HistogramProto

DESCRIPTOR: FileDescriptor
DATA_CLASS_UNKNOWN: int
DATA_CLASS_SCALAR: int
DATA_CLASS_TENSOR: int
DATA_CLASS_BLOB_SEQUENCE: int
