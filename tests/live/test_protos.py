"""Our schemas are TensorFlow's, and load beside it, TensorBoard and the Serving package."""

import importlib
import importlib.util
import subprocess
import sys
import textwrap

import pytest
from google.protobuf import descriptor_pb2, descriptor_pool

from tfcompat._protos._paths import our_module, protoc_module
from tfcompat._protos._pool import _schemas


def run(*parts):
    code = "\n".join(textwrap.dedent(part) for part in parts)
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def need(package):
    if importlib.util.find_spec(package) is None:
        pytest.skip(f"{package} is not installed")


def described(serialized):
    file = descriptor_pb2.FileDescriptorProto.FromString(serialized)
    file.ClearField("options")  # package names for Java and Go, and the like
    messages = list(file.message_type)
    for message in messages:
        message.nested_type.sort(key=lambda nested: nested.name)
        messages.extend(message.nested_type)
    return str(file)


@pytest.mark.parametrize("file", _schemas())
def test_schema_equals_the_original(file):
    importlib.import_module("tensorflow")
    if our_module(file):
        need(file.partition("/")[0])
        importlib.import_module(protoc_module(file))
    serialized = descriptor_pool.Default().FindFileByName(file).serialized_pb
    assert described(_schemas()[file].SerializeToString()) == described(serialized)


def test_after_tensorflow_the_classes_are_its_own():
    run("""
        import importlib, importlib.util
        import tensorflow
        from tfcompat import _protos
        from tfcompat._protos._paths import our_module, protoc_module
        from tfcompat._protos._pool import _schemas

        for file in filter(our_module, _schemas()):
            ours = importlib.import_module(our_module(file))
            if importlib.util.find_spec(file.partition("/")[0]):
                theirs = importlib.import_module(protoc_module(file))
                assert ours.DESCRIPTOR is theirs.DESCRIPTOR
                for name in ours.DESCRIPTOR.message_types_by_name:
                    assert getattr(ours, name) is getattr(theirs, name)
                for name, value in vars(theirs).items():
                    if isinstance(value, int) and not name.startswith("_"):
                        assert getattr(ours, name) == value
        assert _protos.HistogramProto is tensorflow.compat.v1.HistogramProto
        request = _protos.PredictRequest()
        request.inputs["x"].CopyFrom(tensorflow.make_tensor_proto([1, 2]))
        assert tensorflow.make_ndarray(request.inputs["x"]).tolist() == [1, 2]
    """)


def test_before_tensorflow_both_load_and_the_bytes_agree():
    run("""
        import importlib.util
        from tfcompat import _protos
        _protos.descriptor_pool()
        import tensorflow
        if importlib.util.find_spec("tensorflow_serving"):
            import tensorflow_serving.apis.prediction_log_pb2

        theirs = tensorflow.make_tensor_proto([1.5, 2.5])
        ours = _protos.TensorProto.FromString(theirs.SerializeToString())
        assert type(ours) is not type(theirs)
        assert str(ours) == str(theirs)
        assert tensorflow.make_ndarray(ours).tolist() == [1.5, 2.5]
    """)


@pytest.mark.parametrize(
    "alias", ["", "sys.modules['tensorflow'] = tfcompat"], ids=["own", "alias"]
)
@pytest.mark.parametrize("step", [1, -1], ids=["ours-first", "theirs-first"])
def test_beside_tensorboard(alias, step):
    need("tensorboard")
    imports = [
        "from tfcompat.core.util import event_pb2 as ours",
        "from tensorboard.compat.proto import event_pb2 as theirs",
    ]
    check = """
        event = ours.Event(step=3, summary={"value": [{"tag": "loss", "simple_value": 0.5}]})
        assert str(theirs.Event.FromString(event.SerializeToString())) == str(event)
    """
    run("import sys, tfcompat", alias, *imports[::step], check)


@pytest.mark.parametrize("first", ["", "_protos.descriptor_pool()"], ids=["theirs", "ours"])
def test_the_serving_package_runs_on_the_alias(first):
    need("tensorflow_serving")
    alias = """
        import importlib, pkgutil, sys, tfcompat
        from tfcompat import _protos
        sys.modules["tensorflow"] = tfcompat
    """
    check = """
        from tensorflow_serving import apis
        for module in pkgutil.iter_modules(apis.__path__):
            importlib.import_module(f"tensorflow_serving.apis.{module.name}")
        assert apis.predict_pb2.PredictRequest is _protos.PredictRequest
        apis.predict_pb2.PredictRequest().inputs["x"].CopyFrom(_protos.TensorProto(dtype=1))
    """
    run(alias, first, check)
