"""`tfcompat conformance`."""

from __future__ import annotations

import importlib.util
import sys
from pathlib import Path

from tfcompat_conformance import runner

from tfcompat import backends
from tfcompat._cli._arguments import Failure, Parser, add_json
from tfcompat._cli._output import print_json, print_table, printable
from tfcompat.backends import _discovery

_FAILURES_SHOWN = 10


def add_arguments(parser: Parser) -> None:
    parser.add_argument(
        "--backend",
        dest="names",
        metavar="NAME",
        action="append",
        default=[],
        help="A backend to check; may be repeated. The default is every available one.",
    )
    parser.add_argument(
        "-k", dest="keyword", default="", help="Run the cases that match, as pytest's -k does."
    )
    add_json(parser)
    parser.add_argument("--junit", type=Path, metavar="FILE", help="Write JUnit XML.")


def command(names: list[str], keyword: str, as_json: bool, junit: Path | None) -> None:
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
            print(f"Checking {printable(name)}...", file=sys.stderr)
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
        print()
        for name, counts in totals.items():
            print(f"{name}: " + ", ".join(f"{n} {status}" for status, n in counts.items()))
    if junit:
        runner.write_junit(suites, junit)
    if failures:
        raise Failure(f"{len(failures)} of {len(cases)} cases failed.")
    if idle := [name for name in chosen if not totals[name]["passed"]]:
        raise Failure(f"No case passed for {', '.join(idle)}.")


def _available() -> list[str]:
    installed = backends.installed()
    for info in installed:
        if info.problem:
            print(printable(f"{info.name} is not checked: {info.problem}"), file=sys.stderr)
    return [info.name for info in installed if not info.problem]


def _print_failures(failures: list[runner.Case]) -> None:
    for case in failures[:_FAILURES_SHOWN]:
        print(f"\nFAILED {printable(case.name)}")
        for line in case.message.splitlines():
            print(f"  {printable(line)}")
    if len(failures) > _FAILURES_SHOWN:
        print(f"\n--json and --junit list all {len(failures)} failures.")
