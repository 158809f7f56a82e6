"""Files and records in an archive, and on a web server on loopback."""

import functools
import http.server
import random
import sys
import threading

import pytest

import tfcompat as tf
from tfcompat.io import gfile

RECORDS = [random.Random(size).randbytes(size) for size in (0, 9, 200_000, 40_000, *range(500))]
SIGNED = "/signed?key=a%2Fb%3a&sum=c%3D"


def write(path, kind=""):
    with tf.io.TFRecordWriter(path, kind) as writer:
        for record in RECORDS:
            writer.write(record)


def records(path, kind=""):
    return tf.compat.v1.io.tf_record_iterator(path, kind)


def test_a_chained_url(tmp_path):
    import zipfile

    write(tmp_path / "a")
    with zipfile.ZipFile(tmp_path / "shards.zip", "w") as archive:
        archive.write(tmp_path / "a", "train/a")
    (url,) = gfile.glob(f"zip://train/*::file://{tmp_path}/shards.zip")
    assert list(records(url)) == RECORDS


def test_an_unknown_scheme():
    assert "memory" in gfile.get_registered_schemes()
    with pytest.raises(tf.errors.UnimplementedError, match="nowhere://a"):
        gfile.exists("nowhere://a")


class Handler(http.server.SimpleHTTPRequestHandler):
    """The standard server, which knows no ranges, with a few special names."""

    def do_GET(self):
        wanted = self.headers.get("Range")
        if self.path == "/forbidden":
            self.send_error(403)
        elif self.path.startswith("/signed"):
            self.answer(200 if self.path == SIGNED else 403, b"a", 1)
        elif self.path == "/moved":
            self.send_response(302)
            self.send_header("Location", SIGNED)
            self.end_headers()
        elif self.path == "/dropped":
            self.answer(200, b"", 1000)
        elif self.path == "/ranged" and wanted:
            rest = b"0123456789"[int(wanted[6:-1]) :]
            self.answer(206 if rest else 416, rest, len(rest))
        else:
            super().do_GET()

    def answer(self, status, body, length):
        self.send_response(status)
        self.send_header("Content-Length", str(length))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def site(tmp_path):
    pytest.importorskip("aiohttp")
    handler = functools.partial(Handler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("kind", ["", "GZIP", "ZLIB"])
def test_records_over_http(site, tmp_path, kind):
    write(tmp_path / "a", kind)
    assert list(records(f"{site}/a?signature=1", kind)) == RECORDS


def test_a_damaged_stream_over_http(site, tmp_path):
    write(tmp_path / "a", "GZIP")
    (tmp_path / "a").write_bytes((tmp_path / "a").read_bytes()[:-8] + bytes(8))
    found = []
    with pytest.raises(tf.errors.DataLossError, match=site):
        found.extend(records(f"{site}/a", "GZIP"))
    assert found == RECORDS


@pytest.mark.parametrize("name", ["plain", "ranged"])
def test_seeking_over_http(site, tmp_path, name):
    (tmp_path / name).write_bytes(b"0123456789")
    with gfile.GFile(f"{site}/{name}", "rb") as file:
        file.seek(-3, 2)
        assert (file.read(), file.tell(), file.size()) == (b"789", 10, 10)
        file.seek(2)
        assert file.read(2) == b"23"
        file.seek(99)
        assert file.read() == b""


def test_gfile_over_http(site, tmp_path):
    tf.io.write_file(tmp_path / "d" / "a.txt", "one\ntwo\n")
    assert list(gfile.GFile(f"{site}/d/a.txt")) == ["one\n", "two\n"]
    assert gfile.listdir(f"{site}/d") == ["a.txt"]
    assert gfile.glob(f"{site}/d/*.txt") == [f"{site}/d/a.txt"]
    assert gfile.isdir(f"{site}/d") and not gfile.isdir(f"{site}/d/a.txt")
    assert not gfile.exists(f"{site}/d/b.txt")


@pytest.mark.parametrize(
    ("name", "error"),
    [
        ("missing", tf.errors.NotFoundError),
        ("forbidden", tf.errors.PermissionDeniedError),
        ("dropped", tf.errors.UnavailableError),
    ],
)
def test_http_failures(site, name, error):
    with pytest.raises(error, match=f"{site}/{name}"):
        list(records(f"{site}/{name}"))


def test_http_is_read_only(site):
    with pytest.raises(tf.errors.UnimplementedError, match="read-only"):
        tf.io.TFRecordWriter(f"{site}/a")


@pytest.mark.parametrize("path", [SIGNED, "/moved"])
def test_a_signed_url_is_sent_as_it_is(site, path):
    assert tf.io.read_file(site + path).numpy() == b"a"


def test_names_that_a_url_must_escape(site, tmp_path):
    tf.io.write_file(tmp_path / "d" / "é b.txt", "a")
    assert gfile.glob(f"{site}/d/é *") == [f"{site}/d/é b.txt"]
    for name in "é b.txt", "%C3%A9%20b.txt":
        assert tf.io.read_file(f"{site}/d/{name}").numpy() == b"a"


def test_without_fsspec_ram_works_and_other_urls_name_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "fsspec", None)
    write("ram://alone/records")
    assert list(tf.data.TFRecordDataset("ram://alone/records").as_numpy_iterator()) == RECORDS
    assert not gfile.exists("run::1")
    assert gfile.get_registered_schemes() == ["", "file", "ram"]
    for url, extra in ("zip://a::b.zip", "urls"), ("http://127.0.0.1/a", "http"):
        with pytest.raises(tf.errors.UnimplementedError, match=rf"tfcompat\[{extra}\]"):
            tf.io.read_file(url)
