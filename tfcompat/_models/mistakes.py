"""Says what a path holds, when that is not what a reader expected."""

from __future__ import annotations

from tfcompat import errors
from tfcompat._files import gfile, system
from tfcompat._models import constants

_KERAS = (
    "{path} is a Keras {kind}, and only Keras can rebuild its model. Export that with "
    "model.export(directory) to get a SavedModel."
)
_BY_START = {
    b"version https://git-lfs": "{path} is a Git LFS pointer, not the file itself. Run `git lfs "
    "pull` in its repository.",
    b"\x89HDF\r\n\x1a\n": _KERAS.replace("{kind}", "or other HDF5 file"),
    b"\x1f\x8b": "{path} is a gzip archive. Unpack it first.",
    b"PK\x03\x04": "{path} is a zip archive. Unpack it first.",
}


def of_bytes(path: str, start: bytes) -> str | None:
    """What a file is, if its first bytes show that it is a common stand-in for a model."""
    if not start:
        return f"{path} is empty."
    if start.startswith(b"PK") and (path.endswith(".keras") or b"metadata.json" in start[:64]):
        return _KERAS.format(path=path, kind="archive")
    if start[4:8] == b"TFL3":
        return f"{path} is a Lite model. Open it with tf.lite.Interpreter."
    found = (text for magic, text in _BY_START.items() if start.startswith(magic))
    return next(found, "").format(path=path) or None


def of_file(path: str) -> str | None:
    with system.translated(path), system.open_binary(path) as file:
        return of_bytes(path, file.read(64))


def model_file(directory: str) -> str | None:
    """The path of a directory's saved_model.pb, or else of its saved_model.pbtxt."""
    paths = (gfile.join(directory, name) for name in constants.SAVED_MODEL_FILENAMES)
    return next(filter(gfile.exists, paths), None)


def of_directory(path: str) -> str | None:
    """What a directory is, if it holds models without being one."""
    try:
        names = gfile.listdir(path)
        versions = [n for n in names if n.isdecimal() and model_file(gfile.join(path, n))]
    except errors.PermissionDeniedError:
        return None
    if versions:
        versions.sort(key=int)
        return (
            f"{path} is a Serving base directory, with the numbered versions "
            f"{', '.join(versions[-5:])}. Open one, such as {gfile.join(path, versions[-1])}."
        )
    if "saved_model.cpb" in names:
        return f"{path} holds a chunked SavedModel (saved_model.cpb), which tfcompat cannot read."
    if keras := [name for name in names if name.endswith((".keras", ".h5", ".hdf5"))]:
        return _KERAS.format(path=gfile.join(path, keras[0]), kind="file")
    return None
