# Written by tfcompat._protos.generate. Do not edit.
# ruff: noqa
# fmt: off
from google.protobuf.descriptor import FileDescriptor

from tfcompat._protos._messages import MetaGraphDef as MetaGraphDef, CollectionDef as CollectionDef, TensorInfo as TensorInfo, SignatureDef as SignatureDef, AssetFileDef as AssetFileDef

DESCRIPTOR: FileDescriptor
