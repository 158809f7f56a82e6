# Written by tfcompat._protos.generate. Do not edit.
# ruff: noqa
# fmt: off
from google.protobuf.descriptor import FileDescriptor

from tfcompat._protos._messages import Regression as Regression, RegressionResult as RegressionResult, RegressionRequest as RegressionRequest, RegressionResponse as RegressionResponse

DESCRIPTOR: FileDescriptor
