"""Tensors, dtypes and graphs."""

from tfcompat import _namespace

_namespace.install(__name__)
_namespace.views(__name__, {"": "indexed_slices random_seed tensor type_spec"})
