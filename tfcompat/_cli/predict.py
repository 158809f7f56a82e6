"""`tfcompat predict`."""

from __future__ import annotations

import base64
import json
import math
import os
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from tfcompat._cli import _archives, _feeds, _signatures
from tfcompat._cli._arguments import Parser, add_flag, at_least
from tfcompat._cli._detect import identify
from tfcompat._cli._output import check_target
from tfcompat._cli._weights import Weight
from tfcompat._files import system
from tfcompat._files.atomic import replacing
from tfcompat._models.loaded_functions import Signature
from tfcompat._values import dtypes, nest
from tfcompat.plugin import Array

Results = tuple[int | None, dict[str, Array]]
"""The rows of a batch, if its inputs agree on that, and its outputs."""


def add_arguments(parser: Parser) -> None:
    parser.add_argument("model", metavar="MODEL")
    parser.add_argument("sources", metavar="[NAME=]INPUT", nargs="*", default=[])
    parser.add_argument(
        "-o", "--output", metavar="FILE", help="Write .jsonl, .npz or .npy, not to stdout."
    )
    add_flag(parser, "-f", "--force", help="Replace FILE if it exists.")
    parser.add_argument(
        "--batch-size", dest="size", type=at_least(1), metavar="N", help="Run N rows at a time."
    )
    _signatures.add_arguments(parser)


def command(
    model: str,
    sources: list[str],
    output: str | None,
    force: bool,
    size: int | None,
    key: str | None,
    tag_set: str | None,
    fetches: list[str],
) -> None:
    """Run a model, and print a line of JSON for each row of its results.

    MODEL is a SavedModel, a frozen graph or a checkpoint's .meta file.

    INPUT        holds
    .npy         the only input, or the one called NAME
    .npz         an array for each input
    .json        an object with each input, or a list of rows
    .jsonl       a row on each line
    TFRecords    a row in each record
    """
    suffix = os.path.splitext(output or "")[1].lower()
    if output is not None:
        if suffix not in (".jsonl", ".npz", ".npy"):
            raise ValueError(
                "Name the output NAME.jsonl, NAME.npz or NAME.npy, to choose its format."
            )
        check_target(output := system.as_path(output), force)
    signature = _signatures.open_signature(identify(system.as_path(model)), key, tag_set, fetches)
    names = _signatures.output_names(signature)
    if suffix == ".npy" and len(names) != 1:
        raise ValueError(f"The model has the outputs {names}. Write them to a .npz file.")
    results = _results(signature, names, _feeds.batches(sources, signature._inputs, size))
    if output is None:
        for text in map(_json_lines, results):
            print(text, end="", flush=True)
        return
    with replacing(output) as file:
        if suffix == ".jsonl":
            file.writelines(_json_lines(each).encode() for each in results)
        else:
            _archives.WRITERS[suffix](file, _joined(names, list(results), suffix), lambda _: None)
        check_target(output, force)  # Another may have appeared meanwhile.


def _results(signature: Signature, names: list[str], batches: Iterable[Any]) -> Iterator[Results]:
    for feeds in batches:
        try:
            parts = signature._parts((), feeds)
        except TypeError as error:
            whole = signature.pretty_printed_signature(verbose=False)
            raise ValueError(f"{error}. The signature is {whole}") from None
        arrays = map(np.asarray, nest.flatten(signature._call_flat(parts), expand_composites=True))
        lengths = {len(array) for array in feeds.values() if array.ndim}
        yield lengths.pop() if len(lengths) == 1 else None, dict(zip(names, arrays, strict=True))


def _plain(item: Any) -> Any:
    """What JSON has no form for, as TensorFlow Serving and JavaScript write it."""
    if isinstance(item, list):
        return list(map(_plain, item))
    if isinstance(item, bytes):
        try:
            return item.decode()
        except UnicodeDecodeError:
            return {"b64": base64.b64encode(item).decode()}
    if isinstance(item, complex):
        return _plain([item.real, item.imag])
    return json.dumps(item) if isinstance(item, float) and not math.isfinite(item) else item


def _listed(array: Array) -> Any:
    if array.dtype == np.float32:  # With the digits that it has, and no more.
        array = array.astype(str).astype(float)
    is_plain = array.dtype.kind in "biuf" and np.isfinite(array).all()
    return array.tolist() if is_plain else _plain(array.tolist())


def _json_lines(results: Results) -> str:
    """One for each row, or one in all if some output does not have the inputs' rows."""
    count, arrays = results
    lists = {name: _listed(array) for name, array in arrays.items()}
    if count is None or any(array.shape[:1] != (count,) for array in arrays.values()):
        return json.dumps(lists) + "\n"
    rows = (dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True))
    return "".join(json.dumps(row) + "\n" for row in rows)


def _joined(names: list[str], batches: list[Results], suffix: str) -> list[Weight]:
    if not batches:
        raise ValueError("The inputs have no rows.")
    weights = []
    for name in names:
        parts = [arrays[name] for _, arrays in batches]
        if len(parts) > 1 and (not parts[0].ndim or len({x.shape[1:] for x in parts}) > 1):
            raise ValueError(f"The batches' outputs {name!r} make no one array. Write .jsonl.")
        array = np.concatenate(parts) if len(parts) > 1 else parts[0]
        weights.append(Weight(name, dtypes.as_dtype(array.dtype), array.shape, array.view))
        if why := _archives.obstacle(weights[-1], suffix):
            raise ValueError(f"Cannot write {name!r}: {why}. Write .jsonl.")
    return weights
