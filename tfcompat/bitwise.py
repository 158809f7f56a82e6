"""Operations on the bits of integers."""

from tfcompat import _namespace
from tfcompat._api.math.elementwise import bitwise_and, bitwise_or, bitwise_xor, invert
from tfcompat._api.math.functions import left_shift, right_shift

__all__ = [
    "bitwise_and",
    "bitwise_or",
    "bitwise_xor",
    "invert",
    "left_shift",
    "right_shift",
]

_namespace.install(__name__)
