"""`tfcompat show`."""

from __future__ import annotations

import math
import sys
from typing import Any

import numpy as np

from tfcompat._cli import _show_models, _words
from tfcompat._cli._arguments import Failure, Parser, UsageError, add_flag, add_json, at_least
from tfcompat._cli._detect import Found, expand, identify
from tfcompat._cli._output import Report, print_json, print_line
from tfcompat._cli._weights import read_tensor

_RECORDS_SHOWN = 2
_VALUES_IN_JSON = 100


def add_arguments(parser: Parser) -> None:
    parser.add_argument("paths", metavar="PATH", nargs="*")
    parser.add_argument(
        "--dir", dest="directory", metavar="PATH", help="PATH, as saved_model_cli takes it."
    )
    add_flag(parser, "--all", dest="everything", help="List every variable, constant and op.")
    parser.add_argument(
        "--tag_set", "--tag-set", metavar="TAG,...", help="Only this graph of a SavedModel."
    )
    parser.add_argument(
        "--signature_def", "--signature-def", metavar="KEY", help="Only this signature."
    )
    add_flag(parser, "--list_ops", "--list-ops", help="List a SavedModel's ops.")
    parser.add_argument(
        "-n",
        dest="shown",
        type=at_least(0),
        default=_RECORDS_SHOWN,
        metavar="N",
        help="Print N records, not 2.",
    )
    parser.add_argument(
        "--limit", type=at_least(1), metavar="N", help="Read only the first N records."
    )
    add_json(parser)


def command(
    paths: list[str],
    directory: str | None,
    everything: bool,
    tag_set: str | None,
    signature_def: str | None,
    list_ops: bool,
    shown: int,
    limit: int | None,
    as_json: bool,
) -> None:
    """Tell what a model, a checkpoint or a record file holds.

    PATH is a SavedModel, a checkpoint, a graph, a Lite model, a serialized tensor, a .npy file,
    TFRecords, an event file or a folder of them, or a tensorflow-datasets folder. Several record
    files are read as one dataset.
    """
    given = expand([*paths, *([] if directory is None else [directory])])
    if not given:
        raise UsageError("Name a PATH to show.")
    found = list({each.path: each for each in map(identify, given)}.values())
    kinds = {each.kind for each in found}
    if kinds != {"saved_model"} and (tag_set, signature_def) != (None, None):
        raise UsageError("--tag_set and --signature_def are for SavedModels.")
    if not kinds & {"records", "dataset", "logs"} and limit is not None:
        raise UsageError("--limit is for record files.")
    if not kinds & {"records", "dataset"} and shown != _RECORDS_SHOWN:
        print("Warning: -n has no effect here: it is for record files.", file=sys.stderr)
    if list_ops and not kinds & {"saved_model", "graph", "meta_graph", "lite"}:
        print(
            "Warning: --list_ops has no effect here: it is for models and graphs.", file=sys.stderr
        )

    reports: list[Report] = []
    for group in [found] if kinds == {"records"} else [[each] for each in found]:
        if reports and not as_json:
            print()
        first = group[0]
        if first.kind == "records":
            from tfcompat._cli import _show_records

            report = _show_records.describe(group, shown, limit)
            if as_json:
                report = _show_records.as_json(report)
            else:
                _show_records.print_report(report)
        elif first.kind in ("dataset", "logs"):
            report = _folder(first, shown, limit, as_json)
        elif first.kind in ("tensor", "npy"):
            report = _tensor(first, quiet=as_json)
        else:
            report = _model(first, everything, tag_set, signature_def)
            if not as_json:
                _show_models.print_report(report, everything, list_ops)
        reports.append(report)
    if as_json:
        print_json(reports[0] if len(reports) == 1 else reports)
    for report in reports:
        if "error" in report:
            raise Failure(report["error"])


def _folder(found: Found, shown: int, limit: int | None, as_json: bool) -> Report:
    from tfcompat._cli import _show_folders, _show_records

    if found.kind == "logs":
        report = _show_folders.logs(found, limit)
    else:
        report = _show_folders.dataset(found, shown, limit)
    if not as_json:
        _show_folders.print_report(report)
    return _show_records.as_json(report) if as_json and "first" in report else report


def _model(found: Found, everything: bool, tag_set: str | None, key: str | None) -> Report:
    if found.kind == "saved_model":
        return _show_models.saved_model(found, everything, tag_set, key)
    if found.kind == "checkpoint":
        return _show_models.checkpoint(found)
    return _show_models.lite(found) if found.kind == "lite" else _show_models.graph(found)


def _plain(value: Any) -> Any:
    """A tensor's element as JSON can hold it."""
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return value if not isinstance(value, complex) and math.isfinite(value) else str(value)


def _tensor(found: Found, quiet: bool) -> Report:
    array, dtype = read_tensor(found)
    if not quiet:
        print_line(f"{'NumPy array' if found.kind == 'npy' else 'Serialized tensor'} {found.path}")
        size = f", {_words.size(array.nbytes)}" if dtype.size else ""
        print(f"{dtype.name} {_words.shape(array.shape)}{size}\n")
        print(np.array2string(array, 100, threshold=200, formatter={"object": _words.value}))
    return {
        "kind": found.kind,
        "path": found.path,
        "dtype": dtype.name,
        "shape": list(array.shape),
        "first": list(map(_plain, array.flat[:_VALUES_IN_JSON].tolist())),
    }
