"""The string ops that take RE2's regular expressions. They run on Python's `re`."""

from __future__ import annotations

import functools
import re

import numpy as np

from tfcompat._graph.registry import op
from tfcompat._ops import batched, rules
from tfcompat._ops.strings.strings import decoded, each, encoded
from tfcompat.plugin import Array

_CLASSES = {
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "ascii": r"\x00-\x7f",
    "blank": r"\t ",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r"\t-\r ",
    "upper": "A-Z",
    "word": r"\w",
    "xdigit": "0-9A-Fa-f",
}
_ESCAPE = r"\\x\{[0-9A-Fa-f]+\}|\\."
_NAMED_CLASS = r"\[:\^?\w+:\]"
_OUTSIDE_SETS = rf"{_ESCAPE}|\$|\[\^?\]?(?:{_NAMED_CLASS}|\\.|(?!{_NAMED_CLASS})[^\]\\])*\]"
_INSIDE_SETS = rf"{_ESCAPE}|{_NAMED_CLASS}|[\[&|~]"


def _escape(token: str) -> str:
    if token.startswith(r"\x{"):
        return rf"\U{token[3:-1]:0>8}"
    return r"\Z" if token == r"\z" else token


def _set_member(match: re.Match[str]) -> str:
    if match[0].startswith("[:"):
        return _CLASSES[match[0][2:-2]]
    return _escape(match[0]) if len(match[0]) > 1 else "\\" + match[0]


@functools.lru_cache(maxsize=256)
def _compile(pattern: bytes) -> re.Pattern[str]:
    """Respell what Python lacks, or would read otherwise, and compile the result."""
    multiline = re.search(rb"\(\?[a-zA-Z]*m", pattern)

    def respell(match: re.Match[str]) -> str:
        if match[0] == "$":  # Python's also matches before a last newline.
            return "$" if multiline else r"\Z"
        if match[0].startswith("["):
            return "[" + re.sub(_INSIDE_SETS, _set_member, match[0][1:])
        return _escape(match[0])

    return re.compile(re.sub(_OUTSIDE_SETS, respell, decoded(pattern)), re.ASCII)


def _pattern(pattern: Array) -> re.Pattern[str]:
    try:
        return _compile(rules.one(pattern, "pattern"))
    except (re.error, KeyError) as error:
        raise ValueError(f"Invalid pattern {pattern.item()!r}: {error}") from None


@op("RegexFullMatch", shape=rules.same, batch=batched.first_varies)
def _regex_full_match(input: Array, pattern: Array) -> Array:
    match = _pattern(pattern).fullmatch
    return each(lambda data: match(decoded(data)) is not None, input, dtype=np.bool_)


@op("RegexReplace", shape=rules.same, batch=batched.first_varies)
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
