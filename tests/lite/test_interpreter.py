import numpy as np
import pytest

import tfcompat as tf

schema = pytest.importorskip("ai_edge_litert.schema_py_generated")


def table(kind, **fields):
    made = getattr(schema, f"{kind}T")()
    vars(made).update(fields)
    return made


def doubling_model(signed=True):
    """y = x + x, for float32 of shape [None, 2]."""
    import flatbuffers

    tensors = [table("Tensor", name=name, shape=[1, 2], shapeSignature=[-1, 2]) for name in "xy"]
    add = table("Operator", inputs=[0, 0], outputs=[1])
    signature = table(
        "SignatureDef",
        signatureKey="double",
        inputs=[table("TensorMap", name="value", tensorIndex=0)],
        outputs=[table("TensorMap", name="twice", tensorIndex=1)],
    )
    model = table(
        "Model",
        version=3,
        operatorCodes=[table("OperatorCode", builtinCode=schema.BuiltinOperator.ADD)],
        subgraphs=[table("SubGraph", tensors=tensors, inputs=[0], outputs=[1], operators=[add])],
        buffers=[table("Buffer")],
        signatureDefs=[signature] * signed,
    )
    builder = flatbuffers.Builder(0)
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


@pytest.mark.parametrize("resolver", tf.lite.experimental.OpResolverType)
def test_it_runs_on_tensors(tmp_path, resolver):
    (tmp_path / "m.tflite").write_bytes(doubling_model())
    model = tf.lite.Interpreter(tmp_path / "m.tflite", experimental_op_resolver_type=resolver)
    model.resize_tensor_input(0, tf.TensorShape([2, 2]))
    model.allocate_tensors()
    model.set_tensor(0, tf.transpose([[1.0, 3.0], [2.0, 4.0]]))
    model.invoke()
    assert model.get_tensor(1).tolist() == model.tensor(1)().tolist() == [[2, 4], [6, 8]]
    with pytest.raises(ValueError):
        model.set_tensor(0, tf.ones([2, 2], tf.int32))


@pytest.mark.parametrize("convert", [np.float32, tf.constant, tf.Variable])
def test_a_signature_runs(convert):
    model = tf.lite.Interpreter(model_content=bytearray(doubling_model()))
    assert model.get_signature_runner()(value=convert([[1.0, 2.0]]))["twice"].tolist() == [[2, 4]]


@pytest.mark.parametrize(
    ("signed", "key", "name"), [(True, "double", "value"), (False, "serving_default", "x")]
)
def test_signatures_come_as_signature_defs(signed, key, name):
    signatures = tf.lite.Interpreter(model_content=doubling_model(signed)).get_signature_defs()
    assert list(signatures) == [key]
    shape = tf.TensorShape([None, 2]).as_proto()
    assert signatures[key].inputs[name] == tf.TensorInfo(name="x", dtype=1, tensor_shape=shape)
    assert tf.saved_model.is_valid_signature(signatures[key])


def test_a_url_opens():
    tf.io.write_file("ram://lite/m.tflite", doubling_model())
    assert tf.lite.Interpreter("ram://lite/m.tflite").get_input_details()[0]["name"] == "x"


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda model: model[:40], "truncated"),
        (lambda model: b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        (lambda model: b"\x89HDF\r\n\x1a\n" * 4, "HDF5"),
    ],
)
def test_a_bad_file_names_the_cause(tmp_path, damage, cause):
    (tmp_path / "m.tflite").write_bytes(damage(doubling_model()))
    with pytest.raises(ValueError, match=cause):
        tf.lite.Interpreter(tmp_path / "m.tflite")


@pytest.mark.filterwarnings("ignore:.*Delegate.__del__")  # LiteRT's, for one that never loaded
def test_a_missing_delegate_is_named(tmp_path):
    with pytest.raises(OSError, match="absent"):
        tf.lite.experimental.load_delegate(tmp_path / "absent.so")


def test_the_rest_of_tflite_runtime():
    from tfcompat.lite import __version__, interpreter, metrics_interface, metrics_portable

    assert __version__ == tf.__version__ and interpreter.Delegate.__name__ == "Delegate"
    assert issubclass(metrics_portable.TFLiteMetrics, metrics_interface.TFLiteMetricsInterface)
