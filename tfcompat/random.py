"""Random numbers, for shuffling and augmenting."""

from tfcompat import _namespace
from tfcompat._api.random.distributions import normal, set_seed, shuffle, truncated_normal, uniform
from tfcompat._api.random.distributions import set_seed as set_random_seed

__all__ = ["normal", "set_random_seed", "set_seed", "shuffle", "truncated_normal", "uniform"]

_namespace.install(__name__)
