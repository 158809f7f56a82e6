import threading
from concurrent import futures

import pytest

import tfcompat as tf
from tfcompat.serving.apis import (
    get_model_metadata_pb2,
    get_model_status_pb2,
    model_service_pb2_grpc,
    predict_pb2,
    prediction_service_pb2_grpc,
)


class Echo(
    prediction_service_pb2_grpc.PredictionServiceServicer,
    model_service_pb2_grpc.ModelServiceServicer,
):
    """Serves the model "echo", whose outputs are its inputs."""

    def __init__(self):
        self.requests, self.lookups, self.status = [], 0, None
        self.answers = threading.Event()
        self.answers.set()
        self.takes(x=(tf.float32, [None, 3]))

    def takes(self, **inputs):
        self.signatures = get_model_metadata_pb2.SignatureDefMap()
        self.signature = self.signatures.signature_def["serving_default"]
        for name, (dtype, shape) in inputs.items():
            for info in self.signature.inputs[name], self.signature.outputs[name]:
                info.dtype = dtype.as_datatype_enum
                info.tensor_shape.CopyFrom(tf.TensorShape(shape).as_proto())

    def GetModelStatus(self, request, context):
        status = {"version": 3, "state": "AVAILABLE"}
        return get_model_status_pb2.GetModelStatusResponse(model_version_status=[status])

    def GetModelMetadata(self, request, context):
        self.lookups += 1
        response = get_model_metadata_pb2.GetModelMetadataResponse()
        response.metadata["signature_def"].Pack(self.signatures)
        return response

    def Predict(self, request, context):
        self.requests.append(request)
        self.headers = dict(context.invocation_metadata())
        if self.status:
            context.abort(self.status, "as arranged")
        self.answers.wait()
        names = request.output_filter or request.inputs
        return predict_pb2.PredictResponse(outputs={name: request.inputs[name] for name in names})


@pytest.fixture
def serve():
    """`serve(credentials=None)` starts an Echo on loopback, and returns it with its `target`."""
    grpc = pytest.importorskip("grpc")
    servers = []

    def start(credentials=None):
        echo = Echo()
        options = [("grpc.max_receive_message_length", -1)]
        server = grpc.server(futures.ThreadPoolExecutor(2), options=options)
        prediction_service_pb2_grpc.add_PredictionServiceServicer_to_server(echo, server)
        model_service_pb2_grpc.add_ModelServiceServicer_to_server(echo, server)
        if credentials:
            port = server.add_secure_port("127.0.0.1:0", credentials)
        else:
            port = server.add_insecure_port("127.0.0.1:0")
        echo.target = f"127.0.0.1:{port}"
        server.start()
        servers.append(server)
        return echo

    yield start
    for server in servers:
        server.stop(0).wait()


@pytest.fixture
def echo(serve):
    return serve()
