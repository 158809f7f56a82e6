"""`tfcompat convert`."""

from __future__ import annotations

import collections
import os
import sys
from typing import IO, Any

from tfcompat._cli import _archives, _onnx, _signatures, _words
from tfcompat._cli._arguments import Parser, UsageError, add_flag, add_json
from tfcompat._cli._detect import Found, identify
from tfcompat._cli._output import (
    Report,
    check_target,
    print_json,
    print_line,
    progress,
)
from tfcompat._cli._weights import Weight, constants, read_tensor, variables
from tfcompat._files import gfile, system
from tfcompat._files.atomic import replacing
from tfcompat._models import view
from tfcompat._models.bundle import OBJECT_GRAPH_KEY
from tfcompat._models.checkpoints import open_checkpoint
from tfcompat._models.nodes import has_variables
from tfcompat._values import codec, tensor_proto

_NOTES_SHOWN = 10


def add_arguments(parser: Parser) -> None:
    parser.add_argument("source", metavar="SOURCE")
    parser.add_argument("target", metavar="TARGET")
    add_flag(parser, "-f", "--force", help="Replace TARGET if it exists.")
    add_flag(
        parser,
        "--skip-unsupported",
        dest="skip",
        help="Leave out, and list, the tensors that the format cannot hold.",
    )
    _signatures.add_arguments(parser)
    add_json(parser)


def command(
    source: str,
    target: str,
    force: bool,
    skip: bool,
    key: str | None,
    tag_set: str | None,
    fetches: list[str],
    as_json: bool,
) -> None:
    """Write a model as .onnx, weights as .npz or .safetensors, or a tensor as .npy.

    SOURCE                                  TARGET
    a SavedModel or a graph                 NAME.onnx
    a checkpoint, a SavedModel or a graph   NAME.npz or NAME.safetensors
    a serialized tensor                     NAME.npy
    NAME.npy                                a serialized tensor, such as NAME.pb
    """
    target = system.as_path(target)
    found = identify(system.as_path(source))
    suffix = os.path.splitext(target)[1].lower()
    if suffix == ".onnx":
        if skip:
            raise UsageError("--skip-unsupported is for weights.")
        check_target(target, force)
        signature = _signatures.open_signature(found, key, tag_set, fetches)
        return _write_onnx(signature, {"source": found.path, "target": target}, force, as_json)
    if fetches or (key, tag_set) != (None, None):
        raise UsageError("--signature, --tag-set and --fetch are for a .onnx target.")
    _check_formats(found, suffix)
    check_target(target, force)
    noun, weights = _weights(found)
    report: Report = {"source": found.path, "target": target, "tensors": {}, "left_out": {}}
    if found.kind != "npy":
        weights, report["left_out"] = _choose(weights, suffix, skip)
    if not weights:
        raise ValueError(f"{source} has no {noun}s to convert.")
    for each in weights:
        stored = each.dtype if found.kind == "npy" else _archives.stored_dtype(each.dtype, suffix)
        facts = {"dtype": each.dtype.name, "stored_as": stored.name, "shape": list(each.shape)}
        report["tensors"][each.name] = facts

    write = _archives.WRITERS.get(suffix)
    with progress(sum(each.nbytes or 0 for each in weights)) as advance, replacing(target) as file:
        if write:
            write(file, weights, lambda each: advance(each.nbytes or 0))
        else:
            _write_tensor(file, weights[0])
        check_target(target, force)  # Another may have appeared meanwhile.
    report["bytes"] = gfile.stat(target).length
    if as_json:
        print_json(report)
    else:
        _print_report(report, noun)


def _write_onnx(signature: Any, report: Report, force: bool, as_json: bool) -> None:
    data, inputs, outputs = _onnx.model(signature)
    with replacing(target := report["target"]) as file:
        file.write(data)
        check_target(target, force)
    if as_json:
        print_json({**report, "inputs": inputs, "outputs": outputs, "bytes": len(data)})
    else:
        ends = f"It takes {', '.join(inputs) or 'nothing'} and gives {', '.join(outputs)}."
        print_line(f"Wrote {target} ({_words.size(len(data))}). {ends}")


