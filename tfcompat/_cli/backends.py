"""`tfcompat backends`."""

from __future__ import annotations

from tfcompat import backends
from tfcompat._cli._arguments import Parser, add_json
from tfcompat._cli._output import print_json, print_table, print_wrapped


def add_arguments(parser: Parser) -> None:
    add_json(parser)


def command(as_json: bool) -> None:
    """List the backends, their kernels, and why one is unavailable.

    A star marks the one in use. Fails, after the list, if TFCOMPAT_BACKEND cannot be met.
    """
    in_use = None
    try:
        in_use = backends.current()
    finally:  # The list helps most when the selection has failed.
        (_print_json if as_json else _print_text)(backends.installed(), in_use)


def _is_in_use(info: backends.BackendInfo, in_use: str | None) -> bool:
    return info.name == in_use and info.problem is None


def _print_json(installed: list[backends.BackendInfo], in_use: str | None) -> None:
    print_json([{**info._asdict(), "in_use": _is_in_use(info, in_use)} for info in installed])


def _print_text(installed: list[backends.BackendInfo], in_use: str | None) -> None:
    print_table(
        ["", "backend", "distribution", "summary"],
        [
            [
                "*" if _is_in_use(info, in_use) else "",
                info.name,
                info.distribution,
                "unavailable" if info.problem else info.summary,
            ]
            for info in installed
        ],
    )
    for info in installed:
        kernels = ", ".join(hook.removeprefix("tfcompat_") for hook in info.kernels) or "none"
        detail = f"is unavailable: {info.problem}" if info.problem else f"kernels: {kernels}"
        print()
        print_wrapped(f"{info.name} {detail}")
