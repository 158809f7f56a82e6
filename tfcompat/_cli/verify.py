"""`tfcompat verify`."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator

from tfcompat import _protos, limits
from tfcompat._cli import _EXPECTED, _folders, _words
from tfcompat._cli._arguments import Failure, Parser, add_json
from tfcompat._cli._detect import Found, expand, identify
from tfcompat._cli._output import Report, print_json, print_line, progress
from tfcompat._cli._scan import scan
from tfcompat._cli._show_models import open_lite
from tfcompat._cli._weights import constants, read_tensor, variables
from tfcompat._files import gfile
from tfcompat._graph import signatures
from tfcompat._models import checkpoints, mistakes, view
from tfcompat._models.bundle import Checkpoint
from tfcompat._models.checkpoints import open_checkpoint

_NO_CHECKSUMS = "; the format has no checksums"


def add_arguments(parser: Parser) -> None:
    parser.add_argument("paths", metavar="PATH", nargs="+")
    add_json(parser)


def command(paths: list[str], as_json: bool) -> None:
    """Check every checksum, and that no file is cut short.

    PATH is anything that `tfcompat show` opens. Fails, after trying all, if any is not whole.
    """
    results: list[Report] = []
    checked: dict[str, str] = {}  # A checkpoint's files all stand for the same one.
    given = expand(paths)
    for path in given:
        try:
            found = identify(path)
            if found.path not in checked:
                checked[found.path] = _verify(found)
            ok, detail = True, checked[found.path] + _rest(path, found)
        except _EXPECTED as error:
            ok, detail = False, str(error)
        results.append({"path": path, "ok": ok, "detail": detail})
        if not as_json and (ok or len(given) > 1):  # A lone failure is the command's error.
            said = detail if detail.startswith(path) else f"{path}: {detail}"
            print_line(f"{'ok' if ok else 'FAILED':8}{said}")
    if as_json:
        print_json(results)
    if failed := [result["detail"] for result in results if not result["ok"]]:
        many = f"{len(failed)} of {len(results)} failed."
        raise Failure(many if len(results) > 1 else failed[0])


def _verify(found: Found) -> str:
    """Raise unless it is whole, and say what was checked."""
    if found.kind == "records":
        if not gfile.stat(found.path).length:
            raise ValueError(f"{found.path} is empty, so there is nothing to check.")
        return _words.count(_count(found), "record")
    if found.kind == "dataset":
        return _dataset(_folders.read_dataset(found.path))
    if found.kind == "logs":
        return _logs(found.path)
    if found.kind == "checkpoint":
        return _checkpoint(open_checkpoint(found.path))
    if found.kind == "saved_model":
        return _saved_model(found)
    if found.kind == "lite":
        open_lite(found.path)
        return "LiteRT loads it" + _NO_CHECKSUMS
    if found.kind in ("graph", "meta_graph"):
        graph_def = found.message if found.kind == "graph" else found.message.graph_def
        left = _graph(found.path, graph_def)
        return _words.count(len(graph_def.node), "node") + _NO_CHECKSUMS + _unread(left)
    array, dtype = read_tensor(found)
    if found.kind == "tensor" and array.size:
        stored = {field.name for field, _ in found.message.ListFields()}
        if stored <= {"dtype", "tensor_shape", "version_number"}:  # Readers would give zeros.
            raise ValueError(f"{found.path} has a shape but no values. It may be cut short.")
    return f"{dtype.name} {_words.shape(array.shape)}" + _NO_CHECKSUMS


def _count(found: Found) -> int:
    return sum(map(len, scan([found])))


def _dataset(info: _folders.Dataset) -> str:
    if info.file_format != "tfrecord":
        raise ValueError(f"The dataset's files are {info.file_format}; only TFRecords are checked.")
    shards = {path: length for split in info.splits.values() for path, length in split.items()}
    if not shards:
        raise ValueError(f"The dataset's {_folders.INFO} lists no shards.")
    for path, length in shards.items():
        if not gfile.exists(path):
            raise FileNotFoundError(f"The dataset's shard {path} is missing.")
        if (count := _count(Found("records", path))) != length:
            raise ValueError(f"{path} has {count:,} records, where {length:,} are listed.")
    counts = (len(info.splits), "split"), (len(shards), "shard"), (sum(shards.values()), "example")
    return ", ".join(_words.count(*each) for each in counts)


def _logs(folder: str) -> str:
    paths = [path for run in _folders.runs_in(folder).values() for path in run]
    events = sum(_count(Found("records", path)) for path in paths)
    return f"{_words.count(events, 'event')} in {_words.count(len(paths), 'file')}" if paths else ""


def _checkpoint(checkpoint: Checkpoint) -> str:
    weights = list(variables(checkpoint))
    with progress(sum(each.nbytes or 0 for each in weights)) as advance:
        for each in weights:
            checkpoint.verify(each.name)
            advance(each.nbytes or 0)
    return _words.count(len(weights), "variable")


def _rest(path: str, found: Found) -> str:
    """Check what else the user's path stands for, beside the one checkpoint that it opens."""
    if found.kind != "checkpoint":
        return ""
    if gfile.isdir(path):
        others = [p for p in checkpoints.prefixes_in(path) if _name(p) != _name(found.path)]
        for prefix in others:
            _checkpoint(open_checkpoint(prefix))
        more = _words.count(len(others), "other checkpoint")
        said = f" in {_name(found.path)}, and {more}" if others else ""
        return f"{said}; {logs}" if (logs := _logs(path)) else said
    shard = re.search(r"\.data-(\d+)-of-(\d+)$", path)
    count = open_checkpoint(found.path)._shard_count if shard else 0
    if shard and not (int(shard[1]) < int(shard[2]) == count and gfile.exists(path)):
        raise ValueError(f"{path} is not one of the files of the checkpoint {found.path}.")
    return ""


