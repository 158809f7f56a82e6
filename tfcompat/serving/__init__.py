"""TensorFlow Serving's module paths, and a typed client.

Importing this must touch no message: as `tensorflow_serving`, it would choose the wrong pool.
"""

from typing import TYPE_CHECKING

from tfcompat import _namespace
from tfcompat._serving.client import Client
from tfcompat._serving.signatures import Signature

__all__ = ["Client", "Signature"]

if TYPE_CHECKING:
    from tfcompat.serving import apis as apis
    from tfcompat.serving import config as config

_namespace.install(__name__)
