"""The ops under TensorFlow's own names for them. All take keywords only.

Every op that tfcompat can run is here, also those that are not listed.
"""

from tfcompat import _namespace
from tfcompat._ops.codec import ParseTensor, SerializeTensor
from tfcompat._ops.layout import Prelinearize, PrelinearizeTuple

__all__ = ["ParseTensor", "Prelinearize", "PrelinearizeTuple", "SerializeTensor"]

_namespace.install(__name__, fallback=_namespace.made_by("tfcompat._ops.raw", "function_for"))
