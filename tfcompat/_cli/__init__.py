"""The `tfcompat` command.

Each sub-command is the click command `command` of one module here, imported only when it runs.
"""

from __future__ import annotations

import importlib
import os
from typing import Any

import click

from tfcompat import errors
from tfcompat._cli._output import printable

COMMANDS = ["backends", "check", "conformance", "convert", "predict", "run", "show", "verify"]

# What bad input raises. Anything else is a bug, and keeps its traceback.
_EXPECTED = (errors.OpError, OSError, ValueError, ImportError, NotImplementedError)


class _Group(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = importlib.import_module(f"{__name__}.{cmd_name}")
        command: click.Command = module.command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # As in `tfcompat ... | head`; click ends quietly.
            raise
        except _EXPECTED as error:
            if os.environ.get("TFCOMPAT_TRACEBACK"):
                raise
            raise click.ClickException(printable(str(error))) from None


@click.group("tfcompat", cls=_Group, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="tfcompat", prog_name="tfcompat")
def main() -> None:
    """Work with TensorFlow's tensors, records and models, without TensorFlow.

    Set TFCOMPAT_TRACEBACK=1 to see where an error arose.
    """
