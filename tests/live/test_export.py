"""What `tf.saved_model.save` of one library writes, loaded by the other."""

import runpy
from pathlib import Path

import pytest
import tensorflow

import tfcompat

MODEL = runpy.run_path(str(Path(__file__).parents[1] / "models" / "exported.py"))


@pytest.mark.parametrize(("writer", "reader"), [(tfcompat, tensorflow), (tensorflow, tfcompat)])
def test_objects_and_sessions(tmp_path, writer, reader):
    path = MODEL["export"](writer, tmp_path)
    MODEL["check_session"](reader, path)
    MODEL["check_objects"](reader, reader.saved_model.load(path))
    loaded = reader.saved_model.load(path)
    reader.saved_model.save(loaded, str(tmp_path / "again"), loaded.signatures)
    MODEL["check_objects"](writer, writer.saved_model.load(str(tmp_path / "again")))


def test_signatures_are_named_as_tensorflow_names_them(tmp_path):
    def exported(tf):
        spec, module = tf.TensorSpec([None]), tf.Module()
        named = {"b": tf.TensorSpec([], name="own"), "a": spec}

        def function(x, pair, *rest, **more):
            return x["a"], pair[1]

        module.f = tf.function(function).get_concrete_function(named, [spec, spec], spec, key=spec)
        tf.saved_model.save(module, path := str(tmp_path / tf.__name__))
        signature = tfcompat.saved_model.read(path).signatures["serving_default"]
        return {key: each.names for key, each in signature.inputs.items()}, set(signature.outputs)

    assert exported(tfcompat) == exported(tensorflow)


def test_the_converter_takes_an_export(tmp_path):
    module = tfcompat.Module()
    module.v = tfcompat.Variable([2.0])
    module.f = tfcompat.function(lambda x: x * module.v, [tfcompat.TensorSpec([1])])
    tfcompat.saved_model.save(module, tmp_path)
    content = tensorflow.lite.TFLiteConverter.from_saved_model(str(tmp_path)).convert()
    run = tensorflow.lite.Interpreter(model_content=content).get_signature_runner()
    assert run(x=tensorflow.constant([3.0]))["output_0"].tolist() == [6]
