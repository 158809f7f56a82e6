"""Prints a checkpoint."""

from tfcompat import _namespace
from tfcompat._models.inspection import main, print_tensors_in_checkpoint_file

__all__ = ["print_tensors_in_checkpoint_file"]

_namespace.install(__name__)

if __name__ == "__main__":
    main()
