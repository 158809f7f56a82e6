"""One suite for a local folder, `ram://` and S3."""

import random
import socket

import numpy as np
import pytest

import tfcompat as tf
from tfcompat import errors
from tfcompat._files import patterns, transfers
from tfcompat.io import gfile

RECORDS = [random.Random(size).randbytes(size) for size in (0, 9, 200_000, 40_000, *range(500))]


def put(root, *names):
    for name in names:
        tf.io.write_file(f"{root}/{name}", name)


def text(path):
    with gfile.GFile(path) as file:
        return file.read()


def tree(root):
    """Every file, and every empty folder with a slash."""
    return sorted(
        f"{folder}/{name}".removeprefix(f"{root}/")
        for folder, folders, files in gfile.walk(root)
        for name in files or [""] * (not folders)
    )


def test_names_are_literal(root):
    put(root, "run[1]/a*", "run[1]/ab", "run1/a*", "a::b #%20?/c")
    gfile.rename(f"{root}/run[1]/a*", f"{root}/run[1]/[c]")
    gfile.rename(f"{root}/run[1]", f"{root}/ru?1")
    assert tree(root) == ["a::b #%20?/c", "ru?1/[c]", "ru?1/ab", "run1/a*"]
    gfile.rmtree(f"{root}/ru?1")
    assert tree(root) == ["a::b #%20?/c", "run1/a*"]


def test_glob(root):
    put(root, "s0", "s1", ".s", "s*", "d/s0", "d/e/s0")
    for pattern, expected in {
        "s[^0]": ["s*", "s1"],
        "*s": [".s"],
        r"s\*": ["s*"],
        "**/s0": ["d/s0"],
        "?/*/s[[:digit:]]": ["d/e/s0"],
        "*/": ["d"],
        "s0/*": [],
        "missing/*": [],
    }.items():
        assert gfile.glob(f"{patterns.escape(root)}/{pattern}") == [f"{root}/{n}" for n in expected]


@pytest.mark.parametrize(
    ("pattern", "matching", "other"),
    [
        ("[]a]", "]", "b"),
        ("[!]a]", "b", "]"),
        ("[a-c-]", "-", "d"),
        ("[c-a]*", None, "b"),
        ("[a", "[a", "a"),
        (r"\^[\]]", "^]", "a]"),
        ("*a*ab*b", "aaabb", "aab"),
        ("*a" * 30 + "b", "a" * 99 + "b", "a" * 99),
    ],
)
def test_patterns(pattern, matching, other):
    matches = patterns.matcher(pattern)
    assert (matching is None or matches(matching)) and not matches(other)


def test_folders(root):
    gfile.makedirs(f"{root}/a/empty")
    gfile.mkdir(f"{root}/a/b")
    assert gfile.listdir(f"{root}/a/b") == []
    put(root, "a/b/f", "ab")
    gfile.rename(f"{root}/a", f"{root}/z")
    assert tree(root) == ["ab", "z/b/f", "z/empty/"]
    assert gfile.listdir(f"{root}/z/b/") == ["f"]
    assert gfile.stat(f"{root}/z").is_directory and gfile.stat(f"{root}/ab").length == 2


def test_errors(root):
    put(root, "f", "d/f", "e/f")
    for call, names, error in [
        (text, ["missing"], errors.NotFoundError),
        (text, ["d"], errors.FailedPreconditionError),
        (lambda path: gfile.GFile(path, "w").write("a"), ["d"], errors.FailedPreconditionError),
        (lambda path: gfile.GFile(path, "r+").read(), ["missing"], errors.NotFoundError),
        (gfile.remove, ["missing"], errors.NotFoundError),
        (gfile.remove, ["d"], (errors.FailedPreconditionError, errors.PermissionDeniedError)),
        (gfile.rmtree, ["missing"], errors.NotFoundError),
        (gfile.listdir, ["f"], errors.NotFoundError),
        (gfile.makedirs, ["f"], errors.FailedPreconditionError),
        (gfile.mkdir, ["missing/a"], errors.NotFoundError),
        (gfile.copy, ["f", "d/f"], errors.AlreadyExistsError),
        (gfile.rename, ["missing", "a"], errors.NotFoundError),
        (gfile.rename, ["d", "d/a"], errors.InvalidArgumentError),
        (lambda *paths: gfile.rename(*paths, True), ["d", "e"], errors.FailedPreconditionError),
        (lambda *paths: gfile.rename(*paths, True), ["f", "e"], errors.FailedPreconditionError),
    ]:
        with pytest.raises(error):
            call(*(f"{root}/{name}" for name in names))
    assert tree(root) == ["d/f", "e/f", "f"]


@pytest.mark.parametrize(
    ("mode", "expected"), [("a", "oldN"), ("a+", "oldN"), ("r+", "Nld"), ("w+", "N"), ("w", "N")]
)
def test_modes(root, mode, expected):
    tf.io.write_file(path := f"{root}/f", "old")
    with gfile.GFile(path, mode) as file:
        file.write("N")
        assert file.size() == len(expected)
        if "+" in mode:
            file.seek(0)
            assert file.readline() == expected
        file.flush()
        assert text(path) == expected
    assert text(path) == expected


def test_copying_between_file_systems(root, tmp_path):
    with gfile.GFile(f"{root}/a.npz", "wb") as file:
        np.savez(file, x=np.arange(3))
    gfile.copy(f"{root}/a.npz", tmp_path / "local")
    gfile.copy(tmp_path / "local", f"{root}/b.npz")
    assert np.load(gfile.GFile(f"{root}/b.npz", "rb"))["x"].tolist() == [0, 1, 2]


