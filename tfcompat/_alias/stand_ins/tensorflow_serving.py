"""Stands in for tensorflow_serving under the alias."""

import _tfcompat_stand_in  # type: ignore[import-not-found]

_tfcompat_stand_in.replace(__name__)
