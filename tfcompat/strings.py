"""Ops on strings."""

from tfcompat import _namespace
from tfcompat._ops.patterns import regex_full_match, regex_replace
from tfcompat._ops.printing import format
from tfcompat._ops.strings import (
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
    "upper",
]

_namespace.install(__name__)
