import pytest

pytest.importorskip("grpc_tools")

from tfcompat._protos import generate


def test_check_fails_until_the_files_are_regenerated(tmp_path, capsys):
    schema = tmp_path / "tfcompat/_protos/schemas/tensorflow/core/one.proto"
    schema.parent.mkdir(parents=True)
    schema.write_text('syntax = "proto3"; package tensorflow; message One { int32 a = 1; }')
    assert generate.main([], tmp_path) == 0
    assert generate.main(["--check"], tmp_path) == 0

    schema.rename(schema.with_name("two.proto"))
    assert generate.main(["--check"], tmp_path) == 1
    report = capsys.readouterr().out
    assert all(name in report for name in ("one_pb2.py", "two_pb2.pyi", "descriptors.binpb"))
    assert (tmp_path / "tfcompat/core/one_pb2.py").exists()

    assert generate.main([], tmp_path) == 0
    modules = sorted(path.name for path in (tmp_path / "tfcompat/core").iterdir())
    assert modules == ["two_pb2.py", "two_pb2.pyi"]
