"""Reads checkpoints."""

from tfcompat import _namespace
from tfcompat._models.checkpoint_manager import checkpoints_iterator, wait_for_new_checkpoint
from tfcompat._models.checkpoints import list_variables, load_checkpoint, load_variable

__all__ = [
    "checkpoints_iterator",
    "list_variables",
    "load_checkpoint",
    "load_variable",
    "wait_for_new_checkpoint",
]

_namespace.install(__name__)
