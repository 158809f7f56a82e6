"""absl's flags, with TensorFlow 1's keywords and a `FLAGS` that parses at first use."""

from absl import flags as _absl
from absl.flags import *  # noqa: F403

from tfcompat._scripts.flags import (
    FLAGS,
    DEFINE_boolean,
    DEFINE_float,
    DEFINE_integer,
    DEFINE_string,
)
from tfcompat._scripts.flags import DEFINE_boolean as DEFINE_bool

__all__ = [
    "FLAGS",
    "DEFINE_bool",
    "DEFINE_boolean",
    "DEFINE_float",
    "DEFINE_integer",
    "DEFINE_string",
]
__all__ += [name for name in _absl.__all__ if name not in __all__]
