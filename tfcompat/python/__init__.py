"""TensorFlow's internal module paths that programs commonly import."""

from tfcompat import _namespace

_namespace.install(__name__)
_namespace.views(__name__, {"": "eager eager.context eager.def_function module module.module"})