def _check_formats(found: Found, suffix: str) -> None:
    if found.kind in ("records", "dataset", "logs", "lite"):
        what = "is a Lite model" if found.kind == "lite" else "holds TFRecords"
        raise ValueError(
            f"{found.path} {what}. convert takes a checkpoint, a SavedModel, a graph or a tensor."
        )
    if found.kind == "npy":
        if suffix in _archives.WRITERS or suffix.endswith("txt"):
            raise ValueError("A .npy file becomes a binary serialized tensor: name it NAME.pb.")
    elif found.kind == "tensor":
        if suffix != ".npy":
            raise ValueError("A serialized tensor becomes a .npy file: name the target NAME.npy.")
    elif suffix not in (".npz", ".safetensors"):
        raise ValueError(
            "Name the target NAME.npz, NAME.safetensors or NAME.onnx, to choose its format."
        )


def _weights(found: Found) -> tuple[str, list[Weight]]:
    """What the source's tensors are called, and the tensors."""
    if found.kind in ("tensor", "npy"):
        array, dtype = read_tensor(found)
        return "tensor", [Weight("tensor", dtype, array.shape, lambda: array)]
    if found.kind == "checkpoint":
        return "variable", list(variables(open_checkpoint(found.path)))
    if found.kind == "saved_model":
        return "variable", list(variables(view.SavedModel(found.path).variables))
    graph_def = found.message if found.kind == "graph" else found.message.graph_def
    if has_variables(graph_def):
        note = "The graph is not frozen: its variables' values are in its checkpoint."
        print(note, file=sys.stderr)
    return "constant", list(constants(graph_def))


def _choose(weights: list[Weight], suffix: str, skip: bool) -> tuple[list[Weight], dict[str, str]]:
    """The tensors to write, and why each other is left out."""
    for name, times in collections.Counter(each.name for each in weights).items():
        if times > 1:
            raise ValueError(f"{times} tensors have the name {name!r}.")
    data = [each for each in weights if each.name != OBJECT_GRAPH_KEY]
    left_out = {each.name: why for each in data if (why := _archives.obstacle(each, suffix))}
    if left_out and (not skip or len(left_out) == len(data)):
        name, why = next(iter(left_out.items()))
        others = f" and {len(left_out) - 1} more" if len(left_out) > 1 else ""
        way = " Pass --skip-unsupported to write the rest." * (len(left_out) < len(data))
        raise ValueError(f"Cannot write {name!r}{others}: {why}.{way}")
    if len(data) < len(weights):
        left_out[OBJECT_GRAPH_KEY] = "it is TensorFlow's list of objects, not a variable"
    return [each for each in data if each.name not in left_out], left_out


def _write_tensor(file: IO[bytes], weight: Weight) -> None:
    if (weight.nbytes or 0) > tensor_proto._MAX_PROTO_BYTES:
        raise ValueError("The array is over 2 GiB, the most that a serialized tensor can hold.")
    file.write(codec.serialize(weight.read(), weight.dtype))


def _print_report(report: Report, noun: str) -> None:
    tensors, left_out = report["tensors"].values(), list(report["left_out"].items())
    size = _words.size(report["bytes"])
    print_line(f"Wrote {_words.count(len(tensors), noun)} to {report['target']} ({size}).")
    changes = collections.Counter((each["dtype"], each["stored_as"]) for each in tensors)
    for (dtype, stored), times in changes.items():
        if dtype != stored:
            print_line(f"Stored {_words.count(times, f'{dtype} {noun}')} as {stored}, exactly.")
    for name, why in left_out[:_NOTES_SHOWN]:
        print_line(f"Left out {name}: {why}.")
    if len(left_out) > _NOTES_SHOWN:
        print_line(f"Left out {len(left_out) - _NOTES_SHOWN:,} more, which --json lists.")
