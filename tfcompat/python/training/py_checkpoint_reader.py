"""The checkpoint reader."""

from tfcompat import _namespace
from tfcompat._models.checkpoints import CheckpointReader, NewCheckpointReader

__all__ = ["CheckpointReader", "NewCheckpointReader"]

_namespace.install(__name__)
