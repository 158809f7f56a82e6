"""Tensors, dtypes and graphs."""

from tfcompat import _namespace

_namespace.install(__name__)
_namespace.views(__name__, {"": "indexed_slices random_seed tensor type_spec"})
# tensorflow-hub imports it for its Keras layer.
_namespace.view(f"{__name__}.smart_cond")
