"""Text helpers, and the APIs of TensorFlow 1 and 2 under names that say which."""

from typing import TYPE_CHECKING

from tfcompat import _namespace
from tfcompat._values.shape import dimension_value
from tfcompat._values.text import as_bytes, as_str_any, as_text, path_to_str
from tfcompat._values.text import as_text as as_str

__all__ = ["as_bytes", "as_str", "as_str_any", "as_text", "dimension_value", "path_to_str"]

if TYPE_CHECKING:
    from tfcompat.compat import v1 as v1
    from tfcompat.compat import v2 as v2

_namespace.install(__name__)
