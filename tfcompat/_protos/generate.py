"""Compile schemas/ into the descriptor set, the index, the *_pb2 modules and their stubs.

Run `python -m tfcompat._protos.generate` after changing a .proto file. It needs grpcio-tools.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from google.protobuf import wrappers_pb2
from google.protobuf.descriptor_pb2 import DescriptorProto, FileDescriptorProto, FileDescriptorSet

from tfcompat._protos._paths import our_module
from tfcompat._protos._stubs import messages_stub, module_stub, top_level

ROOT = Path(__file__).parents[2]
_PROTOS = Path("tfcompat", "_protos")
_NOTICE = "# Written by tfcompat._protos.generate. Do not edit.\n"
_STUB_NOTICE = _NOTICE + "# ruff: noqa\n# fmt: off\n"
_MODULE = '''\
"""The definitions of {file}."""

from tfcompat._protos._pool import exports as _exports

globals().update(_exports("{file}"))
'''


def compile_schemas(schemas: Path) -> FileDescriptorSet:
    """Run protoc on every .proto file under `schemas`."""
    names = sorted(path.relative_to(schemas).as_posix() for path in schemas.rglob("*.proto"))
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "descriptors")
        protoc = [sys.executable, "-m", "grpc_tools.protoc", f"-I{schemas}", f"-o{output}"]
        subprocess.run([*protoc, *names], check=True)
        compiled = FileDescriptorSet.FromString(output.read_bytes())
    for file in compiled.file:
        _drop_default_json_names(file.message_type)
    return FileDescriptorSet(file=sorted(compiled.file, key=lambda file: file.name))


def _drop_default_json_names(messages: Iterable[DescriptorProto]) -> None:
    # protoc spells out even the default names, which protobuf derives when it loads a file.
    for message in messages:
        for field in message.field:
            if field.json_name == re.sub("_+(.?)", lambda match: match[1].upper(), field.name):
                field.ClearField("json_name")
        _drop_default_json_names(message.nested_type)


def _index(files: Sequence[FileDescriptorProto]) -> str:
    # Google's types are listed so that pickle can find the private pool's copies of them.
    wrappers = wrappers_pb2.DESCRIPTOR
    file_of = dict.fromkeys(sorted(wrappers.message_types_by_name), wrappers.name)
    file_of["Any"] = "google/protobuf/any.proto"
    for file in files:
        for name in top_level(file):
            if file_of.setdefault(name, file.name) != file.name:
                raise ValueError(f"{name} is defined in both {file_of[name]} and {file.name}.")
    rows = "".join(f'    "{name}": "{file}",\n' for name, file in file_of.items())
    return f'"""The file that defines each top-level name."""\n\nFILE_OF = {{\n{rows}}}\n'


def outputs(compiled: FileDescriptorSet) -> dict[Path, bytes]:
    """Return the contents of each generated file, by its path from the root."""
    files = {file.name: file for file in compiled.file}
    texts = {
        _PROTOS / "_index.py": _STUB_NOTICE + _index(compiled.file),
        _PROTOS / "_messages.pyi": _STUB_NOTICE + messages_stub(compiled.file),
    }
    for name, file in files.items():
        if module := our_module(name):
            path = Path(*module.split("."))
            exposed = [file, *(files[file.dependency[i]] for i in file.public_dependency)]
            texts[path.with_suffix(".py")] = _NOTICE + _MODULE.format(file=name)
            texts[path.with_suffix(".pyi")] = _STUB_NOTICE + module_stub(exposed)
    contents = {path: text.encode() for path, text in texts.items()}
    return {**contents, _PROTOS / "descriptors.binpb": compiled.SerializeToString()}


def main(arguments: Sequence[str] | None = None, root: Path = ROOT) -> int:
    """Bring the generated files up to date or, with --check, report those that are not."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; fail if out of date")
    check = parser.parse_args(arguments).check
    compiled = compile_schemas(root / _PROTOS / "schemas")
    wanted = {root / path: content for path, content in outputs(compiled).items()}
    stale = [path for path in wanted if not path.exists() or path.read_bytes() != wanted[path]]
    modules = (
        path for glob in ("*_pb2.py", "*_pb2.pyi") for path in root.glob(f"tfcompat/**/{glob}")
    )
    stale += [path for path in modules if path not in wanted]
    for path in stale:
        if check:
            print(f"{path.relative_to(root)} is out of date")
        elif path in wanted:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(wanted[path])
        else:
            path.unlink()
    if check and stale:
        print("Run `python -m tfcompat._protos.generate`.")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
