# Written by tfcompat._protos.generate. Do not edit.
# ruff: noqa
# fmt: off
from google.protobuf.descriptor import FileDescriptor

from tfcompat._protos._messages import SummaryDescription as SummaryDescription, SummaryMetadata as SummaryMetadata, Summary as Summary, DataClass as DataClass, HistogramProto as HistogramProto, DATA_CLASS_UNKNOWN as DATA_CLASS_UNKNOWN, DATA_CLASS_SCALAR as DATA_CLASS_SCALAR, DATA_CLASS_TENSOR as DATA_CLASS_TENSOR, DATA_CLASS_BLOB_SEQUENCE as DATA_CLASS_BLOB_SEQUENCE

DESCRIPTOR: FileDescriptor
