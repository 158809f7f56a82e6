"""TensorFlow 1's API: the names that differ from TensorFlow 2's, and all of `tf` besides."""

from typing import TYPE_CHECKING

from tfcompat import _namespace
from tfcompat.version import VERSION as __version__

__all__ = ["__version__", "newaxis"]

newaxis = None

if TYPE_CHECKING:
    from tfcompat.compat.v1._later import *  # noqa: F403

    # isort: split
    from tfcompat import *  # type: ignore[assignment]  # noqa: F403
    from tfcompat._v1 import *  # noqa: F403

_namespace.extend(__name__, "tfcompat", later="_later.pyi")
