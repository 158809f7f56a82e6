"""`tfcompat run`."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
from collections.abc import Sequence

from tfcompat import _alias
from tfcompat._cli._arguments import Parser, UsageError


def add_arguments(parser: Parser) -> None:
    parser.usage = "%(prog)s [-h] [--keep PACKAGE] (SCRIPT | -m MODULE) [ARGS ...]"
    parser.add_argument(
        "--keep",
        action="append",
        default=[],
        choices=list(_alias.TARGETS),
        help="Leave this installed package in place. May be repeated.",
    )


def parse(parser: Parser, given: Sequence[str]) -> argparse.Namespace:
    """Leave all that follows our own options to Python, whatever it looks like."""
    end = 0
    while end < len(given) and given[end].partition("=")[0] in ("--keep", "-h", "--help"):
        end += 2 if given[end] == "--keep" else 1
    parsed, rest = parser.parse_args(given[:end]), list(given[end:])
    parsed.arguments = rest[rest[:1] == ["--"] :]
    if not parsed.arguments:
        raise UsageError("Name a SCRIPT or -m MODULE to run.")
    return parsed


def command(keep: list[str], arguments: list[str]) -> None:
    """Run a Python program with tfcompat in TensorFlow's place.

    `tensorflow`, `tensorflow_serving` and `tflite_runtime` resolve to tfcompat, in the program and
    in the processes that it starts. The arguments are those of `python`.
    """
    _alias.export(keep)
    python = [sys.executable, *arguments]
    if os.name == "nt":  # Its exec does not wait for the program.
        sys.exit(subprocess.call(python))
    os.execv(sys.executable, python)
