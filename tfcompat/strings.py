"""Ops on strings."""

from tfcompat import _namespace
from tfcompat._api.strings.characters import (
    bytes_split,
    unicode_decode,
    unicode_encode,
    unicode_split,
)
from tfcompat._api.strings.patterns import regex_full_match, regex_replace
from tfcompat._api.strings.printing import format
from tfcompat._api.strings.strings import (
    as_string,
    join,
    length,
    lower,
    reduce_join,
    split,
    strip,
    substr,
    to_number,
    upper,
)

__all__ = [
    "as_string",
    "bytes_split",
    "format",
    "join",
    "length",
    "lower",
    "reduce_join",
    "regex_full_match",
    "regex_replace",
    "split",
    "strip",
    "substr",
    "to_number",
    "unicode_decode",
    "unicode_encode",
    "unicode_split",
    "upper",
]

_namespace.install(__name__)
