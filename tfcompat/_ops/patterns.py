"""The string ops that take RE2's regular expressions. They run on Python's `re`."""

from __future__ import annotations

import re
from typing import Any

import numpy as np

from tfcompat._graph.registry import define
from tfcompat._ops import rules
from tfcompat._ops.strings import decoded, each, encoded, on_strings
from tfcompat.plugin import Array


def _pattern(pattern: Array) -> re.Pattern[str]:
    try:
        return re.compile(decoded(rules.one(pattern, "pattern")), re.ASCII)
    except re.error as error:
        raise ValueError(f"Invalid pattern {pattern.item()!r}: {error}") from None


@define("RegexFullMatch", shape=rules.same)
def _regex_full_match(input: Array, pattern: Array) -> Array:
    match = _pattern(pattern).fullmatch
    return each(lambda data: match(decoded(data)) is not None, input, dtype=np.bool_)


def regex_full_match(input: Any, pattern: Any, name: str | None = None) -> Any:
    """Whether each whole string matches a regular expression."""
    return on_strings("RegexFullMatch", input, pattern, name=name)


@define("RegexReplace", shape=rules.same)
def _regex_replace(input: Array, pattern: Array, rewrite: Array, *, replace_global: bool) -> Array:
    compiled = _pattern(pattern)
    template = re.sub(r"\\(\d|\\)", _group_reference, decoded(rules.one(rewrite, "rewrite")))

    def replace(data: bytes) -> bytes:
        end = -1

        def expand(match: re.Match[str]) -> str:
            nonlocal end
            touching, end = match.span() == (end, end), match.end()
            return "" if touching else match.expand(template)  # RE2 skips such an empty match.

        try:
            return encoded(compiled.sub(expand, decoded(data), count=0 if replace_global else 1))
        except re.error as error:
            raise ValueError(f"Invalid rewrite {rewrite.item()!r}: {error}") from None

    return each(replace, input)


def _group_reference(escape: re.Match[str]) -> str:
    return rf"\g<{escape[1]}>" if escape[1].isdigit() else escape[0]


def regex_replace(
    input: Any, pattern: Any, rewrite: Any, replace_global: bool = True, name: str | None = None
) -> Any:
    r"""Replace the matches of a regular expression. `rewrite` may use the groups \0 to \9."""
    return on_strings(
        "RegexReplace", input, pattern, rewrite, replace_global=replace_global, name=name
    )
