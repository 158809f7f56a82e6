"""TensorFlow's internal module paths that programs commonly import."""

from tfcompat import _namespace

_namespace.install(__name__)
_namespace.views(__name__, {"": "eager eager.context eager.def_function module module.module"})
for _name in ("trackable", "trackable.autotrackable", "trackable.data_structures"):
    _namespace.view(f"{__name__}.{_name}", _namespace.borrow("tfcompat._api.state.trackable"))
