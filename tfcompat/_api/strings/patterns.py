"""The string ops that take RE2's regular expressions. They run on Python's `re`."""

from __future__ import annotations

from typing import Any

from tfcompat._api.strings.strings import on_strings


def regex_full_match(input: Any, pattern: Any, name: str | None = None) -> Any:
    """Whether each whole string matches a regular expression."""
    return on_strings("RegexFullMatch", input, pattern, name=name)


def regex_replace(
    input: Any, pattern: Any, rewrite: Any, replace_global: bool = True, name: str | None = None
) -> Any:
    r"""Replace the matches of a regular expression. `rewrite` may use the groups \0 to \9."""
    return on_strings(
        "RegexReplace", input, pattern, rewrite, replace_global=replace_global, name=name
    )
