"""What `tfcompat show` tells of SavedModels, checkpoints, graphs and Lite models."""

from __future__ import annotations

import collections
import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from tfcompat import _protos, errors
from tfcompat._cli import _placement, _words
from tfcompat._cli._detect import Found
from tfcompat._cli._output import Report, print_line, print_table, print_wrapped
from tfcompat._cli._weights import Weight, constants, variables
from tfcompat._models import view
from tfcompat._models.checkpoints import open_checkpoint
from tfcompat._models.nodes import node_name
from tfcompat._values import dtypes
from tfcompat._values.shape import TensorShape

_TITLES = {
    "saved_model": "SavedModel",
    "checkpoint": "Checkpoint",
    "graph": "GraphDef",
    "meta_graph": "MetaGraphDef",
    "lite": "Lite model",
}
_INPUT_OPS = "Placeholder", "PlaceholderV2", "PlaceholderWithDefault"
_NEVER_OUTPUTS = "Const", "NoOp", "Assert", "Assign", "AssignVariableOp", *_INPUT_OPS
_OUTPUTS_SHOWN = 20


def _dims(shape: TensorShape) -> list[int | None] | None:
    return None if shape.rank is None else list(shape.as_list())


def _tensor(tensor: view.SignatureTensor) -> Report:
    facts = {"dtype": tensor.dtype and tensor.dtype.name, "shape": _dims(tensor.shape)}
    if tensor.kind == "dense":
        return {"kind": "dense", **facts, "name": tensor.names[0]}
    stored = tensor.proto.composite_tensor.type_spec
    parts = [str(index) for index in range(len(tensor.components))]
    kind = stored.type_spec_class_name or "composite"
    if tensor.kind == "sparse" or stored.type_spec_class == stored.SPARSE_TENSOR_SPEC:
        kind, parts = "sparse", ["indices", "values", "dense_shape"]
    elif stored.type_spec_class == stored.RAGGED_TENSOR_SPEC:
        kind, parts = "ragged", ["flat_values", *(f"row_splits_{n}" for n in parts)]
    components = dict(zip(parts, map(_tensor, tensor.components), strict=False))
    return {"kind": kind, **facts, "components": components}


def _signature(proto: _protos.SignatureDef) -> Report:
    signature = view.Signature.from_proto(proto)
    return {
        "method_name": signature.method_name,
        "inputs": {key: _tensor(each) for key, each in signature.inputs.items()},
        "outputs": {key: _tensor(each) for key, each in signature.outputs.items()},
    }


def _meta_graph(graph: view.MetaGraph, keys: Iterable[str]) -> Report:
    return {
        "tags": sorted(graph.tags),
        "tensorflow_version": graph.tensorflow_version,
        "signatures": {key: _signature(graph.proto.signature_def[key]) for key in sorted(keys)},
        "assets": sorted({asset.filename for asset in graph.assets}),
        "ops": graph.ops,
    }


def _listing(weights: Iterable[Weight]) -> Report:
    return {
        each.name: {"dtype": each.dtype.name, "shape": list(each.shape), "bytes": each.nbytes}
        for each in weights
    }


def saved_model(found: Found, everything: bool, tag_set: str | None, key: str | None) -> Report:
    model = view.SavedModel(found.path)
    graphs = model.meta_graphs
    if tag_set is not None:
        wanted = {tag.strip() for tag in tag_set.split(",")} - {""}
        graphs = [graph for graph in graphs if graph.tags == wanted]
        if not graphs:
            known = ", ".join(repr(",".join(sorted(tags))) for tags in model.tag_sets)
            raise ValueError(f"{model.directory} has no tag set {tag_set!r}; it has {known}.")
    if key is not None:
        known = ", ".join(sorted({repr(name) for graph in graphs for name in graph.signatures}))
        graphs = [graph for graph in graphs if key in graph.proto.signature_def]
        if not graphs:
            raise ValueError(
                f"{model.directory} has no signature {key!r}; it has {known or 'none'}."
            )
    report: Report = {"kind": found.kind, "path": model.directory, "meta_graphs": []}
    for graph in graphs:
        keys = graph.proto.signature_def if everything else graph.signatures
        report["meta_graphs"].append(shown := _meta_graph(graph, keys if key is None else [key]))
        called = [name for name in shown["signatures"] if name in graph.signatures]
        for name, placement in _placement.placements(graph, called).items():
            shown["signatures"][name] |= placement
    try:
        report["variables"] = _listing(variables(model.variables))
    except errors.OpError as error:  # The signatures are still worth seeing.
        report["error"] = error.message
    return report


def checkpoint(found: Found) -> Report:
    listing = _listing(variables(open_checkpoint(found.path)))
    return {"kind": found.kind, "path": found.path, "variables": listing}


def _node(node: _protos.NodeDef) -> Report:
    """What a node's attributes tell of its first output."""
    attr, is_input = node.attr, node.op in _INPUT_OPS
    dtype = dtypes._BY_ENUM.get(attr["dtype"].type) if is_input and "dtype" in attr else None
    shapes = list(attr["_output_shapes"].list.shape) if "_output_shapes" in attr else []
    shapes += [attr["shape"].shape] if is_input and "shape" in attr else []
    shape = _dims(TensorShape(shapes[0])) if shapes else None
    return {"op": node.op, "dtype": dtype and dtype.name, "shape": shape}


