"""The ops under TensorFlow's own names for them. All take keywords only.

Every op that tfcompat can run is here, also those that are not listed.
"""

from tfcompat import _namespace
from tfcompat._api.array.layout import Prelinearize, PrelinearizeTuple
from tfcompat._api.parsing.codec import ParseTensor, SerializeTensor

__all__ = ["ParseTensor", "Prelinearize", "PrelinearizeTuple", "SerializeTensor"]

_namespace.install(__name__, fallback=_namespace.made_by("tfcompat._api.raw", "function_for"))
