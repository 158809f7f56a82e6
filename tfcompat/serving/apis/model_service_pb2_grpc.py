"""The gRPC stub and servicer of the model service."""

from tfcompat import _namespace
from tfcompat._serving.services import (
    ModelServiceServicer,
    ModelServiceStub,
    add_ModelServiceServicer_to_server,
)

__all__ = ["ModelServiceServicer", "ModelServiceStub", "add_ModelServiceServicer_to_server"]

_namespace.install(__name__)
