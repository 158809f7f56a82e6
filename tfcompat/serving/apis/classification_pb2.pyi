# Written by tfcompat._protos.generate. Do not edit.
# ruff: noqa
# fmt: off
from google.protobuf.descriptor import FileDescriptor

from tfcompat._protos._messages import Class as Class, Classifications as Classifications, ClassificationResult as ClassificationResult, ClassificationRequest as ClassificationRequest, ClassificationResponse as ClassificationResponse

DESCRIPTOR: FileDescriptor
