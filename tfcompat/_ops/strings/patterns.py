"""The string ops that take regular expressions, which RE2 runs in linear time."""

from __future__ import annotations

import functools
import re
from typing import Any

import numpy as np

from tfcompat import limits
from tfcompat._graph.registry import op
from tfcompat._ops import rows, rules
from tfcompat._ops.strings import plain_patterns
from tfcompat._ops.strings.strings import each, vector
from tfcompat._values.tensor import Tensor
from tfcompat.plugin import Array

# What RE2 steps over after an empty match: a character, a surrogate, or else one byte.
_STEP = (
    rb"(?s)[\xc2-\xdf][\x80-\xbf]|(?:\xe0[\xa0-\xbf]|[\xe1-\xef][\x80-\xbf])[\x80-\xbf]"
    rb"|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf]{2}|.|\Z"
)


@functools.lru_cache(maxsize=128)
def _compile(pattern: bytes) -> Any:
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace")
        raise ValueError(f"Invalid pattern {pattern!r}: {reason}") from None


class _Replacer:
    """RE2's `Replace` and `GlobalReplace`, which its Python package lacks."""

    def __init__(self, pattern: bytes, rewrite: bytes, everywhere: bool) -> None:
        self._compiled, self._everywhere = _compile(pattern), everywhere
        self._parts: list[bytes | int] = []
        """Texts, and the numbers of groups. A stray backslash ends the rewrite."""
        self._idle = False
        ended = False
        for escape, text in re.findall(rb"(?s)(\\.?)|([^\\]+)", rewrite):
            number = int(escape[1:]) if escape[1:].isdigit() else None
            ended |= number is None and escape not in (b"", b"\\\\")
            self._idle |= (number or 0) > self._compiled.groups or (ended and not everywhere)
            if not ended:
                self._parts.append(text or b"\\" if number is None else number)
        self._growth = len(rewrite)
        self._plain = plain_patterns.translate(pattern, _compile)
        self._quick = self._plain and self._plain.replacer(self._parts, everywhere)

    def _replace(self, data: bytes, spent: list[int]) -> bytes:
        pieces, at, last_end = [], 0, -1
        while at <= len(data) and (match := self._compiled.search(data, at)):
            start, end = match.span()
            if end == last_end == start:  # An empty match that touches the one before is no match.
                step = re.compile(_STEP).findall(data, at, at + 4)[0]
                pieces.append(step)
                at += len(step) or 1
                continue
            new = [p if isinstance(p, bytes) else match[p] or b"" for p in self._parts]
            spent[0] += sum(map(len, new)) - (end - start)
            limits._check_gain("Replacing", spent[0])
            pieces += [data[at:start], *new]
            at = last_end = end
            if not self._everywhere:
                break
        return b"".join([*pieces, data[at:]])

    def __call__(self, input: Array) -> Array:
        if self._idle:
            return input
        strings, spent, quick = input.ravel().tolist(), [0], self._quick
        if quick is None or sum(map(len, strings)) * self._growth > limits.get().fill_bytes:
            results = [self._replace(data, spent) for data in strings]
        elif self._plain and self._plain.ascii_only:
            results = list(map(quick, strings))
        else:
            results = [quick(x) if x.isascii() else self._replace(x, spent) for x in strings]
        return vector(results, len(results)).reshape(input.shape)


_replacer = functools.lru_cache(maxsize=128)(_Replacer)


def _shape(input: Tensor, *scalars: Tensor) -> Any:
    for scalar in scalars:
        scalar.shape.assert_has_rank(0)
    return input.shape


@op("StaticRegexFullMatch", shape=_shape, batch=rows.first_elementwise)
def _static_full_match(input: Array, *, pattern: bytes) -> Array:
    match = _compile(pattern).fullmatch
    return each(lambda data: match(data) is not None, input, dtype=np.bool_)


@op("RegexFullMatch", shape=_shape, batch=rows.first_elementwise)
def _full_match(input: Array, pattern: Array) -> Array:
    return _static_full_match(input, pattern=rules.one(pattern, "pattern"))


@op("StaticRegexReplace", shape=_shape, batch=rows.first_elementwise)
def _static_replace(input: Array, *, pattern: bytes, rewrite: bytes, replace_global: bool) -> Array:
    return _replacer(pattern, rewrite, replace_global)(input)


@op("RegexReplace", shape=_shape, batch=rows.first_elementwise)
def _replace(input: Array, pattern: Array, rewrite: Array, *, replace_global: bool) -> Array:
    texts = rules.one(pattern, "pattern"), rules.one(rewrite, "rewrite")
    return _replacer(*texts, replace_global)(input)
