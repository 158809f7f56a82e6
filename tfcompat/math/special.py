"""The special functions that tfcompat has."""

from tfcompat import _namespace
from tfcompat._api.math.functions import bessel_i0, bessel_i0e, bessel_i1, bessel_i1e

__all__ = [
    "bessel_i0",
    "bessel_i0e",
    "bessel_i1",
    "bessel_i1e",
]

_namespace.install(__name__)
