"""What `tfcompat show` tells of a tensorflow-datasets folder and of a folder of event logs."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from tfcompat._cli import _folders, _show_records, _words
from tfcompat._cli._detect import Found
from tfcompat._cli._output import Report, print_line, print_table
from tfcompat._files import gfile, system


def _features(node: dict[str, Any], path: str, outer: list[int]) -> Iterator[tuple[str, Report]]:
    """The leaves of features.json. A sequence adds an axis to all that it holds."""
    kind = next(key for key in node if isinstance(node[key], dict))
    facts = node[kind]
    if kind == "featuresDict":
        for name, inner in sorted(facts.get("features", {}).items()):
            yield from _features(inner, f"{path}/{name}".lstrip("/"), outer)
    elif kind == "sequence":
        yield from _features(facts["feature"], path, [*outer, int(facts.get("length", -1))])
    else:
        sizes = [*outer, *map(int, facts.get("shape", {}).get("dimensions", []))]
        implied = {"classLabel": "int64", "text": "string"}.get(kind, "")
        yield (
            path,
            {
                "feature": node.get("pythonClassName", kind).rpartition(".")[2],
                "dtype": facts.get("dtype", implied),
                "shape": [None if size < 0 else size for size in sizes],
            },
        )


def _declared(folder: str) -> dict[str, Report]:
    """Nothing for a folder from before tensorflow-datasets 4.5, which described them otherwise."""
    path = gfile.join(folder, "features.json")
    try:
        root = json.loads(system.read_bytes(path)) if gfile.exists(path) else {}
        return dict(_features(root, "", [])) if "pythonClassName" in root else {}
    except (ValueError, LookupError, TypeError, AttributeError, RuntimeError) as error:
        raise ValueError(f"{path} is damaged: {error!r}") from None


def dataset(found: Found, shown: int, limit: int | None) -> Report:
    """The counts are the folder's own. Only the first shard is read, for a sample."""
    info = _folders.read_dataset(found.path)
    splits, first = {}, []
    for name, shards in info.splits.items():
        there = list(filter(gfile.exists, shards))
        first += there[:1]
        splits[name] = {
            "examples": sum(shards.values()),
            "shards": len(shards),
            "missing": len(shards) - len(there),
            "bytes": sum(gfile.stat(path).length for path in there),
        }
    facts = {**info._asdict(), "splits": splits, "features": _declared(found.path)}
    report = {"kind": "dataset", "path": found.path, **facts}
    if first and shown and info.file_format == "tfrecord":
        sample = _show_records.describe(
            [Found("records", first[0])], shown, min(limit or shown, shown)
        )
        report.update({key: sample[key] for key in ("type", "first", "error") if key in sample})
    return report


def logs(found: Found, limit: int | None) -> Report:
    report: Report = {"kind": "logs", "path": found.path, "runs": {}}
    for run, paths in _folders.runs_in(found.path).items():
        read = _show_records.describe([Found("records", path) for path in paths], 0, limit)
        report["runs"][run] = {
            "files": paths,
            "events": read["count"],
            "tags": read.get("tags", {}),
        }
        if "error" in read:
            report.setdefault("error", read["error"])
    return report


def print_report(report: Report) -> None:
    if report["kind"] == "logs":
        print_line(f"Event logs {report['path']}: {_words.count(len(report['runs']), 'run')}")
        for name, run in report["runs"].items():
            files, events = (
                _words.count(len(run["files"]), "file"),
                _words.count(run["events"], "event"),
            )
            print()
            print_line(f"Run {name} ({files}, {events})")
            _show_records.print_tags(run["tags"])
        return
    name = "/".join(filter(None, [report["name"], report["config"]]))
    print_line(f"Dataset {name} {report['version']} ({report['file_format']}) in {report['path']}")
    print()
    rows = [
        [
            name,
            f"{split['examples']:,}",
            f"{split['shards']}" + f" ({split['missing']} missing)" * bool(split["missing"]),
            _words.size(split["bytes"]),
        ]
        for name, split in report["splits"].items()
    ]
    print_table(["split", "examples", "shards", "size"], rows)
    if features := report["features"]:
        print()
        rows = [[k, f["feature"], f["dtype"], str(f["shape"])] for k, f in features.items()]
        print_table(["feature", "kind", "dtype", "shape"], rows)
    if "first" in report:
        _show_records.print_records(report)
