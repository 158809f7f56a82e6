"""The pool is chosen once per process, so each situation runs in a process of its own."""

import os
import pickle
import subprocess
import sys
import textwrap

import pytest
from google.protobuf import descriptor_pb2

from tfcompat import _protos

PRELUDE = """
import sys
import tfcompat
from google.protobuf.descriptor_pool import Default
from tfcompat import _protos

def has(pool, file):
    try:
        return bool(pool.FindFileByName(file))
    except KeyError:
        return False
"""
ALIAS = "sys.modules['tensorflow'] = tfcompat"


def run(*parts, cwd=None, stdin=b"", **env):
    code = "\n".join(textwrap.dedent(part) for part in parts)
    done = subprocess.run(
        [sys.executable, "-c", code],
        cwd=cwd,
        input=stdin,
        env={**os.environ, **env},
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def install(root, message, package):
    """Write another distribution's generated modules for the part of `message` in `package`."""

    def write(file):
        if not file.name.startswith(package + "/"):
            return
        schema = descriptor_pb2.FileDescriptorProto.FromString(file.serialized_pb)
        schema.options.java_package = "theirs"  # protobuf forgives an identical duplicate
        imports = "".join(
            f"import {name.removesuffix('.proto').replace('/', '.')}_pb2\n"
            for name in schema.dependency
        )
        path = root / (file.name.removesuffix(".proto") + "_pb2.py")
        path.parent.mkdir(parents=True, exist_ok=True)
        (root / package / "__init__.py").touch()
        path.write_text(
            f"{imports}from google.protobuf import descriptor_pool\n"
            "from google.protobuf.internal import builder\n"
            "pool = descriptor_pool.Default()\n"
            f"DESCRIPTOR = pool.AddSerializedFile({schema.SerializeToString()!r})\n"
            "builder.BuildMessageAndEnumDescriptors(DESCRIPTOR, globals())\n"
            "builder.BuildTopDescriptorsAndMessages(DESCRIPTOR, __name__, globals())\n"
        )
        for dependency in file.dependencies:
            write(dependency)

    write(message.DESCRIPTOR.file)


def test_importing_the_package_does_not_import_protobuf():
    code = "import sys, tfcompat._protos.delimited; print('google.protobuf' in sys.modules)"
    assert run(code).strip() == b"False"


def test_alone_the_pool_is_private_and_holds_only_what_is_needed(tmp_path):
    install(tmp_path, _protos.TensorProto, "tensorflow")
    code = """
        pool = _protos.TensorProto.DESCRIPTOR.file.pool
        assert pool is not Default()
        assert not has(pool, "tensorflow/core/framework/graph.proto")
        from tensorflow.core.framework import tensor_pb2
        assert tensor_pb2.TensorProto is not _protos.TensorProto
        assert _protos.PredictRequest.DESCRIPTOR.file.pool is pool
    """
    run(PRELUDE, code, cwd=tmp_path)


def test_a_mock_of_tensorflow_is_not_taken_for_it():
    code = """
        from unittest import mock
        sys.modules["tensorflow"] = mock.MagicMock()
        assert _protos.TensorProto(dtype=1).SerializeToString() == b"\\x08\\x01"
    """
    run(PRELUDE, code)


def test_an_imported_tensorflow_lends_its_classes(tmp_path):
    install(tmp_path, _protos.GraphDef, "tensorflow")
    code = """
        sys.modules["tensorflow_serving"] = None
        from tensorflow.core.framework import tensor_pb2
        assert _protos.TensorProto is tensor_pb2.TensorProto
        assert _protos.TensorProto.__module__ == tensor_pb2.__name__
        ours = _protos.GraphDef
        from tensorflow.core.framework import graph_pb2
        assert ours is graph_pb2.GraphDef
        _protos.PredictRequest().inputs["x"].CopyFrom(tensor_pb2.TensorProto())
    """
    run(PRELUDE, code, cwd=tmp_path)


def test_the_serving_alias_alone_chooses_the_default_pool():
    code = """
        import tfcompat.serving
        sys.modules["tensorflow_serving"] = tfcompat.serving
        sys.modules["tensorflow"] = None
        assert _protos.PredictRequest.DESCRIPTOR.file.pool is Default()
        assert not has(Default(), "tensorflow/core/framework/graph.proto")
    """
    run(PRELUDE, code)


@pytest.mark.parametrize("first", ["", "_protos.PredictRequest"], ids=["theirs", "ours"])
def test_under_the_alias_other_serving_modules_load_in_either_order(tmp_path, first):
    install(tmp_path, _protos.PredictRequest, "tensorflow_serving")
    code = """
        from tensorflow_serving.apis import predict_pb2
        assert predict_pb2.PredictRequest is _protos.PredictRequest
        predict_pb2.PredictRequest().inputs["x"].CopyFrom(_protos.TensorProto())
    """
    run(PRELUDE, ALIAS, first, code, cwd=tmp_path)


@pytest.mark.parametrize(
    ("situation", "env"),
    [("", {}), (ALIAS, {}), ("", {"PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION": "python"})],
    ids=["private", "alias", "pure-python"],
)
def test_pickles_load_in_a_process_that_has_loaded_no_message(situation, env):
    make = """
        import gc, pickle
        from google.protobuf.wrappers_pb2 import Int64Value
        spec = _protos.ModelSpec(version=Int64Value(value=7))
        gc.collect()
        messages = [
            _protos.TensorInfo(coo_sparse={"values_tensor_name": "v"}).coo_sparse,
            _protos.TensorShapeProto.Dim(size=3),
            _protos.HistogramProto(num=1),
            spec,
            spec.version,
        ]
        pickles = [(pickle.dumps(m), m.SerializeToString()) for m in messages]
        sys.stdout.buffer.write(pickle.dumps(pickles))
    """
    load = """
        import pickle, sys
        for pickled, expected in pickle.load(sys.stdin.buffer):
            assert pickle.loads(pickled).SerializeToString() == expected
    """
    pickles = run(PRELUDE, situation, make, **env)
    assert len(pickle.loads(pickles)) == 5
    run(load, stdin=pickles, **env)


def test_threads_that_race_for_the_first_message_get_the_same_classes():
    code = """
        import importlib
        from concurrent.futures import ThreadPoolExecutor
        sys.setswitchinterval(1e-6)

        def load(number):
            if number % 2:
                return _protos.SavedModel
            return importlib.import_module("tfcompat.core.protobuf.saved_model_pb2").SavedModel

        with ThreadPoolExecutor(8) as threads:
            assert len(set(threads.map(load, range(8)))) == 1
    """
    run(PRELUDE, code)
