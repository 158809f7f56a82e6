"""TensorFlow 1's `tf.random`: what differs from `tf.random`, and all of that besides."""

from typing import TYPE_CHECKING

from tfcompat import _namespace
from tfcompat._api.random.distributions import poisson_v1 as poisson

__all__ = ["poisson"]

if TYPE_CHECKING:
    from tfcompat.random import *  # type: ignore[assignment]  # noqa: F403

_namespace.extend(__name__, "tfcompat.random")
