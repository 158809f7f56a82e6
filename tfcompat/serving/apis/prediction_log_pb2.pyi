# Written by tfcompat._protos.generate. Do not edit.
# ruff: noqa
# fmt: off
from google.protobuf.descriptor import FileDescriptor

from tfcompat._protos._messages import ClassifyLog as ClassifyLog, RegressLog as RegressLog, PredictLog as PredictLog, PredictStreamedLog as PredictStreamedLog, MultiInferenceLog as MultiInferenceLog, SessionRunLog as SessionRunLog, PredictionLog as PredictionLog

DESCRIPTOR: FileDescriptor
