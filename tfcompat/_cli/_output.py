"""Prints tables and JSON, so that text from a file cannot steer the terminal."""

from __future__ import annotations

import contextlib
import json
import math
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import click

from tfcompat._files import gfile, system

Report = dict[str, Any]
"""What a command found, as --json prints it."""

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
_BAR_DELAY = 0.5  # Seconds.


def printable(value: object) -> str:
    """`value` as one line of text, with control characters escaped as Python does."""
    text = str(value)
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def print_line(text: str) -> None:
    click.echo(printable(text))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], indent: int = 0) -> None:
    """Print left-aligned columns, under `header` unless that is empty."""
    lines = [[printable(cell) for cell in row] for row in (header, *rows) if row]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        click.echo(" " * indent + "  ".join(map(str.ljust, line, widths)).rstrip())


def print_json(value: object) -> None:
    """Print `value` as indented, ASCII-only JSON."""
    click.echo(json.dumps(value, indent=2))


@contextlib.contextmanager
def progress(total_bytes: int) -> Iterator[Callable[[int], object]]:
    """Yield a function to call with the bytes just done. Long work gets a bar, on a terminal."""
    bar = click.progressbar(length=total_bytes, file=sys.stderr, show_percent=True)
    due = time.monotonic() + _BAR_DELAY if sys.stderr.isatty() else math.inf

    def advance(done: int) -> None:
        if time.monotonic() < due:
            bar.make_step(done)
        else:
            bar.update(done)

    try:
        yield advance
    finally:
        if time.monotonic() >= due:
            bar.render_finish()


def check_target(target: str, force: bool) -> None:
    if gfile.isdir(target):
        raise IsADirectoryError(f"{target} is a directory. Name the file to write.")
    if not force and (gfile.exists(target) or os.path.lexists(target)):
        raise FileExistsError(f"{target} exists. Pass --force to replace it.")
    if system.is_url(target):
        return
    if os.path.exists(target) and not os.path.isfile(target):
        raise ValueError(f"{target} is a pipe or a device. Name a file to write.")
    if not os.path.isdir(folder := system.parent(target) or "."):
        raise FileNotFoundError(f"The folder {folder} does not exist.")
