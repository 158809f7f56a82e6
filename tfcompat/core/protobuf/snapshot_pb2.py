# Written by tfcompat._protos.generate. Do not edit.
"""The definitions of tensorflow/core/protobuf/snapshot.proto."""

from tfcompat._protos._pool import exports as _exports

globals().update(_exports("tensorflow/core/protobuf/snapshot.proto"))
