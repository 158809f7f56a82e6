"""The names of `tflite_runtime.interpreter`."""

from tfcompat import _namespace
from tfcompat._lite.interpreter import Interpreter, InterpreterWithCustomOps, SignatureRunner
from tfcompat._lite.runtime import OpResolverType, load_delegate

__all__ = [
    "Interpreter",
    "InterpreterWithCustomOps",
    "OpResolverType",
    "SignatureRunner",
    "load_delegate",
]

_namespace.install(__name__, fallback=_namespace.made_by("tfcompat._lite.runtime", "from_litert"))
