"""Directions for AutoGraph."""

from tfcompat import _namespace
from tfcompat._api.control.autograph import Feature, do_not_convert, set_loop_options

__all__ = ["Feature", "do_not_convert", "set_loop_options"]

_namespace.install(__name__)
