"""FarmHash's Fingerprint64, SipHash-2-4 and MurmurHash64A, on Python's integers."""

from __future__ import annotations

import functools
import struct

_WORD = 2**64 - 1
_K0, _K1, _K2 = 0xC3A5C85C97CB3127, 0xB492B66FBE98F273, 0x9AE16A3B2F90404F
_number = functools.partial(int.from_bytes, byteorder="little")


def _right(word: int, by: int) -> int:
    word &= _WORD
    return word >> by | word << 64 - by & _WORD


def _fold(word: int) -> int:
    word &= _WORD
    return word ^ word >> 47


def _mix(u: int, v: int, factor: int) -> int:
    return _fold((v ^ _fold((u ^ v) * factor)) * factor) * factor & _WORD


def _absorb(words: tuple[int, ...], a: int, b: int) -> tuple[int, int]:
    first = a + words[0]
    total = first + words[1] + words[2]
    other = _right(b + first + words[3], 21) + _right(total, 44) + first
    return total + words[3] & _WORD, other & _WORD


def _farm_long(data: bytes) -> int:
    """Blocks of 64 bytes. The last ends where the string does, and is mixed more strongly."""
    size, y = len(data), 81 * _K1 + 113
    x, z = 81 * _K2 + _number(data[:8]), _fold(y * _K2 + 113) * _K2
    factor, weight, v0, v1, w0, w1 = _K1, 1, 0, 0, 0, 0
    for at in range(0, size, 64):
        block = struct.unpack_from("<8Q", data, min(at, size - 64))
        if size - at <= 64:
            factor, weight = factor + (z & 0xFF) * 2, 9
            w0 += (size - 1) % 64
            v0 += w0
            w0 += v0
        x, z = _right(z + w0, 33) * factor, _right(x + y + v0 + block[1], 37) * factor ^ w1 * weight
        y = _right(y + v1 + block[6], 42) * factor + v0 * weight + block[5]
        v0, v1 = _absorb(block[:4], v1 * factor, z + w0)
        w0, w1 = _absorb(block[4:], x + w1, y + block[2])
    return _mix(_mix(v0, w0, factor) + _fold(y) * _K0 + z, _mix(v1, w1, factor) + x, factor)


def _farm(data: bytes, key: tuple[int, int]) -> int:
    size, factor = len(data), _K2 + 2 * len(data)
    if not size:
        return _K2
    if size > 64:
        return _farm_long(data)
    if size < 4:
        y, z = data[0] + (data[size // 2] << 8), size + (data[-1] << 2)
        return _fold(y * _K2 ^ z * _K0) * _K2 & _WORD
    if size < 8:
        return _mix(size + (_number(data[:4]) << 3), _number(data[-4:]), factor)
    if size <= 16:
        a, b = _number(data[:8]) + _K2, _number(data[-8:])
        return _mix(_right(b, 37) * factor + a, (_right(a, 25) + b) * factor, factor)
    a, b, d, c = struct.unpack("<4Q", data[:16] + data[-16:])
    a, c = a * (_K1 if size <= 32 else _K2), c * factor
    y = _right(a + b, 43) + _right(c, 30) + d * _K2
    z = _mix(y, a + _right(b + _K2, 18) + c, factor)
    if size <= 32:
        return z
    e, f, g, h = struct.unpack("<4Q", data[16:32] + data[-32:-16])
    e, g, h = e * factor, (y + g) * factor, (z + h) * factor
    return _mix(_right(e + f, 43) + _right(g, 30) + h, e + _right(f + a, 18) + g, factor)


def _sip_rounds(a: int, b: int, c: int, d: int, count: int) -> tuple[int, int, int, int]:
    for half in range(2 * count):
        a, c = a + b & _WORD, c + d & _WORD
        first, second = (47, 43) if half % 2 else (51, 48)
        a, b, c, d = c, _right(b, first) ^ a, _right(a, 32), _right(d, second) ^ c
    return a, b, c, d


def _sip(data: bytes, key: tuple[int, int]) -> int:
    a, b = key[0] ^ 0x736F6D6570736575, key[1] ^ 0x646F72616E646F6D
    c, d = key[0] ^ 0x6C7967656E657261, key[1] ^ 0x7465646279746573
    padded = data + bytes(7 - len(data) % 8) + bytes([len(data) & 0xFF])
    for (word,) in struct.iter_unpack("<Q", padded):
        a, b, c, d = _sip_rounds(a, b, c, d ^ word, 2)
        a ^= word
    a, b, c, d = _sip_rounds(a, b, c ^ 0xFF, d, 4)
    return a ^ b ^ c ^ d


def _murmur(data: bytes, key: tuple[int, int]) -> int:
    factor, whole = 0xC6A4A7935BD1E995, len(data) & ~7
    state = key[0] ^ len(data) * factor
    for (word,) in struct.iter_unpack("<Q", data[:whole]):
        state = (state ^ _fold(word * factor) * factor) * factor & _WORD
    if whole < len(data):
        state = (state ^ _number(data[whole:])) * factor
    return _fold(_fold(state) * factor)


HASHES = {"farm": _farm, "sip": _sip, "murmur": _murmur}
