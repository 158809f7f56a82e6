"""The classes of `tf.function` and of its traces."""

from tfcompat import _namespace
from tfcompat._api.control.concrete import ConcreteFunction
from tfcompat._api.control.functions import PolymorphicFunction
from tfcompat._api.control.functions import PolymorphicFunction as GenericFunction

__all__ = ["ConcreteFunction", "GenericFunction", "PolymorphicFunction"]

_namespace.install(__name__)
