"""Reads checkpoints."""

from tfcompat import _namespace
from tfcompat._models.checkpoints import list_variables, load_checkpoint, load_variable

__all__ = ["list_variables", "load_checkpoint", "load_variable"]

_namespace.install(__name__)