@pytest.mark.parametrize("kind", ["", "GZIP"])
def test_readers_of_records_keep_their_own_place(root, kind):
    with tf.io.TFRecordWriter(f"{root}/a", kind) as writer:
        for record in RECORDS:
            writer.write(record)
    first = tf.compat.v1.io.tf_record_iterator(f"{root}/a", kind)
    second = tf.data.TFRecordDataset(f"{root}/a", kind).as_numpy_iterator()
    assert list(zip(first, second, strict=True)) == list(zip(RECORDS, RECORDS, strict=True))


def test_a_reader_follows_a_log(root):
    writer = tf.summary.create_file_writer(root)
    events = tf.compat.v1.train.summary_iterator(f"{root}/{gfile.listdir(root)[0]}")
    assert [event.file_version for event in events] == ["brain.Event:2"]
    for step in 1, 2:
        with writer.as_default():
            tf.summary.scalar("loss", 0.5, step)
            tf.summary.flush()
        assert [event.step for event in events] == [step]
    writer.close()


def test_a_saver_keeps_the_latest_checkpoints(root):
    variable = tf.Variable(0)
    saver = tf.compat.v1.train.Saver({"v": variable}, max_to_keep=1)
    for step in 1, 2, 2:
        variable.assign_add(1)
        assert saver.save(None, f"{root}/c", step) == tf.train.latest_checkpoint(root)
    assert tree(root) == ["c-2.data-00000-of-00001", "c-2.index", "checkpoint"]
    assert tf.train.load_variable(root, "v") == 3


def test_an_export(root):
    with tf.Session(graph=tf.Graph()) as sess:
        x, scale = tf.placeholder(tf.float32, []), tf.Variable(2.0)
        sess.run(scale.initializer)
        tf.saved_model.simple_save(sess, f"{root}/1", {"x": x}, {"y": x * scale})
    tf.saved_model.edit_signatures(f"{root}/1", f"{root}/2", rename={"serving_default": "f"})
    assert tf.saved_model.load(f"{root}/2").signatures["f"](x=3.0)["y"].numpy() == 6
    tf.saved_model.save(tf.train.Checkpoint(v=tf.Variable(7)), f"{root}/2")
    assert tf.saved_model.load(f"{root}/2").v.numpy() == 7
    assert gfile.listdir(f"{root}/2") == ["assets", "saved_model.pb", "variables"]


@pytest.mark.slow
class TestObjectStore:
    def test_what_others_write_is_seen(self, s3):
        for key in "poll/", "poll/a":
            s3.put_object(Bucket="bucket", Key=key, Body=b"")
        assert gfile.listdir("s3://bucket/poll") == ["a"]
        s3.put_object(Bucket="bucket", Key="poll/b", Body=b"")
        assert gfile.listdir("s3://bucket/poll") == ["a", "b"]
        with pytest.raises(errors.AlreadyExistsError):
            gfile.copy("s3://bucket/poll/a", "s3://bucket/poll/b")

    @pytest.mark.parametrize("path", ["s3://typo", "s3://typo/a"])
    def test_no_bucket_is_made(self, s3, path):
        for call in gfile.makedirs, lambda path: tf.io.TFRecordWriter(f"{path}/f"):
            with pytest.raises(errors.NotFoundError):
                call(path)
        assert [each["Name"] for each in s3.list_buckets()["Buckets"]] == ["bucket"]

    def test_files_left_open_are_sent_at_exit(self, s3, run_python):
        program = """
import tfcompat as tf
file, writer = tf.io.gfile.GFile("s3://bucket/a", "w"), tf.io.TFRecordWriter("s3://bucket/b")
file.write("text"), writer.write(b"record")
tf.summary.create_file_writer("s3://bucket/logs").set_as_default()
tf.summary.scalar("loss", 1.0, 7)
"""
        done = run_python("-c", program)
        assert (done.returncode, done.stderr) == (0, "")
        assert text("s3://bucket/a") == "text"
        assert list(tf.compat.v1.io.tf_record_iterator("s3://bucket/b")) == [b"record"]
        (log,) = gfile.glob("s3://bucket/logs/*")
        assert [event.step for event in tf.compat.v1.train.summary_iterator(log)] == [0, 7]

    def test_a_refused_connection(self, s3, run_python):
        with socket.socket() as deaf:
            deaf.bind(("127.0.0.1", 0))
            done = run_python(
                "-c",
                "import s3fs, tfcompat as tf; s3fs.S3FileSystem.retries = 1\n"
                "tf.io.gfile.exists('s3://bucket/a')",
                FSSPEC_S3_ENDPOINT_URL=f"http://127.0.0.1:{deaf.getsockname()[1]}",
                AWS_MAX_ATTEMPTS="1",
            )
        assert "UnavailableError: s3://bucket/a" in done.stderr.splitlines()[-1]

    @pytest.mark.parametrize("order", [1, -1, 7])
    def test_a_checkpoint_is_fetched_about_once(self, s3, monkeypatch, order):
        tensors = {f"v{n:02}": np.full(1 << 14, n, np.float32) for n in range(20)}
        prefix = tf.train.write_checkpoint(f"s3://bucket/weights/{order}", tensors)
        sizes, fetch = [], transfers._fetch
        monkeypatch.setattr(transfers, "_fetch", lambda *a: sizes.append(a[2]) or fetch(*a))
        reader = tf.train.load_checkpoint(prefix)
        for n in range(20):
            assert reader.get_tensor(f"v{n * order % 20:02}")[-1] == n * order % 20
        assert 20 << 16 <= sum(sizes) < 22 << 16
