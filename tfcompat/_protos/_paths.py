"""Which Python module stands for which .proto file."""

_PACKAGES = {"tensorflow": "tfcompat", "tensorflow_serving": "tfcompat.serving"}


def protoc_module(file: str) -> str:
    """Return the module that protoc would write for `file`."""
    return file.removesuffix(".proto").replace("/", ".") + "_pb2"


def our_module(file: str) -> str | None:
    """Return tfcompat's module for `file`. XLA's and Google's files have none."""
    root, _, rest = protoc_module(file).partition(".")
    return f"{_PACKAGES[root]}.{rest}" if root in _PACKAGES else None
