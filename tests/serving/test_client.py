import asyncio
import shutil
import subprocess

import numpy as np
import pytest

import tfcompat as tf
from tfcompat.serving.apis import classification_pb2, predict_pb2, prediction_service_pb2_grpc

grpc = pytest.importorskip("grpc")
NO_PROXY = [("grpc.enable_http_proxy", 0)]
ROW = [[1, 2, 3]]


def connect(echo, **settings):
    return tf.serving.Client(echo.target, "echo", options=NO_PROXY, **settings)


def test_predict_reads_the_signature_once_and_returns_arrays(echo):
    with connect(echo, version=0, metadata={"Authorization": "word"}) as client:
        for inputs in {"x": np.float64(ROW)}, ROW, tf.constant(ROW):
            (result,) = client.predict(inputs).values()
            assert (result.dtype, result.tolist(), result.flags.writeable) == ("f4", ROW, True)
        assert echo.lookups == 1
        assert client.signature().inputs == {"x": tf.TensorSpec([None, 3], tf.float32, "x")}
        assert client.versions() == {3: "AVAILABLE"}
    spec = echo.requests[0].model_spec
    assert (spec.name, spec.signature_name) == ("echo", "serving_default")
    assert (spec.HasField("version"), echo.headers["authorization"]) == (True, "word")


@pytest.mark.parametrize(
    ("dtype", "value", "expected"),
    [
        (tf.string, ["é", b"\xff\0"], ["é".encode(), b"\xff\0"]),
        (tf.string, np.array(["a"]), [b"a"]),
        (tf.string, b"a\0", b"a\0"),
        (tf.string, [], []),
        (tf.int32, [], []),
        (tf.float64, [0.1, 1e300], [0.1, 1e300]),
        (tf.float32, [np.inf, 1], [np.inf, 1]),
        (tf.uint8, np.int64([0, 255]), [0, 255]),
        (tf.int64, [2**63 - 1], [2**63 - 1]),
        (tf.uint64, [1, 2**64 - 1], [1, 2**64 - 1]),
        (tf.bfloat16, np.float32([1.5]), [1.5]),
        (tf.bool, True, True),
        (tf.complex128, [0.1j], [0.1j]),
        (tf.int32, np.arange(4, dtype=">i4")[::2], [0, 2]),
    ],
)
def test_values_arrive_in_the_signatures_dtype(echo, dtype, value, expected):
    echo.takes(x=(dtype, None))
    with connect(echo) as client:
        assert client.predict(value)["x"].tolist() == expected
    assert echo.requests[0].inputs["x"].dtype == dtype.as_datatype_enum


@pytest.mark.parametrize(
    ("dtype", "inputs", "error", "message"),
    [
        (tf.float32, [1, 2, 3], ValueError, r"\(None, 3\), not \(3,\). Add a batch axis"),
        (tf.float32, [[1, 2]], ValueError, r"not \(1, 2\)"),
        (tf.float32, [[1, 2, 3], [4]], ValueError, "Input 'x'"),
        (tf.float32, [[1e300, 0, 0]], ValueError, "beyond the range of float32"),
        (tf.float32, [["1", "2", "3"]], TypeError, "holds string"),
        (tf.float32, {"y": ROW}, ValueError, r"missing: \['x'\]; unknown: \['y'\]"),
        (tf.int32, np.ones((1, 3)), TypeError, "must be int32 .* holds float64"),
        (tf.uint8, [[0, 1, 256]], ValueError, "beyond the range of uint8"),
        (tf.uint64, [[0, 1, -1]], ValueError, "Input 'x'"),
        (tf.int64, np.uint64([[0, 1, 2**63]]), ValueError, "beyond the range"),
        (tf.string, ROW, TypeError, "must be string"),
    ],
)
def test_inputs_that_do_not_fit_are_not_sent(echo, dtype, inputs, error, message):
    echo.takes(x=(dtype, [None, 3]))
    with connect(echo) as client, pytest.raises(error, match=message):
        client.predict(inputs)
    assert not echo.requests


def test_several_inputs_with_defaults_and_chosen_outputs(echo):
    echo.takes(ab=(tf.int32, []), c=(tf.int32, []), d=(tf.int32, []))
    echo.signature.defaults["d"].CopyFrom(tf.make_tensor_proto(1))
    with connect(echo, label="stable") as client:
        assert client.predict({"ab": 1, "c": 2}, outputs="ab") == {"ab": 1}
        with pytest.raises(ValueError, match="pass a dict"):
            client.predict(1)
        with pytest.raises(ValueError, match=r"outputs .* not \['e'\]"):
            client.predict({"ab": 1, "c": 2}, outputs=["e"])
    assert echo.requests[0].model_spec.version_label == "stable"


def test_a_new_version_with_another_signature_is_noticed(echo):
    with connect(echo) as client:
        client.predict(ROW)
        echo.takes(y=(tf.int32, []))
        assert client.predict({"y": 4}) == {"y": 4}


def test_a_new_version_with_another_dtype_is_noticed(echo):
    with connect(echo) as client:
        client.predict(ROW)
        echo.takes(x=(tf.float64, [None, 3]))
        echo.status = grpc.StatusCode.INVALID_ARGUMENT
        with pytest.raises(tf.errors.InvalidArgumentError):
            client.predict(ROW)
        echo.status = None
        assert client.predict(ROW)["x"].dtype == np.float64


