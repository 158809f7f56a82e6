"""`tfcompat run`."""

from __future__ import annotations

import os
import subprocess
import sys

import click

from tfcompat import _alias


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Leave all that follows our own options to Python, whatever it looks like."""
        end = 0
        while end < len(args) and args[end].partition("=")[0] in ("--keep", "-h", "--help"):
            end += 2 if args[end] == "--keep" else 1
        if end < len(args) and args[end] != "--":
            args = [*args[:end], "--", *args[end:]]
        return super().parse_args(ctx, args)


@click.command("run", cls=_Command)
@click.option(
    "--keep",
    multiple=True,
    type=click.Choice(list(_alias.TARGETS)),
    help="Leave this installed package in place. May be repeated.",
)
@click.argument("arguments", nargs=-1, required=True, metavar="(SCRIPT | -m MODULE) [ARGS]...")
def command(keep: tuple[str, ...], arguments: tuple[str, ...]) -> None:
    """Run a Python program with tfcompat in TensorFlow's place.

    `tensorflow`, `tensorflow_serving` and `tflite_runtime` resolve to tfcompat, in the program and
    in the processes that it starts. The arguments are those of `python`.
    """
    _alias.export(keep)
    python = [sys.executable, *arguments]
    if os.name == "nt":  # Its exec does not wait for the program.
        sys.exit(subprocess.call(python))
    os.execv(sys.executable, python)
