"""Prints tables and JSON, so that text from a file cannot steer the terminal."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def printable(value: object) -> str:
    """`value` as one line of text, with control characters escaped as Python does."""
    text = str(value)
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print left-aligned columns under `header`."""
    lines = [[printable(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        click.echo("  ".join(map(str.ljust, line, widths)).rstrip())


def print_json(value: object) -> None:
    """Print `value` as indented, ASCII-only JSON."""
    click.echo(json.dumps(value, indent=2))
