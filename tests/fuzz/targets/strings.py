"""Hashes and patterns. An input is a pattern, a NUL, and a string."""

import numpy as np

from targets._compare import fenced, kernels_agree
from tfcompat._ops.strings.patterns import _Replacer

COVERS = ("tfcompat_numpy/_hashes.py", "strings/plain_patterns.py", "hashes.c")
_PIECES = r"""a b é . \. \s \W \pL \P{L} \x61 \xe9 [ab] [é] [^a] []a] [a-] [[:alpha:]] [[:a] [\]]
[\d-] + + {2,} | | ( ) (?: ^ ] - : \\ \b (?i)"""


def check(data):
    pattern, _, text = data.partition(b"\0")
    for method in "farm", "sip", "murmur":
        kernels_agree("hash_strings", [fenced(text), fenced(data)], method, (2**64 - 1, len(data)))
    kernels_agree("measure_strings", np.array(data.split(b"a"), object)[::-2])
    try:
        replacers = [_Replacer(pattern, *how) for how in ((b"", True), (rb"<\0\\>", len(data) % 2))]
    except ValueError:
        return False
    strings = [text, bytes(byte & 0x7F for byte in text)]
    for replacer in replacers:
        assert replacer(np.array(strings, object)).tolist() == [
            replacer._replace(each, [0]) for each in strings
        ]
    return True


def seeds(rng):
    for size in range(150):
        pattern = b"".join(rng.choices(_PIECES.encode().split(), k=rng.randrange(1, 5)))
        text = "".join(rng.choices("aab. \n]-:[\\1éK", k=size)).encode()
        yield pattern + b"\0" + text
