"""Not Keras: only the names that libraries use as base classes, annotations and decorators."""

from tfcompat import _namespace, _stubs

_namespace.install(__name__)
for _name in _stubs.NAMES:
    if _name.startswith("keras."):
        _namespace.view(f"tfcompat.{_name}")


def _register(package: str = "Custom", name: str | None = None) -> object:
    return lambda registered: registered


vars(globals()["utils"])["register_keras_serializable"] = _register