def graph(found: Found) -> Report:
    report: Report = {"kind": found.kind, "path": found.path}
    meta = found.message
    if found.kind == "graph":
        meta = _protos.MetaGraphDef(graph_def=found.message)
    whole, nodes = view.MetaGraph(meta, ""), meta.graph_def.node
    used = {node_name(name) for node in nodes for name in node.input}
    ends = [node for node in nodes if node.name not in used and node.op not in _NEVER_OUTPUTS]
    return {
        **report,
        **(_meta_graph(whole, whole.signatures) if found.kind == "meta_graph" else {}),
        "nodes": len(nodes),
        "inputs": {node.name: _node(node) for node in nodes if node.op in _INPUT_OPS},
        "outputs": {node.name: _node(node) for node in ends},
        "constants": _listing(constants(meta.graph_def)),
        "ops": whole.ops,
    }


def open_lite(path: str) -> Any:
    from tfcompat._lite.interpreter import Interpreter
    from tfcompat._lite.runtime import OpResolverType

    plain = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    return Interpreter(path, experimental_op_resolver_type=plain)


def lite(found: Found) -> Report:
    interpreter = open_lite(found.path)
    signatures = {key: _signature(each) for key, each in interpreter.get_signature_defs().items()}
    stored = interpreter.get_signature_list()
    for key, signature in signatures.items():
        source = interpreter.get_signature_runner(key) if stored else interpreter
        signature["method_name"] = ""
        for side in "inputs", "outputs":
            details = getattr(source, f"get_{side[:-1]}_details")()
            by_name = {d["name"]: d for d in (details.values() if stored else details)}
            for tensor in signature[side].values():
                scale, zero_point = by_name[tensor["name"]]["quantization"]
                if scale:
                    tensor["quantization"] = {"scale": scale, "zero_point": zero_point}
    ops = collections.Counter(op["op_name"] for op in interpreter._get_ops_details())
    facts = {"has_signatures": bool(stored), "signatures": signatures}
    return {"kind": found.kind, "path": found.path, **facts, "ops": dict(sorted(ops.items()))}


def _rows(role: str, key: str, tensor: Report) -> Iterator[list[str]]:
    name = tensor["name"] if tensor["kind"] == "dense" else f"({tensor['kind']})"
    if scaled := tensor.get("quantization"):
        name += f"  (scale {scaled['scale']:.6g}, zero point {scaled['zero_point']})"
    yield [role, key, tensor["dtype"] or "", _words.shape(tensor["shape"]), name]
    for part, component in tensor.get("components", {}).items():
        yield from _rows("", f"  {part}", component)


def _print_signatures(report: Report) -> None:
    for key, signature in report["signatures"].items():
        print()
        method = f" ({signature['method_name']})" if signature["method_name"] else ""
        named = report.get("has_signatures", True)
        print_line(f"Signature {key}{method}" if named else "Inputs and outputs (no signature)")
        rows = [
            row
            for role in ("input", "output")
            for name, tensor in signature[f"{role}s"].items()
            for row in _rows(role, name, tensor)
        ]
        print_table(["", "key", "dtype", "shape", "tensor"], rows, indent=2)
        if "runs" in signature:
            print_wrapped(_placement.sentence(signature), 2)


def _print_weights(title: str, listing: Report, in_full: bool) -> None:
    sized = [each for each in listing.values() if each["bytes"] is not None]
    values = _words.count(sum(math.prod(each["shape"]) for each in sized), "number")
    size = _words.size(sum(each["bytes"] for each in sized))
    print(f"\n{title}: {len(listing):,}" + f" ({values}, {size})" * bool(sized))
    if in_full and listing:
        rows = [
            [name, e["dtype"], e["shape"], "" if e["bytes"] is None else _words.size(e["bytes"])]
            for name, e in listing.items()
        ]
        print_table(["name", "dtype", "shape", "size"], rows, indent=2)


def _print_list(title: str, items: Iterable[str]) -> None:
    if text := ", ".join(items):
        print()
        print_wrapped(f"{title}: {text}")


def _print_ops(ops: Mapping[str, int]) -> None:
    _print_list("Ops", (op if times == 1 else f"{op}({times})" for op, times in ops.items()))


def _print_meta_graph(report: Report) -> None:
    version = report["tensorflow_version"]
    writer = f" (written by TensorFlow {version})" if version[:1].isdigit() else ""
    print_line(f"Tag set: {','.join(report['tags']) or 'none'}{writer}")
    _print_signatures(report)
    _print_list("Assets", report["assets"])


def _print_ends(report: Report, everything: bool) -> None:
    outputs = list(report["outputs"].items())
    shown = outputs if everything else outputs[:_OUTPUTS_SHOWN]
    rows = [
        [role, name, node["op"], node["dtype"] or "", _words.shape(node["shape"], "")]
        for role, nodes in (("input", report["inputs"].items()), ("output", shown))
        for name, node in nodes
    ]
    print(f"\nNodes: {report['nodes']:,} (the outputs are those that no other node uses)")
    print_table(["", "name", "op", "dtype", "shape"], rows, indent=2)
    if len(shown) < len(outputs):
        print(f"  ... and {len(outputs) - len(shown):,} more, which --all lists")


def print_report(report: Report, everything: bool, list_ops: bool) -> None:
    print_line(f"{_TITLES[report['kind']]} {report['path']}")
    for index, each in enumerate(report.get("meta_graphs", ())):
        print("\n" * bool(index), end="")
        _print_meta_graph(each)
        if everything or list_ops:
            _print_ops(each["ops"])
    if "tags" in report:
        _print_meta_graph(report)
    elif "signatures" in report:
        _print_signatures(report)
    if "nodes" in report:
        _print_ends(report, everything)
        _print_weights("Constants", report["constants"], everything)
    if "variables" in report:
        _print_weights(
            "Variables", report["variables"], everything or report["kind"] == "checkpoint"
        )
    _print_ops(report.get("ops", {}))
