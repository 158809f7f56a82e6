"""How an input pipeline is told its share. The strategies are outside tfcompat's scope."""

from tfcompat import _namespace
from tfcompat._runtime import InputContext, has_strategy

__all__ = ["InputContext", "has_strategy"]

_namespace.install(__name__)
