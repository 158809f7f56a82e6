"""Between text and bytes."""

from tfcompat import _namespace
from tfcompat._values.text import as_bytes, as_str_any, as_text, path_to_str
from tfcompat._values.text import as_text as as_str

__all__ = ["as_bytes", "as_str", "as_str_any", "as_text", "path_to_str"]

_namespace.install(__name__)
