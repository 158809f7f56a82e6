# Written by tfcompat._protos.generate. Do not edit.
"""The definitions of tensorflow/python/training/checkpoint_state.proto."""

from tfcompat._protos._pool import exports as _exports

globals().update(_exports("tensorflow/python/training/checkpoint_state.proto"))
