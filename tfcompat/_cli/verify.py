"""`tfcompat verify`."""

from __future__ import annotations

import click

from tfcompat import _protos, limits
from tfcompat._cli import _EXPECTED, _words
from tfcompat._cli._detect import Found, expand, identify
from tfcompat._cli._output import Report, json_option, print_json, print_line, printable, progress
from tfcompat._cli._scan import scan
from tfcompat._cli._show_models import open_lite
from tfcompat._cli._weights import constants, read_tensor, variables
from tfcompat._files import gfile
from tfcompat._models import view
from tfcompat._models.bundle import Checkpoint
from tfcompat._models.nodes import node_name

_NO_CHECKSUMS = "; the format has no checksums"


@click.command("verify")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@json_option
def command(paths: tuple[str, ...], as_json: bool) -> None:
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
            ok, detail = True, checked[found.path]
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
        raise click.ClickException(many if len(results) > 1 else printable(failed[0]))


def _verify(found: Found) -> str:
    """Raise unless it is whole, and say what was checked."""
    if found.kind == "records":
        return _words.count(sum(map(len, scan([found]))), "record")
    if found.kind == "checkpoint":
        return _checkpoint(Checkpoint(found.path))
    if found.kind == "saved_model":
        return _saved_model(found)
    if found.kind == "lite":
        open_lite(found.path)
        return "LiteRT loads it" + _NO_CHECKSUMS
    if found.kind in ("graph", "meta_graph"):
        graph_def = found.message if found.kind == "graph" else found.message.graph_def
        _graph(found.path, graph_def)
        return _words.count(len(graph_def.node), "node") + _NO_CHECKSUMS
    array, dtype = read_tensor(found)
    if found.kind == "tensor" and array.size:
        stored = {field.name for field, _ in found.message.ListFields()}
        if stored <= {"dtype", "tensor_shape", "version_number"}:  # Readers would give zeros.
            raise ValueError(f"{found.path} has a shape but no values. It may be cut short.")
    return f"{dtype.name} {_words.shape(array.shape)}" + _NO_CHECKSUMS


def _checkpoint(checkpoint: Checkpoint) -> str:
    weights = list(variables(checkpoint))
    with progress(sum(each.nbytes or 0 for each in weights)) as advance:
        for each in weights:
            checkpoint.verify(each.name)
            advance(each.nbytes or 0)
    return _words.count(len(weights), "variable")


def _graph(path: str, graph_def: _protos.GraphDef) -> None:
    names = {node.name for node in graph_def.node}
    for node in graph_def.node:
        for name in node.input:
            if node_name(name) not in names:
                raise ValueError(
                    f"{path} lacks {name!r}, an input of {node.name!r}. It may be cut short."
                )
    for each in constants(graph_def):
        try:
            if each.dtype.is_numpy_compatible and (each.nbytes or 0) <= limits.get().fill_bytes:
                each.read()
        except ValueError as error:
            raise ValueError(f"Cannot read the constant {each.name!r} of {path}: {error}") from None


def _saved_model(found: Found) -> str:
    model = view.SavedModel(found.path)
    for graph in model.meta_graphs:
        _graph(model.file, graph.proto.graph_def)
    assets = sorted({asset.path for graph in model.meta_graphs for asset in graph.assets})
    for path in assets:
        if not gfile.exists(path):
            raise FileNotFoundError(f"The model's asset {path} is missing.")
    graphs = _words.count(len(model.meta_graphs), "graph")
    return f"{graphs}, {_checkpoint(model.variables)}, {_words.count(len(assets), 'asset')}"
