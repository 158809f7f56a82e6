# Written by tfcompat._protos.generate. Do not edit.
# ruff: noqa
# fmt: off
from google.protobuf.descriptor import FileDescriptor

from tfcompat._protos._messages import SnapshotRecord as SnapshotRecord, SnapshotMetadataRecord as SnapshotMetadataRecord, TensorMetadata as TensorMetadata, SnapshotTensorMetadata as SnapshotTensorMetadata, DistributedSnapshotMetadata as DistributedSnapshotMetadata

DESCRIPTOR: FileDescriptor
