"""Dropout with other sources of random numbers."""

from tfcompat import _namespace
from tfcompat._api.nn.activations import general_dropout, stateless_dropout

__all__ = [
    "general_dropout",
    "stateless_dropout",
]

_namespace.install(__name__)
