# Written by tfcompat._protos.generate. Do not edit.
"""The definitions of tensorflow/core/util/saved_tensor_slice.proto."""

from tfcompat._protos._pool import exports as _exports

globals().update(_exports("tensorflow/core/util/saved_tensor_slice.proto"))
