"""TensorFlow's file patterns, which are those of POSIX's fnmatch with FNM_PATHNAME."""

from __future__ import annotations

import re
import string
from collections.abc import Callable

_TOKEN = re.compile(r"\\.|\[[!^]?(?:\]|(?!\]))(?:\[:[a-z]+:\]|\\.|[^]\\])*\]|.", re.DOTALL)
_MEMBER = re.compile(r"\[:([a-z]+):\]|\\?(.)(?:-\\?(.))?", re.DOTALL)
_CLASSES = {
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "blank": r" \t",
    "cntrl": r"\0-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": re.escape(string.punctuation),
    "space": r" \t-\r",
    "upper": "A-Z",
    "xdigit": "0-9A-Fa-f",
}


def escape(name: str) -> str:
    """The pattern that matches a name and nothing else."""
    return re.sub(r"[*?[]", r"[\g<0>]", name)


def _set(inside: str) -> str:
    negated = inside[0] in "!^"
    members = ""
    for name, first, last in _MEMBER.findall(inside[negated:]):
        if name:
            members += _CLASSES.get(name, "")
        elif first <= (last or first):
            members += f"{re.escape(first)}-{re.escape(last or first)}"
    if not members:
        return "." if negated else "(?!)"
    return f"[{'^' * negated}{members}]"


def matcher(pattern: str) -> Callable[[str], object]:
    """Tests one name. Unlike a shell's, the wildcards match a leading dot."""
    runs = [""]  # What stands between the stars.
    for token in _TOKEN.findall(pattern):
        if token == "*":
            runs.append("")
        elif token == "?":
            runs[-1] += "."
        else:
            runs[-1] += _set(token[1:-1]) if len(token) > 2 else re.escape(token[-1])
    # A run in the middle takes its first place for good, so that matching never backtracks far.
    middle = "".join(rf"(?=(.*?{run}))(?:\{n})" for n, run in enumerate(runs[1:-1], 1))
    end = f".*{runs[-1]}" if len(runs) > 1 else ""
    return re.compile(runs[0] + middle + end, re.DOTALL).fullmatch
