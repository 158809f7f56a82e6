"""The `tfcompat` command.

Each sub-command is one module here, with `add_arguments` and `command`, imported only when it runs.
"""

from __future__ import annotations

import argparse
import importlib
import inspect
import os
import sys
from collections.abc import Sequence
from types import ModuleType

from tfcompat import errors
from tfcompat._cli._arguments import Failure, Parser, UsageError
from tfcompat._cli._output import printable

COMMANDS = ["backends", "check", "conformance", "convert", "predict", "run", "show", "verify"]

# What bad input raises. Anything else is a bug, and keeps its traceback.
_EXPECTED = (errors.OpError, OSError, ValueError, ImportError, NotImplementedError)
_ABOUT = """Work with TensorFlow's tensors, records and models, without TensorFlow.

Set TFCOMPAT_TRACEBACK=1 to see where an error arose."""


def _parser(name: str, description: str) -> Parser:
    as_written = argparse.RawDescriptionHelpFormatter
    return Parser(name, None, description, formatter_class=as_written, allow_abbrev=False)


def load(name: str) -> tuple[ModuleType, Parser]:
    module = importlib.import_module(f"{__name__}.{name}")
    parser = _parser(f"tfcompat {name}", inspect.getdoc(module.command) or "")
    module.add_arguments(parser)
    return module, parser


def _overview() -> Parser:
    from importlib import metadata

    parser = _parser("tfcompat", _ABOUT)
    version = f"tfcompat, version {metadata.version('tfcompat')}"
    parser.add_argument("--version", action="version", version=version)
    commands = parser.add_subparsers(metavar="COMMAND", title="commands", required=True)
    for name in COMMANDS:
        commands.add_parser(name, help=(load(name)[1].description or "").partition("\n")[0])
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command line, and return its exit status."""
    given = sys.argv[1:] if arguments is None else arguments
    if not given or given[0] not in COMMANDS:
        overview = _overview()
        overview.parse_args(given or ["--help"])
        overview.error("the command comes first")
    module, parser = load(given[0])
    parse = getattr(module, "parse", Parser.parse_intermixed_args)
    try:
        module.command(**vars(parse(parser, given[1:])))
        sys.stdout.flush()
    except UsageError as error:
        parser.error(str(error))
    except BrokenPipeError:  # As in `tfcompat ... | head`. Python would flush again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except KeyboardInterrupt:
        print("\nAborted!", file=sys.stderr)
        return 1
    except (Failure, *_EXPECTED) as error:
        if os.environ.get("TFCOMPAT_TRACEBACK") and not isinstance(error, Failure):
            raise
        sys.stdout.flush()
        print(f"Error: {printable(error)}", file=sys.stderr)
        return 1
    return 0
