import os
import signal
from pathlib import Path

import pytest

import tfcompat as tf
from tfcompat.core.protobuf.saved_model_pb2 import SavedModel
from tfcompat.python.tools import saved_model_utils

v1 = tf.compat.v1
DEFAULT = "serving_default"


def export(path, as_text=False):
    """y = x * w, and the words of an asset, which the main op reads into a variable."""
    vocabulary = path.parent / "words.txt"
    vocabulary.write_text("tea")
    with tf.Session(graph=tf.Graph()) as sess:
        x = tf.placeholder(tf.float32, [None, 2], name="x")
        weights = tf.Variable([2.0, 3.0], name="w")
        asset = tf.constant(str(vocabulary), name="asset")
        words = v1.Variable(tf.io.read_file(asset), collections=[tf.GraphKeys.LOCAL_VARIABLES])
        sess.run(weights.initializer)
        outputs = {"y": tf.multiply(x, weights, name="y"), "words": tf.identity(words)}
        parts = {
            "sparse": tf.sparse_placeholder(tf.int64, [None, 5]),
            "ragged": tf.RaggedTensor.from_row_splits(x, tf.placeholder(tf.int64, [None])),
        }
        signatures = {
            DEFAULT: tf.saved_model.predict_signature_def({"x": x}, outputs),
            "parts": tf.saved_model.predict_signature_def(parts, parts),
        }
        builder = tf.saved_model.Builder(path)
        builder.add_meta_graph_and_variables(
            sess, ["serve"], signatures, [asset], main_op=tf.local_variables_initializer()
        )
        sess.run(weights.assign([0.0, 0.0]))
    assert not path.exists() or not os.listdir(path)
    builder.save(as_text)
    vocabulary.unlink()
    return path


@pytest.fixture
def model(tmp_path):
    return export(tmp_path / "model")


def files(path):
    return {str(p.relative_to(path)): p.read_bytes() for p in path.rglob("*") if p.is_file()}


def check_runs(path, key=DEFAULT):
    result = tf.saved_model.load(path).signatures[key](x=[[1.0, 10.0]])
    assert result["y"].numpy().tolist() == [[2, 30]]
    assert result["words"].numpy() == b"tea"


@pytest.mark.parametrize("as_text", [False, True])
def test_read_describes_a_model(tmp_path, as_text):
    path = export(tmp_path / "model", as_text)
    model = tf.saved_model.read(path / ("saved_model.pb" + "txt" * as_text))
    assert model.tag_sets == [{"serve"}]
    assert model.signatures[DEFAULT].inputs["x"].spec == tf.TensorSpec([None, 2], name="x")
    ragged, sparse = model.signatures["parts"].inputs.values()
    assert (ragged.kind, ragged.names[0], ragged.spec.ragged_rank) == ("composite", "x:0", 1)
    assert [part.shape.as_list() for part in sparse.components] == [[None, 2], [None], [2]]
    assert [Path(asset.path).read_text() for asset in model.assets] == ["tea"]
    assert model.ops["Mul"] == 1
    assert model.variables.specs == {"w": tf.TensorSpec([2], name="w")}
    assert model.variables["w"].tolist() == tf.train.load_variable(path, "w").tolist() == [2, 3]
    check_runs(path)


def test_a_loaded_signature_checks_its_inputs_and_follows_the_variables(model):
    loaded = tf.saved_model.load(model)
    function = loaded.signatures[DEFAULT]
    loaded.variables[0].assign([5.0, 5.0])
    assert function(tf.ones([1, 2]))["y"].numpy().tolist() == [[5, 5]]
    for wrong in {"z": [[1.0, 1.0]]}, {"x": tf.ones([1, 3])}, {"x": tf.ones([1, 2], tf.int32)}:
        with pytest.raises(TypeError):
            function(**wrong)
    assert "sparse_dense_shape" in loaded.signatures["parts"].structured_input_signature[1]


