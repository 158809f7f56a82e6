"""The string ops that take RE2's regular expressions."""

from __future__ import annotations

from typing import Any

from tfcompat._api.strings.strings import on_strings


def regex_full_match(input: Any, pattern: Any, name: str | None = None) -> Any:
    """Whether each whole string matches a regular expression."""
    if isinstance(pattern, str | bytes):
        return on_strings("StaticRegexFullMatch", input, pattern=pattern, name=name)
    return on_strings("RegexFullMatch", input, pattern, name=name)


def regex_replace(
    input: Any, pattern: Any, rewrite: Any, replace_global: bool = True, name: str | None = None
) -> Any:
    r"""Replace the matches of a regular expression. `rewrite` may use the groups \0 to \9."""
    options: dict[str, Any] = {"replace_global": replace_global, "name": name}
    if isinstance(pattern, str | bytes) and isinstance(rewrite, str | bytes):
        return on_strings("StaticRegexReplace", input, pattern=pattern, rewrite=rewrite, **options)
    return on_strings("RegexReplace", input, pattern, rewrite, **options)
