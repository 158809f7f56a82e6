"""Prints tables and JSON, so that text from a file cannot steer the terminal."""

from __future__ import annotations

import contextlib
import json
import math
import os
import sys
import textwrap
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from tfcompat._files import gfile, system

Report = dict[str, Any]
"""What a command found, as --json prints it."""

_BAR_DELAY = 0.5  # Seconds.


def printable(value: object) -> str:
    """`value` as one line of text, with control characters escaped as Python does."""
    text = str(value)
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def print_line(text: str) -> None:
    print(printable(text))


def print_wrapped(text: str, first_indent: int = 0) -> None:
    first, later = " " * first_indent, " " * (first_indent + 2)
    print(textwrap.fill(printable(text), 100, initial_indent=first, subsequent_indent=later))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], indent: int = 0) -> None:
    """Print left-aligned columns, under `header` unless that is empty."""
    lines = [[printable(cell) for cell in row] for row in (header, *rows) if row]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print(" " * indent + "  ".join(map(str.ljust, line, widths)).rstrip())


def print_json(value: object) -> None:
    """Print `value` as indented, ASCII-only JSON."""
    print(json.dumps(value, indent=2))


@contextlib.contextmanager
def progress(total_bytes: int) -> Iterator[Callable[[int], object]]:
    """Yield a function to call with the bytes just done. Long work gets a bar, on a terminal."""
    due = time.monotonic() + _BAR_DELAY if sys.stderr.isatty() else math.inf
    done, shown = 0, ""

    def advance(count: int) -> None:
        nonlocal done, shown
        done += count
        if time.monotonic() >= due:
            part = min(done / max(total_bytes, 1), 1)
            if (line := f"[{'#' * int(40 * part):40}] {part:.0%}") != shown:
                print(f"\r{(shown := line)}", end="", file=sys.stderr, flush=True)

    try:
        yield advance
    finally:
        if shown:
            print(f"\r{' ' * len(shown)}\r", end="", file=sys.stderr, flush=True)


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