def test_a_loaded_graph_is_exported_with_its_variables_and_assets(model, tmp_path):
    with tf.Session(graph=tf.Graph()) as sess:
        meta_graph = v1.saved_model.load(sess, ["serve"], model)
        builder = tf.saved_model.Builder(tmp_path / "again")
        builder.add_meta_graph_and_variables(sess, ["serve"], meta_graph.signature_def)
        builder.add_meta_graph(["serve", "gpu"], strip_default_attrs=True)
    builder.save()
    assert tf.saved_model.read(tmp_path / "again").tag_sets == [{"serve"}, {"serve", "gpu"}]
    with pytest.raises(ValueError, match="pass `tags`"):
        tf.saved_model.load(tmp_path / "again")
    with pytest.raises(RuntimeError, match="tag sets"):
        tf.saved_model.load(tmp_path / "again", "train")
    result = tf.saved_model.load(tmp_path / "again", "serve").signatures[DEFAULT](x=[[1.0, 1.0]])
    assert (result["y"].numpy().tolist(), result["words"].numpy()) == ([[2, 3]], b"tea")


def test_the_inspection_tools_find_a_graph_by_its_tags(model):
    assert saved_model_utils.get_saved_model_tag_sets(model) == [["serve"]]
    assert DEFAULT in saved_model_utils.get_meta_graph_def(model, "serve").signature_def
    with pytest.raises(RuntimeError):
        saved_model_utils.get_meta_graph_def(model, "serve,gpu")


def test_loading_writes_no_file(tmp_path):
    with tf.Session(graph=tf.Graph()) as sess:
        x, init = tf.constant(1), tf.io.write_file(tmp_path / "written", "")
        tf.saved_model.simple_save(sess, tmp_path / "model", {"x": x}, {"y": x}, init)
    tf.saved_model.load(tmp_path / "model")
    assert not (tmp_path / "written").exists()


def test_editing_keeps_everything_else(model, tmp_path):
    unknown = b"\xc0\x3e\x07"  # field 1000
    with open(model / "saved_model.pb", "ab") as file:
        file.write(unknown)
    (model / "notes").write_text("mine")
    before = tf.saved_model.read(model)
    same = before.signatures[DEFAULT].proto
    edited = tmp_path / "edited"
    tf.saved_model.edit_signatures(
        model, edited, rename={DEFAULT: "old"}, add={DEFAULT: same}, drop=["parts"]
    )
    after = tf.saved_model.read(edited)
    assert list(after.signatures) == ["old", DEFAULT]
    check_runs(edited, "old")
    assert {**files(model), "saved_model.pb": b""} == {**files(edited), "saved_model.pb": b""}
    for each in before, after:
        each.proto.meta_graphs[0].ClearField("signature_def")
    assert before.proto == after.proto
    assert files(edited)["saved_model.pb"].endswith(unknown)


def test_a_wrong_edit_writes_nothing(model, tmp_path):
    stray = tf.saved_model.read(model).signatures[DEFAULT].proto
    stray.outputs["y"].name = "nowhere:0"
    for error, edit in [
        (KeyError, {"drop": ["absent"]}),
        (ValueError, {"rename": {"parts": DEFAULT}}),
        (ValueError, {"add": {"new": stray}}),
    ]:
        with pytest.raises(error):
            tf.saved_model.edit_signatures(model, tmp_path / "edited", **edit)
    with pytest.raises(AssertionError):
        tf.saved_model.edit_signatures(model, model, drop=["parts"])
    assert os.listdir(tmp_path) == ["model"]


@pytest.mark.parametrize("exists", [False, True])
def test_the_second_of_two_exports_loses(tmp_path, exists):
    path = tmp_path / "model"
    if exists:
        path.mkdir()
    late = tf.saved_model.Builder(path)
    late.add_meta_graph_and_variables(tf.Session(graph=tf.Graph()), ["late"])
    before = files(export(path))
    with pytest.raises(AssertionError, match="already exists"):
        late.save()
    assert files(path) == before and os.listdir(tmp_path) == ["model"]


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs SIGKILL")
def test_a_killed_export_leaves_no_model(tmp_path, run_python):
    program = """
import os, signal, tfcompat as tf
replace = os.replace
def die_before_the_last_step(source, target):
    if os.path.isdir(source):
        os.kill(os.getpid(), signal.SIGKILL)
    replace(source, target)
os.replace = die_before_the_last_step
with tf.Session(graph=tf.Graph()) as sess:
    v = tf.Variable(1)
    sess.run(v.initializer)
    tf.saved_model.simple_save(sess, "1", {"x": v.value()}, {"y": v.value()})
"""
    assert run_python("-c", program).returncode == -signal.SIGKILL
    assert not (tmp_path / "1").exists()
    check_runs(export(tmp_path / "1"))


