"""`tfcompat conformance`."""

from __future__ import annotations

import importlib.util
import sys
from pathlib import Path

import click
from tfcompat_conformance import runner

from tfcompat import backends
from tfcompat._cli._output import json_option, print_json, print_table, printable
from tfcompat.backends import _discovery

_FAILURES_SHOWN = 10


@click.command("conformance")
@click.option(
    "--backend",
    "names",
    metavar="NAME",
    multiple=True,
    help="A backend to check; may be repeated. The default is every available one.",
)
@click.option("-k", "keyword", default="", help="Run the cases that match, as pytest's -k does.")
@json_option
@click.option("--junit", type=click.Path(dir_okay=False, path_type=Path), help="Write JUnit XML.")
def command(names: tuple[str, ...], keyword: str, as_json: bool, junit: Path | None) -> None:
    """Check backends against TensorFlow's and XLA's recorded answers.

    Fails if a case fails, or if a backend passes none. What a backend leaves to the bundled
    ones is "not provided".
    """
    if missing := [name for name in ("pytest", "hypothesis") if not importlib.util.find_spec(name)]:
        raise ImportError(f"The conformance suite needs `pip install {' '.join(missing)}`.")
    if junit and not junit.parent.is_dir():
        raise FileNotFoundError(f"The folder {junit.parent} for the JUnit file does not exist.")
    chosen = [_discovery.load(name).name for name in dict.fromkeys(names)] or _available()
    suites = []
    for name in chosen:
        if sys.stderr.isatty():
            click.echo(f"Checking {printable(name)}...", err=True)
        suites.append(runner.run(name, core=name == chosen[0], keyword=keyword))
    cases = [case for suite in suites for case in runner.cases(suite)]
    failures = [case for case in cases if case.status == "failed"]
    totals = {
        name: runner.count(case for case in cases if case.backend == name)
        for name in [*chosen, runner.CORE]
    }
    if as_json:
        listed = [case._asdict() for case in failures]
        print_json({"totals": totals, "results": runner.cells(cases), "failures": listed})
    else:
        print_table(["operation", "dtypes", *chosen], runner.rows(cases, chosen))
        _print_failures(failures)
        click.echo()
        for name, counts in totals.items():
            click.echo(f"{name}: " + ", ".join(f"{n} {status}" for status, n in counts.items()))
    if junit:
        runner.write_junit(suites, junit)
    if failures:
        raise click.ClickException(f"{len(failures)} of {len(cases)} cases failed.")
    if idle := [name for name in chosen if not totals[name]["passed"]]:
        raise click.ClickException(f"No case passed for {', '.join(idle)}.")


def _available() -> list[str]:
    installed = backends.installed()
    for info in installed:
        if info.problem:
            click.echo(printable(f"{info.name} is not checked: {info.problem}"), err=True)
    return [info.name for info in installed if not info.problem]


def _print_failures(failures: list[runner.Case]) -> None:
    for case in failures[:_FAILURES_SHOWN]:
        click.echo(f"\nFAILED {printable(case.name)}")
        for line in case.message.splitlines():
            click.echo(f"  {printable(line)}")
    if len(failures) > _FAILURES_SHOWN:
        click.echo(f"\n--json and --junit list all {len(failures)} failures.")
