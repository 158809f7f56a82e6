"""The modules that define tf.data, for libraries that write their own kinds of dataset."""

from tfcompat import _namespace

_namespace.install(__name__)
_namespace.views(
    __name__, {"data": "ops ops.iterator_ops ops.options ops.readers util", "nest": "util.nest"}
)
_namespace.view(f"{__name__}.ops.dataset_ops", _namespace.borrow("tfcompat._data.subclassing"))
