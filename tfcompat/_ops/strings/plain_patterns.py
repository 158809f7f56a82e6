r"""A short cut for plain patterns, such as `[,.!?]`, `\s+` and `(<br />|&amp;)`.

Python's `re` replaces a match in a twentieth of the time that a call of RE2 takes. It gets only
patterns on which it cannot backtrack: a choice among runs of single characters, of which the last
may repeat. RE2 itself says which bytes each of those characters stands for.
"""

from __future__ import annotations

import functools
import operator
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

_MOST_CHARACTERS = 64
_CHARACTER = (
    rb"\[\^?\]?(?:\[:\^?[a-z]+:\]|\\[ -~]|(?!\[:)[^\]\\])*\]"
    rb"|\\(?:[dDsSwWafnrtv]|[pP](?:[A-Z]|\{\^?\w+\})|x[0-9a-fA-F]{2}|x\{\w+\}|[ -/:-@\[-`{-~])"
    rb"|[^\\\[\]()|*+?{}^$\x80-\xff]|[\xc2-\xf4][\x80-\xbf]+"
)
_TOKEN = rb"(%s)|(\(\?:|\{[1-9],\}|.)" % _CHARACTER
# The same patterns, with "c" for a character.
_RUN = rb"c+(?:\+|\{[1-9],\})?"
_CHOICE = rb"%s(?:\|%s)*" % (_RUN, _RUN)
_PLAIN = rb"%s|\((?:\?:)?%s\)" % (_CHOICE, _CHOICE)


class Plain(NamedTuple):
    pattern: re.Pattern[bytes]
    ascii_only: bool
    """Whether it matches nothing else. If it does, it is right for ASCII strings alone."""
    single: bytes | None
    """If it is one character, perhaps repeated: the bytes that it matches."""

    def replacer(self, parts: Sequence[bytes | int], everywhere: bool) -> Callable[[bytes], bytes]:
        """A function that rewrites the matches in a string to texts and numbered groups."""
        if self.single is not None and everywhere and not parts:
            return operator.methodcaller("translate", None, self.single)
        texts, count = [b""], 0 if everywhere else 1
        for part in parts:  # Every group of a plain pattern is the whole match.
            texts[-1:] = [texts[-1] + part] if isinstance(part, bytes) else [texts[-1], b""]
        if len(texts) == 1:
            return functools.partial(
                self.pattern.sub, texts[0].replace(b"\\", b"\\\\"), count=count
            )
        source = self.pattern.pattern
        split = re.compile(source if self.pattern.groups else b"(%s)" % source).split
        rewrite = operator.methodcaller("join", texts)

        def replace(data: bytes) -> bytes:
            pieces = split(data, count)
            pieces[1::2] = map(rewrite, pieces[1::2])
            return b"".join(pieces)

        return replace


def translate(pattern: bytes, compile_re2: Callable[[bytes], Any]) -> Plain | None:
    """A valid RE2 pattern for Python's `re`, if it is plain."""
    tokens = re.findall(_TOKEN, pattern, re.DOTALL) if len(pattern) < 1000 else []
    outline = b"".join(other or b"c" for _, other in tokens)
    if outline.count(b"c") > _MOST_CHARACTERS or not re.fullmatch(_PLAIN, outline):
        return None
    sets, ascii_only = {}, True
    for character in {character for character, _ in tokens if character}:
        compiled = compile_re2(character)
        sets[character] = bytes(code for code in range(128) if compiled.fullmatch(bytes([code])))
        # Without these, it names only ASCII characters.
        ascii_only &= not re.search(rb"^\.|\^|\\[DSWpPx0-7]|[\x80-\xff]", character)
    spelled = {c: b"[%s]" % re.escape(s) if s else rb"[^\s\S]" for c, s in sets.items()}
    source = b"".join(other or spelled[character] for character, other in tokens)
    single = outline.count(b"c") == 1 and b"{" not in outline
    return Plain(re.compile(source), ascii_only, sets.popitem()[1] if single else None)
