"""Short, readable forms of counts, sizes, shapes and values."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

_VALUES_SHOWN = 6
_CHARACTERS_SHOWN = 60
_MEDIA = {b"\x89PNG": "PNG", b"\xff\xd8\xff": "JPEG", b"GIF8": "GIF", b"RIFF": "RIFF"}


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def size(number: float) -> str:
    if number < 1000:
        return count(int(number), "byte")
    for unit in "kMGT":
        number /= 1000
        if number < 999.95 or unit == "T":
            break
    return f"{number:.1f} {unit}B"


def shape(dims: Iterable[int | None] | None, unknown: str = "unknown") -> str:
    return unknown if dims is None else str(list(dims))


def literal(text: str) -> str:
    """`text` as Python source, in double quotes where it has no quotes of its own."""
    return repr(text) if {"'", '"'} & set(text) else f'"{repr(text)[1:-1]}"'


def string(data: bytes, binary_shown: int = 16) -> str:
    """The start of a text, or what binary data is."""
    for magic, name in _MEDIA.items():
        if data.startswith(magic) and not data[:64].isascii():
            return f"<{name}, {size(len(data))}>"
    text = data[: 4 * _CHARACTERS_SHOWN + 4].decode(errors="surrogateescape")
    start = text[:_CHARACTERS_SHOWN]
    if "".join(start.split()).isprintable():
        return literal(start) + (f"... ({size(len(data))})" if start != text else "")
    return repr(data[:binary_shown]) + f"... ({size(len(data))})" * (len(data) > binary_shown)


def value(item: Any) -> str:
    if isinstance(item, bytes):
        return string(item)
    return f"{item:.6g}" if isinstance(item, float) else str(item)


def values(items: Sequence[Any], length: int | None = None) -> str:
    """The first of `length` values, and how many there are if that is not all."""
    length = len(items) if length is None else length
    shown: list[str] = []
    for item in items[:_VALUES_SHOWN]:
        if sum(map(len, shown)) < _CHARACTERS_SHOWN:
            shown.append(value(item))
    if len(shown) < length:
        return f"[{', '.join(shown)}, ...] ({count(length, 'value')})"
    return f"[{', '.join(shown)}]"
