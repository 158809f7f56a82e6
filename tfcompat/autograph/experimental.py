"""Directions for AutoGraph."""

from tfcompat import _namespace
from tfcompat._api.control.autograph import do_not_convert, set_loop_options

__all__ = ["do_not_convert", "set_loop_options"]

_namespace.install(__name__)
