"""`tfcompat check`."""

from __future__ import annotations

import sys

import click

from tfcompat._alias.check import Finding, check_file, source_files
from tfcompat._cli._output import json_option, print_json, printable
from tfcompat._cli._words import count


@click.command("check")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...", type=click.Path(exists=True))
@json_option
def command(paths: tuple[str, ...], as_json: bool) -> None:
    """List the TensorFlow names that programs use and tfcompat lacks.

    Reads Python files and notebooks, or folders of them, without running them. Exits with 1 if a
    name is missing or a file cannot be checked.
    """
    files = list(dict.fromkeys(source_files(paths)))
    if not files:
        raise ValueError(f"There is no .py or .ipynb file in {', '.join(paths)}.")
    findings = [finding for path in files for finding in check_file(path)]
    if as_json:
        missing = [_fields(each, "error") for each in findings if each.name]
        errors = [_fields(each, "name") for each in findings if not each.name]
        print_json({"files": len(files), "missing": missing, "errors": errors})
    else:
        _print_text(findings, len(files))
    sys.exit(1 if findings else 0)


def _fields(finding: Finding, without: str) -> dict[str, object]:
    return {key: value for key, value in finding._asdict().items() if key != without}


def _print_text(findings: list[Finding], files: int) -> None:
    for path, cell, line, name, error in findings:
        place = ":".join(str(part) for part in (path, cell and f"cell {cell}", line) if part)
        click.echo(printable(f"{place}: {name or f'not checked: {error}'}"))
    names = {finding.name for finding in findings if finding.name}
    broken = {finding.path for finding in findings if not finding.name}
    summary = f"{count(len(names), 'name')} missing in {count(files, 'file')}"
    click.echo(summary + (f"; {len(broken)} not fully checked." if broken else "."))
