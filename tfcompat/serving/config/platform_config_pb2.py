# Written by tfcompat._protos.generate. Do not edit.
"""The definitions of tensorflow_serving/config/platform_config.proto."""

from tfcompat._protos._pool import exports as _exports

globals().update(_exports("tensorflow_serving/config/platform_config.proto"))
