"""gRPC stubs and servicers, which take their methods from the services' descriptors."""

from __future__ import annotations

import importlib
from collections.abc import Iterator
from typing import Any

from tfcompat import _protos


def import_grpc() -> Any:
    try:
        return importlib.import_module("grpc")
    except ModuleNotFoundError as error:
        raise ImportError("Talking to a model server needs gRPC: pip install grpcio") from error


def _methods(service: str) -> Iterator[tuple[str, Any, Any]]:
    """The name, request class and response class of each method."""
    from tfcompat._protos._pool import exports

    file = exports(f"tensorflow_serving/apis/{service.lower()}_service.proto")["DESCRIPTOR"]
    for method in file.services_by_name[f"{service}Service"].methods:
        request, response = method.input_type.name, method.output_type.name
        yield method.name, getattr(_protos, request), getattr(_protos, response)


def _connect(stub: object, service: str, channel: Any) -> None:
    for name, request, response in _methods(service):
        call = channel.unary_unary(
            f"/tensorflow.serving.{service}Service/{name}",
            request_serializer=request.SerializeToString,
            response_deserializer=response.FromString,
        )
        setattr(stub, name, call)


def _serve(servicer: object, service: str, server: Any) -> None:
    grpc = import_grpc()
    handlers = {
        name: grpc.unary_unary_rpc_method_handler(
            getattr(servicer, name), request.FromString, response.SerializeToString
        )
        for name, request, response in _methods(service)
    }
    handler = grpc.method_handlers_generic_handler(f"tensorflow.serving.{service}Service", handlers)
    server.add_generic_rpc_handlers([handler])


def _unimplemented(self: object, request: Any, context: Any) -> Any:
    """Answer UNIMPLEMENTED."""
    context.set_code(import_grpc().StatusCode.UNIMPLEMENTED)
    context.set_details("Method not implemented!")
    raise NotImplementedError("Method not implemented!")


class PredictionServiceStub:
    """Calls the prediction service over a `grpc` or `grpc.aio` channel."""

    Classify: Any
    GetModelMetadata: Any
    MultiInference: Any
    Predict: Any
    Regress: Any

    def __init__(self, channel: Any) -> None:
        _connect(self, "Prediction", channel)


class ModelServiceStub:
    """Calls the model service over a `grpc` or `grpc.aio` channel."""

    GetModelStatus: Any
    HandleReloadConfigRequest: Any

    def __init__(self, channel: Any) -> None:
        _connect(self, "Model", channel)


class PredictionServiceServicer:
    """The base of a prediction service. Override the methods that it has."""

    Classify = GetModelMetadata = MultiInference = Predict = Regress = _unimplemented


class ModelServiceServicer:
    """The base of a model service. Override the methods that it has."""

    GetModelStatus = HandleReloadConfigRequest = _unimplemented


def add_PredictionServiceServicer_to_server(servicer: object, server: Any) -> None:
    """Make a gRPC server answer the prediction service with `servicer`."""
    _serve(servicer, "Prediction", server)


def add_ModelServiceServicer_to_server(servicer: object, server: Any) -> None:
    """Make a gRPC server answer the model service with `servicer`."""
    _serve(servicer, "Model", server)