@pytest.mark.parametrize("kind", [tf.SparseTensor, tf.compat.v1.SparseTensorValue])
def test_a_sparse_tensor_is_sent_as_its_components(echo, kind):
    echo.takes(x=(tf.int64, [None, 2]), x_1=(tf.float32, [None]), x_2=(tf.int64, [2]))
    sparse = kind([[0, 4]], [2], [1, 5])
    with connect(echo) as client:
        for inputs in sparse, {"x": sparse}:
            sent = {name: array.tolist() for name, array in client.predict(inputs).items()}
            assert sent == {"x": [[0, 4]], "x_1": [2], "x_2": [1, 5]}
        with pytest.raises(ValueError, match="given twice"):
            client.predict({"x": sparse, "x_1": [3]})


def test_a_ragged_tensor_is_sent_as_its_components(echo):
    echo.takes(x=(tf.int32, [None]), x_1=(tf.int64, [None]))
    with connect(echo) as client:
        sent = client.predict(tf.ragged.constant([[7, 8], []]))
        assert (sent["x"].tolist(), sent["x_1"].tolist()) == ([7, 8], [0, 2, 2])
        with pytest.raises(ValueError, match=r"unknown: \['x_2'\]"):
            client.predict({"x": tf.ragged.constant([[[7], []]])})


def test_an_input_that_is_declared_sparse_cannot_be_fed(echo):
    echo.signature.inputs["x"].coo_sparse.values_tensor_name = "values:0"
    with connect(echo) as client, pytest.raises(NotImplementedError, match="edit_signatures"):
        client.predict(tf.SparseTensor([[0, 1]], [2.0], [1, 3]))


def test_an_unknown_signature_lists_the_known(echo):
    with (
        connect(echo, signature_name="other") as client,
        pytest.raises(ValueError, match=r"\['serving_default'\]"),
    ):
        client.predict(ROW)


def test_a_batch_beyond_grpcs_default_size(echo):
    batch = np.arange(1_500_000, dtype=np.float32).reshape(-1, 3)
    with connect(echo) as client:
        np.testing.assert_array_equal(client.predict(batch)["x"], batch)
    with (
        connect(echo, max_message_bytes=1 << 20) as client,
        pytest.raises(tf.errors.ResourceExhaustedError),
    ):
        client.predict(batch)


def test_every_status_becomes_its_error(echo):
    with connect(echo) as client:
        for echo.status in set(grpc.StatusCode) - {grpc.StatusCode.OK}:
            with pytest.raises(tf.errors.OpError, match=r"as arranged.*'echo'") as caught:
                client.predict(ROW)
            assert (
                type(caught.value).__name__ == echo.status.name.title().replace("_", "") + "Error"
            )


def test_deadlines(echo):
    with connect(echo, timeout=0) as client:
        assert client.predict(ROW, timeout=600)["x"].tolist() == ROW
        echo.answers.clear()
        try:
            for timeout in None, 0.05:
                with pytest.raises(tf.errors.DeadlineExceededError):
                    client.predict(ROW, timeout=timeout)
        finally:
            echo.answers.set()


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_tls_needs_a_trusted_certificate(serve, tmp_path):
    command = (
        "openssl req -x509 -newkey rsa:2048 -nodes -keyout key -out certificate -days 1 "
        "-subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    key, certificate = ((tmp_path / name).read_bytes() for name in ("key", "certificate"))
    echo = serve(grpc.ssl_server_credentials([(key, certificate)]))
    with connect(echo, tls=grpc.ssl_channel_credentials(certificate)) as client:
        assert client.predict(ROW)["x"].tolist() == ROW
    for tls in True, False:
        with connect(echo, tls=tls) as client, pytest.raises(tf.errors.UnavailableError):
            client.predict(ROW)


def test_bad_settings(echo):
    with pytest.raises(ValueError, match="host:port"):
        tf.serving.Client(f"http://{echo.target}", "echo", options=NO_PROXY)
    with pytest.raises(ValueError, match="not both"):
        connect(echo, version=1, label="stable")
    with pytest.raises(TypeError, match="tls"):
        connect(echo, tls="roots.pem")


def test_a_method_that_a_servicer_lacks_is_unimplemented(echo):
    with grpc.insecure_channel(echo.target, NO_PROXY) as channel:
        stub = prediction_service_pb2_grpc.PredictionServiceStub(channel)
        call = stub.Classify.future(classification_pb2.ClassificationRequest(), 30)
        assert call.code() == grpc.StatusCode.UNIMPLEMENTED


def test_a_stub_on_an_asyncio_channel(echo):
    request = predict_pb2.PredictRequest(inputs={"x": tf.make_tensor_proto(ROW)})

    async def call():
        async with grpc.aio.insecure_channel(echo.target, NO_PROXY) as channel:
            stub = prediction_service_pb2_grpc.PredictionServiceStub(channel)
            return await stub.Predict(request, timeout=30)

    assert asyncio.run(call()).outputs == request.inputs


@pytest.mark.parametrize(
    "setting",
    [{"max_message_bytes": 2 << 30}, {"timeout": float("inf")}, {"signature_name": ""}],
    ids=str,
)
def test_settings_at_their_edges(echo, setting):
    with tf.serving.Client(
        echo.target, "echo", options={"grpc.enable_http_proxy": 0}, **setting
    ) as client:
        assert client.predict([[1, 2, 3]])["x"].tolist() == [[1, 2, 3]]
