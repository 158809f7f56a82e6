"""Reads and writes the recorded answers, which are lines of text, compressed to an eighth."""

from __future__ import annotations

import gzip
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

CASES = Path(__file__).with_name("cases")


def read_lines(name: str) -> list[str]:
    return gzip.decompress((CASES / f"{name}.gz").read_bytes()).decode().splitlines()


def write_lines(name: str, lines: Iterable[str]) -> None:
    text = "".join(f"{line}\n" for line in lines)
    (CASES / f"{name}.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


def load(name: str) -> list[Any]:
    """The recorded cases in cases/NAME.jsonl.gz."""
    return list(map(json.loads, read_lines(f"{name}.jsonl")))


def save(name: str, cases: Iterable[Any]) -> None:
    write_lines(f"{name}.jsonl", (json.dumps(case, separators=(",", ":")) for case in cases))
