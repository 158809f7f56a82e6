"""Runs the suite, one process for each backend, and gathers the results."""

from __future__ import annotations

import collections
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

CORE = "(core)"
"""Stands for the backend in cases that use none."""
NO_DTYPE = "-"
STATUSES = ("passed", "failed", "not provided")


class Case(NamedTuple):
    backend: str
    operation: str
    dtype: str
    status: str
    name: str
    message: str


def _crashed(backend: str, done: subprocess.CompletedProcess[str]) -> Element:
    """A report of one failed case, for a run that ended early."""
    suite = Element("testsuite", tests="1", errors="1", failures="0", skipped="0")
    case = ElementTree.SubElement(suite, "testcase", classname="", name="the whole run")
    properties = ElementTree.SubElement(case, "properties")
    ElementTree.SubElement(properties, "property", name="backend", value=backend)
    output = "".join(c for c in done.stdout[-4000:] if c.isprintable() or c == "\n")
    message = f"pytest ended with status {done.returncode}:\n{output}"
    ElementTree.SubElement(case, "error", message=message)
    return suite


def run(backend: str, *, core: bool, keyword: str = "") -> Element:
    """Return the JUnit `testsuite` for a backend. With `core`, add the cases that use none."""
    here = Path(__file__).parent
    environment = {key: value for key, value in os.environ.items() if not key.startswith("PYTEST")}
    environment |= {"TFCOMPAT_BACKEND": backend, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    if paths := environment.get("PYTHONPATH"):
        environment["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, paths.split(os.pathsep)))
    with tempfile.TemporaryDirectory() as scratch:
        report, settings = Path(scratch, "junit.xml"), Path(scratch, "pytest.ini")
        settings.write_text("[pytest]\njunit_family = xunit1\n", "utf-8")
        command = [sys.executable, "-m", "pytest", str(here), "-qq", "--tb=short", "-k", keyword]
        command += ["-c", str(settings), f"--rootdir={here}", f"--confcutdir={here}"]
        command += ["-p", "no:cacheprovider", "--import-mode=importlib", f"--junitxml={report}"]
        command += [] if core else ["-m", "not core"]
        done = subprocess.run(
            command,
            cwd=scratch,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        )
        finished = done.returncode in (0, 1, 5) and report.exists()  # 5: nothing matched
        suite = ElementTree.parse(report).getroot()[0] if finished else _crashed(backend, done)
    suite.set("name", backend)
    suite.attrib.pop("hostname", None)
    return suite


def cases(suite: Element) -> list[Case]:
    """The cases in a JUnit `testsuite`."""
    found = []
    for case in suite.iter("testcase"):
        labels = {each.attrib["name"]: each.attrib["value"] for each in case.iter("property")}
        faults = [*case.iter("failure"), *case.iter("error")]
        skipped = case.find("skipped") is not None
        found.append(
            Case(
                labels.get("backend", CORE),
                labels.get("operation", "(other)"),
                labels.get("dtype", NO_DTYPE),
                "failed" if faults else "not provided" if skipped else "passed",
                f"{case.get('classname')}.{case.get('name')}".lstrip("."),
                faults[0].get("message", "") if faults else "",
            )
        )
    return found


def count(some: Iterable[Case]) -> dict[str, int]:
    """How many cases have each status."""
    counts = collections.Counter(case.status for case in some)
    return {status: counts[status] for status in STATUSES}


def _verdict(counts: dict[str, int]) -> str:
    if counts["failed"]:
        return "failed"
    if counts["passed"] and counts["not provided"]:
        return "partly provided"
    return "passed" if counts["passed"] else "not provided"


def cells(every: Iterable[Case]) -> list[dict[str, Any]]:
    """The verdict and the counts for each backend, operation and dtype."""
    groups: dict[tuple[str, ...], list[Case]] = {}
    for case in every:
        groups.setdefault(case[:3], []).append(case)
    return [
        {**dict(zip(Case._fields, key, strict=False)), "status": _verdict(counts), "cases": counts}
        for key, counts in zip(groups, map(count, groups.values()), strict=True)
    ]


def rows(every: Iterable[Case], backends: Sequence[str]) -> list[list[str]]:
    """Operation, dtypes, and a verdict for each backend. Dtypes that fare alike share a row."""
    verdicts: dict[str, dict[str, dict[str, str]]] = {}
    for cell in cells(case for case in every if case.backend != CORE):
        by_backend = verdicts.setdefault(cell["operation"], {}).setdefault(cell["dtype"], {})
        by_backend[cell["backend"]] = cell["status"]
    table = []
    for operation in sorted(verdicts, key=lambda name: (name.lower(), name)):
        alike: dict[tuple[str, ...], list[str]] = {}
        for dtype, by_backend in verdicts[operation].items():
            alike.setdefault(tuple(by_backend.get(b, "-") for b in backends), []).append(dtype)
        for rank, (row, dtypes) in enumerate(sorted(alike.items(), key=lambda i: -len(i[1]))):
            named = [dtype for dtype in dtypes if dtype != NO_DTYPE]
            label = ", ".join(named) or NO_DTYPE
            if rank == 0 and len(named) > 4:
                label = f"all {len(named)}" if len(alike) == 1 else f"{len(named)}, all but these:"
            table.append([operation, label, *row])
    return table


def write_junit(suites: Iterable[Element], path: Path) -> None:
    """Write one JUnit file. A case that is not provided is a skipped one."""
    root = Element("testsuites", name="tfcompat conformance")
    root.extend(suites)
    ElementTree.ElementTree(root).write(path, "utf-8", xml_declaration=True)
