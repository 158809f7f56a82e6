"""What the commands' parsers share, and the two ways in which a command refuses."""

from __future__ import annotations

import argparse
from collections.abc import Callable

Parser = argparse.ArgumentParser


class UsageError(Exception):
    """The arguments do not go together. The exit status is 2."""


class Failure(Exception):
    """The command ran, and its answer is no. The exit status is 1."""


def add_flag(parser: Parser, *names: str, help: str, dest: str | None = None) -> None:
    parser.add_argument(*names, action="store_true", dest=dest, help=help)


def add_json(parser: Parser) -> None:
    add_flag(parser, "--json", dest="as_json", help="Print JSON.")


def at_least(least: int) -> Callable[[str], int]:
    def integer(text: str) -> int:
        if int(text) < least:
            raise argparse.ArgumentTypeError(f"{text} is less than {least}")
        return int(text)

    return integer
