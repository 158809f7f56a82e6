"""The gRPC stub and servicer of the prediction service."""

from tfcompat import _namespace
from tfcompat._serving.services import (
    PredictionServiceServicer,
    PredictionServiceStub,
    add_PredictionServiceServicer_to_server,
)

__all__ = [
    "PredictionServiceServicer",
    "PredictionServiceStub",
    "add_PredictionServiceServicer_to_server",
]

_namespace.install(__name__)
