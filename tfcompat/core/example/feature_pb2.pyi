# Written by tfcompat._protos.generate. Do not edit.
# ruff: noqa
# fmt: off
from google.protobuf.descriptor import FileDescriptor

from tfcompat._protos._messages import BytesList as BytesList, FloatList as FloatList, Int64List as Int64List, Feature as Feature, Features as Features, FeatureList as FeatureList, FeatureLists as FeatureLists

DESCRIPTOR: FileDescriptor
