"""tfcompat_hash_strings. The op cases in hashes.txt hold TensorFlow's answers for more lengths."""

import numpy as np
import pytest

KNOWN = {
    "farm": ((0, 0), {b"": 0x9AE16A3B2F90404F, b"a": 0xB3454265B6DF75E3}),
    # From the appendix of SipHash's paper.
    "sip": ((0x0706050403020100, 0x0F0E0D0C0B0A0908), {bytes(range(15)): 0xA129CA6149BE45E5}),
    "murmur": ((0, 0), {b"": 0}),
}


@pytest.mark.parametrize("method", KNOWN)
def test_gives_the_known_hashes(kernel, method):
    key, known = KNOWN[method]
    hashes = kernel("tfcompat_hash_strings")(list(known), method, key)
    assert (hashes.dtype, hashes.tolist()) == (np.uint64, list(known.values()))


@pytest.mark.parametrize("method", KNOWN)
def test_every_byte_counts(kernel, method):
    strings = [
        bytes(at) + b"\x80" + bytes(size - at - 1)
        for size in (1, 3, 7, 16, 31, 64, 130)
        for at in range(size)
    ]
    hashes = kernel("tfcompat_hash_strings")(strings, method, (1, 2))
    assert len(set(hashes.tolist())) == len(strings)


def test_may_hash_nothing(kernel):
    hashes = kernel("tfcompat_hash_strings")([], "farm", (0, 0))
    assert (hashes.dtype, hashes.shape) == (np.uint64, (0,))
