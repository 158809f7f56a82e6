import importlib.util
import os
import signal
import subprocess
import sys
import textwrap

import pytest

import tfcompat as tf

RUN = ("-m", "tfcompat", "run")


@pytest.fixture
def write(tmp_path):
    def write(name, source=""):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(textwrap.dedent(source))
        return name

    return write


def printed(done):
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_imports_under_the_alias(run_python, write):
    source = """
        import importlib.util, pickle, pytest
        assert importlib.util.find_spec("tensorflow")
        import tensorflow.compat.v1 as v1
        import tensorflow, tfcompat, tflite_runtime.interpreter
        from tensorflow.io import gfile
        from tensorflow.compat.v1.io.gfile import GFile
        from tensorflow.contrib.util import make_tensor_proto
        from tensorflow_serving.apis import predict_pb2, prediction_service_pb2_grpc

        assert tensorflow is tfcompat and v1 is tfcompat.compat.v1 and gfile is tfcompat.io.gfile
        assert tflite_runtime.interpreter.Interpreter is tfcompat.lite.Interpreter
        assert all(map(importlib.util.find_spec, ["tensorflow", "tensorflow.data"]))
        assert importlib.util.find_spec("tensorflow.tpu") is None
        request = predict_pb2.PredictRequest(inputs={"x": make_tensor_proto(1)})
        for value in request, v1.float32, v1.TensorShape([1]), v1.constant(2):
            assert pickle.loads(pickle.dumps(value)) == value
        for statement, error in {
            "tensorflow.tpu": AttributeError,
            "import tensorflow.tpu.layers": ModuleNotFoundError,
            "import tensorflow.compat.v1.tpu": ModuleNotFoundError,
            "from tensorflow import tpu": ImportError,
            "from tensorflow.compat.v1 import tpu": ImportError,
            "from tensorflow.tpu import layers": ImportError,
        }.items():
            with pytest.raises(error, match="tpu'. .*outside tfcompat's scope"):
                exec(statement)
        from tensorflow.keras.optimizers.schedules import LearningRateSchedule
        from tensorflow.compat.v1.keras import layers
        from tensorflow.python.ops import array_ops, gen_math_ops
        from tensorflow.python.ops.ragged import ragged_tensor

        assert layers.Layer is tensorflow.keras.Layer is not LearningRateSchedule
        assert array_ops.where_v2 is tensorflow.where and gen_math_ops.add_v2(1, y=2) == 3
        assert ragged_tensor.RaggedTensor is tensorflow.RaggedTensor
        print("done")
    """
    assert printed(run_python(*RUN, write("main.py", source))) == ["done"]


@pytest.mark.slow
@pytest.mark.parametrize("program", [["tools/main.py"], ["-m", "tools.main"], ["-mtools.main"]])
@pytest.mark.parametrize("ending", ["sys.exit(7)", "1 / 0", "raise KeyboardInterrupt"])
def test_a_program_behaves_as_under_python(run_python, write, program, ending):
    write(
        "tools/main.py", f"import sys\nprint(sys.argv, __name__, __file__, sys.path[0])\n{ending}"
    )
    arguments = [*program, "--help", "--", "--keep", "-m", ""]
    ours, plain = run_python(*RUN, *arguments), run_python(*arguments)
    assert plain.returncode and "--keep" in plain.stdout
    for part in "returncode", "stdout", "stderr":
        assert getattr(ours, part) == getattr(plain, part)


@pytest.mark.skipif(os.name == "nt", reason="POSIX signals")
def test_signals_and_input_reach_the_program(tmp_path):
    code = "print(input(), flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "cwd": tmp_path, "text": True}
    with subprocess.Popen([sys.executable, *RUN, "-c", code], **pipes) as process:
        print("ready", file=process.stdin, flush=True)
        assert process.stdout.readline() == "ready\n"
        process.terminate()
        assert process.wait() == -signal.SIGTERM


@pytest.mark.slow
@pytest.mark.parametrize("by_command", [True, False])
def test_children_get_the_alias_and_keep_their_sitecustomize(run_python, write, by_command):
    write("tensorflow/__init__.py", "raise SystemExit('the installed one')")
    write("sitecustomize.py", "import sys; sys.customized = True")
    write(
        "job/work.py",
        """
        import sys, tensorflow
        def work(tensor): return tensor + sys.customized
    """,
    )
    source = f"""
        import multiprocessing, subprocess, sys
        if __name__ == "__main__":
            {"pass" if by_command else "import tfcompat; tfcompat.install_alias()"}
            import tensorflow as tf, work
            code = "import sys, tensorflow; print(tensorflow.__name__, sys.customized)"
            subprocess.run([sys.executable, "-c", code], cwd="job")
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                print(pool.apply_async(work.work, [tf.constant(1)]).get(600).numpy())
    """
    done = run_python(*(RUN if by_command else ()), write("job/main.py", source))
    assert printed(done) == ["tfcompat", "True", "2"]


def test_an_installed_tensorflow_is_left_alone_until_asked(run_python, write):
    write("tensorflow/__init__.py")
    code = "import tfcompat, tensorflow; print(tensorflow.__name__); tfcompat.install_alias()"
    done = run_python("-c", code)
    assert done.stdout == "tensorflow\n"
    assert "RuntimeError: tensorflow is imported already" in done.stderr


@pytest.mark.slow
def test_a_python_without_tfcompat_finds_its_own_tensorflow(run_python, write):
    write("tensorflow/__init__.py", "from tensorflow.part import word")
    write("tensorflow/part.py", "word = 'own'")
    write("job/child.py", "import tensorflow; print(tensorflow.word)")
    assert printed(run_python(*RUN, "-S", "job/child.py")) == ["own"]


def test_keep_takes_only_the_aliased_names():
    with pytest.raises(ValueError, match="tensorflow_serving"):
        tf.install_alias(keep=["keras"])


@pytest.mark.slow
def test_messages_made_before_the_alias(run_python):
    code = "import tfcompat as tf; tf.train.Example(); tf.install_alias(); tf.install_alias()"
    assert "Call it first" in run_python("-c", code).stderr
    assert run_python(*RUN, "-c", code).stderr == ""


@pytest.mark.slow
def test_tensorboard_loads_our_events_through_the_alias(run_python, write):
    if not importlib.util.find_spec("tensorboard"):
        pytest.skip("needs tensorboard")
    source = """
        import tensorflow as tf
        from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
        from tensorboard.compat import tf as its_tensorflow
        from tensorboard.plugins.hparams import summary_v2 as hparams

        with tf.summary.create_file_writer("new").as_default():
            tf.summary.scalar("loss", 0.5, 1)
            hparams.hparams({"rate": 0.1})
            events = EventAccumulator("new").Reload()
            tf.summary.scalar("loss", 0.25, 2)
        print(its_tensorflow.constant is tf.constant, *events.PluginTagToContent("hparams"))
        print(*[tf.make_ndarray(each.tensor_proto) for each in events.Reload().Tensors("loss")])
        with tf.compat.v1.summary.FileWriter("old") as writer:
            writer.add_summary(tf.Summary(value=[{"tag": "loss", "simple_value": 2}]), 1)
        print(EventAccumulator("old").Reload().Scalars("loss")[0].value)
    """
    expected = ["True", "_hparams_/session_start_info", "0.5", "0.25", "2.0"]
    assert printed(run_python(*RUN, write("main.py", source))) == expected
