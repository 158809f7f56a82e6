"""Our clients against a server on the official stubs, which runs a SavedModel in TensorFlow."""

import inspect
from concurrent import futures

import grpc
import numpy as np
import pytest
import tensorflow
from tensorflow.core.protobuf import saved_model_pb2
from tensorflow_serving.apis import (
    get_model_metadata_pb2,
    model_service_pb2_grpc,
    predict_pb2,
    prediction_service_pb2_grpc,
)

import tfcompat

NO_PROXY = [("grpc.enable_http_proxy", 0)]


class Model(tensorflow.Module):
    def __init__(self):
        self.weights = tensorflow.Variable([[1.0], [2.0], [3.0]])

    @tensorflow.function(
        input_signature=[
            tensorflow.TensorSpec([None, 3], tensorflow.float32, "x"),
            tensorflow.TensorSpec([None], tensorflow.string, "word"),
        ]
    )
    def __call__(self, x, word):
        return {"score": x @ self.weights, "loud": tensorflow.strings.upper(word)}


class Server(prediction_service_pb2_grpc.PredictionServiceServicer):
    def __init__(self, path):
        self.model = tensorflow.saved_model.load(str(path))
        saved = saved_model_pb2.SavedModel.FromString((path / "saved_model.pb").read_bytes())
        self.signatures = saved.meta_graphs[0].signature_def

    def GetModelMetadata(self, request, context):
        if request.model_spec.name != "scorer":
            context.abort(grpc.StatusCode.NOT_FOUND, "no such model")
        response = get_model_metadata_pb2.GetModelMetadataResponse()
        signatures = get_model_metadata_pb2.SignatureDefMap(signature_def=self.signatures)
        response.metadata["signature_def"].Pack(signatures)
        return response

    def Predict(self, request, context):
        inputs = {name: tensorflow.make_ndarray(proto) for name, proto in request.inputs.items()}
        results = self.model.signatures[request.model_spec.signature_name](**inputs)
        outputs = {name: tensorflow.make_tensor_proto(value) for name, value in results.items()}
        return predict_pb2.PredictResponse(outputs=outputs)


@pytest.fixture(scope="module")
def target(tmp_path_factory):
    path, model = tmp_path_factory.mktemp("scorer"), Model()
    sums = tensorflow.function(
        lambda s, r: {
            "s": tensorflow.sparse.reduce_sum(s, 1),
            "r": tensorflow.reduce_sum(r, [1, 2]),
        }
    ).get_concrete_function(
        tensorflow.SparseTensorSpec([None, 5]), tensorflow.RaggedTensorSpec([None] * 3, "int32")
    )
    tensorflow.saved_model.save(model, str(path), {"serving_default": model.__call__, "sums": sums})
    options = [("grpc.max_receive_message_length", -1)]
    server = grpc.server(futures.ThreadPoolExecutor(2), options=options)
    prediction_service_pb2_grpc.add_PredictionServiceServicer_to_server(Server(path), server)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    yield f"127.0.0.1:{port}"
    server.stop(0).wait()


def test_the_typed_client(target):
    x = np.arange(1_500_000).reshape(-1, 3) % 7
    with tfcompat.serving.Client(target, "scorer", options=NO_PROXY) as client:
        assert client.signature().outputs["score"].shape == [None, 1]
        result = client.predict({"x": x, "word": ["tea"]})
        with pytest.raises(ValueError, match="batch axis"):
            client.predict({"x": x, "word": "tea"})
    np.testing.assert_array_equal(result["score"], x @ [[1], [2], [3]])
    assert result["loud"].tolist() == [b"TEA"]
    with (
        tfcompat.serving.Client(target, "other", options=NO_PROXY) as client,
        pytest.raises(tfcompat.errors.NotFoundError),
    ):
        client.signature()


def test_sparse_and_ragged_inputs(target):
    inputs = {
        "s": tfcompat.SparseTensor([[0, 1], [0, 4]], [2.0, 3.0], [2, 5]),
        "r": tfcompat.ragged.constant([[[1, 2], [3]], [[4]]]),
    }
    settings = {"signature_name": "sums", "options": NO_PROXY}
    with tfcompat.serving.Client(target, "scorer", **settings) as client:
        result = client.predict(inputs)
    assert (result["s"].tolist(), result["r"].tolist()) == ([5, 0], [6, 4])


CLIENT = f"""
import importlib, pkgutil, sys, grpc, tensorflow as tf
from tensorflow_serving import apis
from tensorflow_serving.apis import predict_pb2, prediction_service_pb2_grpc as stubs
for module in pkgutil.iter_modules(apis.__path__):
    importlib.import_module("tensorflow_serving.apis." + module.name)
request = predict_pb2.PredictRequest(model_spec=dict(signature_name="serving_default"))
request.inputs["x"].CopyFrom(tf.make_tensor_proto([[1.0, 1.0, 1.0]]))
request.inputs["word"].CopyFrom(tf.make_tensor_proto(["a"]))
with grpc.insecure_channel(sys.argv[1], {NO_PROXY}) as channel:
    response = stubs.PredictionServiceStub(channel).Predict(request, 30)
print(tf.__name__, apis.__name__, tf.make_ndarray(response.outputs["score"]))
with tf.serving.Client(sys.argv[1], "scorer", options={NO_PROXY}) as client:
    print(client.predict(dict(x=[[1, 0, 1]], word=["a"]))["score"])
"""


@pytest.mark.parametrize(
    ("options", "apis"),
    [([], "tfcompat.serving.apis"), (["--keep", "tensorflow_serving"], "tensorflow_serving.apis")],
)
def test_a_client_under_the_alias(target, run_python, options, apis):
    done = run_python("-m", "tfcompat", "run", *options, "-c", CLIENT, target)
    assert done.stdout == f"tfcompat {apis} [[6.]]\n[[4.]]\n", done.stderr


@pytest.mark.parametrize("theirs", [prediction_service_pb2_grpc, model_service_pb2_grpc])
def test_stubs_and_servicers_have_the_official_methods(target, theirs):
    ours = __import__(theirs.__name__.replace("tensorflow_", "tfcompat."), fromlist=["__all__"])
    servicer, stub, _ = ours.__all__

    def methods(owner):
        return [name for name, _ in inspect.getmembers(owner, callable) if name[0].isupper()]

    with grpc.insecure_channel(target, NO_PROXY) as channel:
        assert methods(getattr(ours, stub)(channel)) == methods(getattr(theirs, stub)(channel))
    assert methods(getattr(ours, servicer)) == methods(getattr(theirs, servicer))