def _name(prefix: str) -> str:
    return os.path.basename(prefix)


def _unread(count: int) -> str:
    return f"; {_words.count(count, 'constant')} could not be read" if count else ""


def _check_inputs(path: str, nodes: Iterable[_protos.NodeDef], names: set[str]) -> None:
    names = names | {node.name for node in nodes}
    for node in nodes:
        for name in node.input:
            if name.lstrip("^").partition(":")[0] not in names:
                raise ValueError(
                    f"{path} lacks {name!r}, an input of {node.name!r}. It may be cut short."
                )


def _called(nodes: Iterable[_protos.NodeDef]) -> Iterator[str]:
    for node in nodes:
        for value in node.attr.values():
            yield from (each.name for each in (value.func, *value.list.func) if each.name)


def _graph(path: str, graph_def: _protos.GraphDef) -> int:
    """Returns how many constants are too large to check, or have no NumPy form."""
    functions = {each.signature.name: each for each in graph_def.library.function}
    bodies = [(graph_def.node, set[str]())]
    bodies += [(f.node_def, {a.name for a in f.signature.input_arg}) for f in functions.values()]
    for nodes, arguments in bodies:
        _check_inputs(path, nodes, arguments)
        for name in _called(nodes):
            if name not in functions and not signatures.find(name):
                raise ValueError(f"{path} lacks the function {name!r}. It may be cut short.")
    left = 0
    for each in constants(graph_def):
        try:
            if each.dtype.is_numpy_compatible and (each.nbytes or 0) <= limits.get().fill_bytes:
                each.read()
            else:
                left += 1
        except ValueError as error:
            raise ValueError(f"Cannot read the constant {each.name!r} of {path}: {error}") from None
    return left


def _saved_model(found: Found) -> str:
    model = view.SavedModel(found.path)
    left = sum(_graph(model.file, graph.proto.graph_def) for graph in model.meta_graphs)
    assets = sorted({asset.path for graph in model.meta_graphs for asset in graph.assets})
    for path in assets:
        if not gfile.exists(path):
            raise FileNotFoundError(f"The model's asset {path} is missing.")
        if not gfile.isdir(path) and "Git LFS" in (cause := mistakes.of_file(path) or ""):
            raise ValueError(cause)
    graphs = _words.count(len(model.meta_graphs), "graph")
    parts = f"{graphs}, {_checkpoint(model.variables)}, {_words.count(len(assets), 'asset')}"
    return f"{parts}; only variables have checksums{_unread(left)}"