@pytest.mark.parametrize("name", ["../../secret", "/secret", "a/../../x", "..\\x", "C:x", "link"])
def test_an_asset_stays_inside_the_model(model, tmp_path, name):
    (tmp_path / "secret").write_text("private")
    (model / "assets" / "link").symlink_to(tmp_path / "secret")
    proto = SavedModel.FromString((model / "saved_model.pb").read_bytes())
    proto.meta_graphs[0].asset_file_def.add(filename=name, tensor_info={"name": "asset:0"})
    (model / "saved_model.pb").write_bytes(proto.SerializeToString())
    (asset,) = tf.saved_model.read(model).assets
    assert asset.filename == name
    for attempt in (
        lambda: asset.path,
        lambda: tf.saved_model.load(model),
        lambda: tf.saved_model.edit_signatures(model, tmp_path / "copy"),
    ):
        with pytest.raises(ValueError, match="outside the model's directory"):
            attempt()


def test_a_download_cache_of_links_loads(model, tmp_path):
    (tmp_path / "blobs").mkdir()
    for number, name in enumerate(files(model)):
        (model / name).symlink_to((model / name).rename(tmp_path / "blobs" / str(number)))
    check_runs(model)


def test_a_url_is_exported_to_and_read(model):
    target = f"ram://{model.parent.name}/copy"
    tf.saved_model.edit_signatures(model, target, drop="parts")
    check_runs(target)
    tf.io.gfile.rmtree(target)


@pytest.mark.parametrize("open_model", [tf.saved_model.read, tf.saved_model.load])
def test_bad_input_names_the_cause(model, tmp_path, open_model):
    def fails(path, cause):
        with pytest.raises(OSError, match=cause):
            open_model(path)

    fails(tmp_path / "absent", "does not exist")
    fails(model / "variables", "is a checkpoint")
    model = model.rename(tmp_path / "12")
    fails(tmp_path, "Serving base directory.*12")
    (tmp_path / "m.h5").write_bytes(b"\x89HDF\r\n\x1a\n")
    fails(tmp_path / "m.h5", "Keras")
    graph_def = tf.saved_model.read(model).meta_graph().proto.graph_def
    fails(tf.train.write_graph(graph_def, tmp_path, "frozen.pb", as_text=False), "frozen graph")
    file = model / "saved_model.pb"
    for content, cause in [
        (file.read_bytes()[:-20], "truncated"),
        (file.read_bytes()[:2], "truncated"),
        (b"", "empty"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
    ]:
        file.write_bytes(content)
        fails(model, cause)


def test_missing_variables_are_not_taken_for_none(model):
    tf.io.gfile.rmtree(model / "variables")
    assert DEFAULT in tf.saved_model.read(model).signatures
    with pytest.raises(tf.errors.NotFoundError, match=r"variables\.index is missing"):
        len(tf.saved_model.read(model).variables)


def test_a_second_save_adds_the_text_form_and_leaves_the_assets(tmp_path):
    tf.io.write_file(tmp_path / "words" / "a.txt", "tea")
    builder = tf.saved_model.Builder(tmp_path / "model")
    with tf.Session(graph=tf.Graph()) as sess:
        builder.add_meta_graph_and_variables(
            sess, ["serve"], {}, [tf.constant(f"{tmp_path}/words")]
        )
    builder.save()
    builder.save(as_text=True)
    names = {Path(name).as_posix() for name in files(tmp_path / "model")}
    assert names == {"assets/words/a.txt", "saved_model.pb", "saved_model.pbtxt"}


def test_the_working_directory_is_copied_to_a_url_and_not_into_itself(model, monkeypatch):
    monkeypatch.chdir(model)
    target = f"ram://{model.parent.name}/copy"
    tf.saved_model.edit_signatures(".", target, drop="parts")
    check_runs(target)
    tf.io.gfile.rmtree(target)
    with pytest.raises(ValueError, match="inside the model"):
        tf.saved_model.edit_signatures(".", "copy", drop="parts")
