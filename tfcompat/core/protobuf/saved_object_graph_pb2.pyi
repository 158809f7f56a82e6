# Written by tfcompat._protos.generate. Do not edit.
# ruff: noqa
# fmt: off
from google.protobuf.descriptor import FileDescriptor

from tfcompat._protos._messages import SavedObjectGraph as SavedObjectGraph, SavedObject as SavedObject, SavedUserObject as SavedUserObject, SavedAsset as SavedAsset, SavedFunction as SavedFunction, CapturedTensor as CapturedTensor, SavedConcreteFunction as SavedConcreteFunction, SavedBareConcreteFunction as SavedBareConcreteFunction, SavedConstant as SavedConstant, SavedVariable as SavedVariable, FunctionSpec as FunctionSpec, SavedResource as SavedResource, SaveableObject as SaveableObject

DESCRIPTOR: FileDescriptor
