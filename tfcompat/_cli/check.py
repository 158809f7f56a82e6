"""`tfcompat check`."""

from __future__ import annotations

import os
import sys

from tfcompat._alias.check import Finding, check, installed, source_files
from tfcompat._cli._arguments import Parser, add_json
from tfcompat._cli._output import print_json, printable
from tfcompat._cli._words import count


def add_arguments(parser: Parser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH | PACKAGE")
    add_json(parser)


def command(paths: list[str], as_json: bool) -> None:
    """List the TensorFlow names that programs use and tfcompat lacks.

    Reads Python files, notebooks, folders of them or installed packages, and what they import,
    without running them. Exits with 1 if a name is missing or a file cannot be read.
    """
    found = (source_files([each]) if os.path.exists(each) else installed(each) for each in paths)
    files = list(dict.fromkeys(path for paths in found for path in paths))
    if not files:
        raise ValueError(f"There is no .py or .ipynb file in {', '.join(paths)}.")
    findings, checked = check(files)
    if as_json:
        kinds = {"missing": "name", "errors": "error", "notes": "note"}
        lists = {key: _of_kind(findings, field) for key, field in kinds.items()}
        print_json({"files": checked, **lists})
    else:
        _print_text(findings, checked)
    sys.exit(int(not all(finding.note for finding in findings)))


def _of_kind(findings: list[Finding], field: str) -> list[dict[str, object]]:
    keys = "path", "cell", "line", field
    return [{key: getattr(f, key) for key in keys} for f in findings if getattr(f, field)]


def _print_text(findings: list[Finding], files: int) -> None:
    for path, cell, line, name, error, note in findings:
        place = ":".join(str(part) for part in (path, cell and f"cell {cell}", line) if part)
        print(printable(f"{place}: {name or f'not checked: {error or note}'}"))
    names = {finding.name for finding in findings if finding.name}
    unsure = {finding.path for finding in findings if not finding.name}
    summary = f"{count(len(names), 'name')} missing in {count(files, 'file')}"
    print(summary + (f"; {len(unsure)} not fully checked." if unsure else "."))
