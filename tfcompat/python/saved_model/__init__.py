"""SavedModels."""

from tfcompat import _namespace

_namespace.install(__name__)
