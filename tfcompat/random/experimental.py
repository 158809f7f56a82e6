"""Shuffles that need no state, and older names of the rest."""

from tfcompat import _namespace
from tfcompat._api.random.generator import (
    Generator,
    create_rng_state,
    get_global_generator,
    set_global_generator,
)
from tfcompat._api.random.stateless import Algorithm, index_shuffle, stateless_shuffle
from tfcompat._api.random.stateless import fold_in as stateless_fold_in
from tfcompat._api.random.stateless import split as stateless_split

__all__ = [
    "Algorithm",
    "Generator",
    "create_rng_state",
    "get_global_generator",
    "index_shuffle",
    "set_global_generator",
    "stateless_fold_in",
    "stateless_shuffle",
    "stateless_split",
]

_namespace.install(__name__)
