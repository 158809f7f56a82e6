"""Opens the signature of a model that `predict` or `convert` is to work on."""

from __future__ import annotations

from collections.abc import Sequence

from tfcompat import _protos
from tfcompat._cli._arguments import Parser, UsageError
from tfcompat._cli._detect import Found
from tfcompat._graph.function import needed
from tfcompat._graph.graph import Graph, GraphKeys
from tfcompat._graph.importer import import_graph_def
from tfcompat._graph.session import Session
from tfcompat._models import objects, view
from tfcompat._models.loaded_functions import Signature, Unusable
from tfcompat._models.saver import import_meta_graph
from tfcompat._models.tensor_info import build_tensor_info

_DEFAULT = "serving_default"


def add_arguments(parser: Parser) -> None:
    """Gives a command the parameters `key`, `tag_set` and `fetches`."""
    key = "--signature", "--signature_def", "--signature-def"
    parser.add_argument(*key, dest="key", help=f"A SavedModel's signature, if not {_DEFAULT}.")
    parser.add_argument("--tag_set", "--tag-set", metavar="TAG,...", help="A SavedModel's graph.")
    parser.add_argument(
        "--fetch",
        dest="fetches",
        metavar="TENSOR",
        action="append",
        default=[],
        help="An output of a graph that has no signatures.",
    )


def _of_saved_model(path: str, key: str | None, tag_set: str | None) -> Signature:
    tags = None if tag_set is None else {tag.strip() for tag in tag_set.split(",")} - {""}
    model = view.read(path)
    if tags is None and frozenset({"serve"}) in model.tag_sets:
        tags = {"serve"}
    if len(model.tag_sets) > 1 if tags is None else tags not in model.tag_sets:
        known = ", ".join(repr(",".join(sorted(each))) for each in model.tag_sets)
        raise ValueError(f"Choose one of the model's tag sets with --tag-set: {known}.")
    signatures = objects.load(path, tags).signatures
    if key is None and len(signatures) == 1:
        (key,) = signatures
    if (found := signatures.get(_DEFAULT if key is None else key)) is None:
        known = ", ".join(map(repr, sorted(signatures))) or "none"
        raise ValueError(f"Choose one of the model's signatures with --signature; it has {known}.")
    signature: Signature = found() if isinstance(found, Unusable) else found
    return signature


def _of_graph(found: Found, fetches: Sequence[str]) -> Signature:
    """Its inputs are the placeholders that the fetches need."""
    session = Session(graph=(graph := Graph()))
    with graph.as_default():
        if found.kind == "graph":
            import_graph_def(found.message, name="")
        elif saver := import_meta_graph(found.path):
            saver.restore(session, found.path.removesuffix(".meta"))
    ops = graph.get_operations()
    tables = graph.get_collection(GraphKeys.TABLE_INITIALIZERS)
    session.run(tables or [op for op in ops if op.name == "init_all_tables"])
    if not fetches:
        used = {tensor.op for op in ops for tensor in op.inputs}
        used.update(each for op in ops for each in op.control_inputs)
        fetches = [op.name for op in ops if op.outputs and op.inputs and op not in used]
        if len(fetches) != 1:
            raise ValueError(
                "Name the outputs with --fetch. `tfcompat show` lists the likely ones."
            )
    proto = _protos.SignatureDef()
    try:
        outputs = [
            graph.get_tensor_by_name(name if ":" in name else f"{name}:0") for name in fetches
        ]
    except KeyError as error:
        raise ValueError(error.args[0]) from None
    with graph.as_default():
        for name, tensor in zip(fetches, outputs, strict=True):
            proto.outputs[name].CopyFrom(build_tensor_info(tensor))
        for op in needed([], outputs):
            if op.type == "Placeholder":
                proto.inputs[op.name].CopyFrom(build_tensor_info(op.outputs[0]))
    return objects.graph_signature(session, "graph", view.Signature.from_proto(proto))


def open_signature(
    found: Found, key: str | None, tag_set: str | None, fetches: Sequence[str]
) -> Signature:
    if found.kind == "saved_model":
        if fetches:
            raise UsageError("--fetch is for graphs. A SavedModel has --signature.")
        return _of_saved_model(found.path, key, tag_set)
    if (key, tag_set) != (None, None):
        raise UsageError("--signature and --tag-set are for SavedModels.")
    if found.kind not in ("graph", "meta_graph"):
        raise ValueError(
            f"{found.path} is not a model that can be run. Name a SavedModel, a frozen graph, or "
            "a checkpoint's .meta file."
        )
    return _of_graph(found, fetches)


def output_names(signature: Signature) -> list[str]:
    """One for each dense result, in order. The parts of a sparse or ragged one are numbered."""
    names = []
    for key, spec in sorted(signature._described(lambda spec: spec).items()):
        count = len(spec._component_specs)
        names += [key] if count == 1 else [f"{key}_{index}" for index in range(count)]
    return names
