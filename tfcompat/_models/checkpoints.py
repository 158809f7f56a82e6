"""Finds the checkpoint that a path stands for, and reads it through TensorFlow's functions."""

from __future__ import annotations

import os
import re
from typing import Any, NoReturn

from tfcompat import _protos, errors
from tfcompat._files import gfile, patterns, system
from tfcompat._models import constants, mistakes, table
from tfcompat._models.bundle import SUFFIX, Checkpoint
from tfcompat._models.checkpoint_state import STATE_FILENAME, get_checkpoint_state
from tfcompat._models.single_file import SingleFileCheckpoint
from tfcompat._values.dtypes import DType
from tfcompat.plugin import Array

_V1_SHARD = re.compile(r"(?<!\.data)-[\d?]{5}-of-(\d{5})$")


def variables_prefix(model_directory: str) -> str:
    return gfile.join(model_directory, constants.VARIABLES_DIRECTORY, constants.VARIABLES_FILENAME)


def prefixes_in(directory: str) -> list[str]:
    names = gfile.listdir(directory) if gfile.isdir(directory) else []
    return [
        gfile.join(directory, name.removesuffix(".index"))
        for name in names
        if name.endswith(".index") and not name.startswith("._")  # macOS's resource forks
    ]


def _v1_files(path: str) -> list[str]:
    """The files of a V1 checkpoint, given one of them, their pattern or what they start with."""
    shard = _V1_SHARD.search(path)
    stem = patterns.escape(path[: shard.start()] if shard else path)
    if gfile.exists(path) and not shard:
        found = [path]
    else:
        count = shard[1] if shard else "?????"
        found = gfile.glob(f"{stem}-?????-of-{count}") or gfile.glob(path)
    files = [each for each in found if not (SUFFIX.search(each) or gfile.isdir(each))]
    return files if files and table.is_table(files[0]) else []


def _v1_prefixes_in(directory: str) -> list[str]:
    """Those that have a name to tell them by."""
    names = (name for name in gfile.listdir(directory) if re.search(r"\.ckpt|-of-\d{5}$", name))
    paths = {gfile.join(directory, _V1_SHARD.sub("", name)) for name in names}
    return sorted(filter(_v1_files, paths))


def _in_directory(directory: str) -> str:
    if state := get_checkpoint_state(directory):
        latest = state.model_checkpoint_path
        name = re.split(r"[/\\]", latest)[-1]
        moved = gfile.join(directory, "" if name == "." else name)  # "." is the prefix "DIR/".
        for prefix in latest, moved:
            if gfile.exists(f"{prefix}.index") or _v1_files(prefix):
                return prefix
            if gfile.exists(prefix) and not gfile.isdir(prefix):
                _refuse(prefix)
        cause = f"Its latest checkpoint, {latest}, is missing."
    elif mistakes.model_file(directory):
        if gfile.exists(f"{variables_prefix(directory)}.index"):
            return variables_prefix(directory)
        cause = "It is a SavedModel without variables/variables.index."
    elif len(prefixes := prefixes_in(directory)) == 1:
        return prefixes[0]
    elif not prefixes and len(old := _v1_prefixes_in(directory)) == 1:
        return old[0]
    elif prefixes:
        cause = f"Name one of its {len(prefixes)} checkpoints, such as {prefixes[-1]}."
    else:
        cause = mistakes.of_directory(directory) or "It has no .index file."
    raise ValueError(f"Couldn't find a checkpoint in the directory {directory}. {cause}")


def _refuse(path: str) -> NoReturn:
    """Raise the reason why a file or a prefix without an index cannot be read."""
    stem = SUFFIX.sub("", path)
    if stem == path and gfile.exists(path):
        cause = mistakes.of_file(path) or f"{path} is not a checkpoint's .index or .data file."
        raise errors.DataLossError(None, None, f"Cannot read the checkpoint: {cause}")
    others = prefixes_in(system.parent(stem) or ".")
    hint = f" Checkpoints beside it: {', '.join(others[-5:])}." if others else ""
    raise errors.NotFoundError(
        None, None, f"Failed to find a checkpoint at {stem}: {stem}.index is missing.{hint}"
    )


def find_prefix(path: Any) -> str:
    """The prefix for a prefix, any file of a checkpoint, its directory, or a SavedModel."""
    if path is None:
        raise TypeError("The checkpoint's path is None; did latest_checkpoint find nothing?")
    name = system.as_path(path)
    for prefix in name, SUFFIX.sub("", name):
        if gfile.exists(f"{prefix}.index"):
            return prefix
    if gfile.isdir(name):
        return _in_directory(name)
    if os.path.basename(name) in (
        STATE_FILENAME,
        *constants.SAVED_MODEL_FILENAMES,
    ) and gfile.exists(name):
        return _in_directory(system.parent(name) or ".")
    for prefix in name, name.removesuffix(".meta"):
        if _v1_files(prefix):
            return prefix
    _refuse(name)


def open_checkpoint(path: Any) -> Checkpoint:
    """Open what `find_prefix` finds, in either format."""
    prefix = find_prefix(path)
    if gfile.exists(f"{prefix}.index"):
        return Checkpoint(prefix)
    return SingleFileCheckpoint(prefix, _v1_files(prefix))


def not_found(checkpoint: Checkpoint, name: str) -> errors.NotFoundError:
    import difflib

    longer = [each for each in checkpoint if each.startswith(f"{name}/.ATTRIBUTES/")]
    close = longer or difflib.get_close_matches(name, list(checkpoint)[:2000], n=3)
    hint = f" Similar names: {', '.join(close)}." if close else ""
    message = f"Key {name} not found in checkpoint {checkpoint.prefix}.{hint}"
    return errors.NotFoundError(None, None, message)


def read_tensor(checkpoint: Checkpoint, name: str) -> Array:
    """Like `checkpoint[name]`, with TensorFlow's error for a name that is not there."""
    try:
        return checkpoint[name]
    except KeyError:
        raise not_found(checkpoint, name) from None


def _as_name(name: str | bytes) -> str:
    if isinstance(name, str):
        return name
    if not isinstance(name, bytes):
        raise TypeError(f"A variable's name must be a string, not {name!r}.")
    return name.decode(errors="surrogateescape")


class CheckpointReader:
    """Reads a checkpoint's variables one at a time. Threads may share it."""

    def __init__(self, filepattern: Any) -> None:
        self._checkpoint = open_checkpoint(filepattern)

    def get_variable_to_shape_map(self) -> dict[str, list[int]]:
        return {name: list(entry.shape) for name, entry in self._checkpoint._entries.items()}

    def get_variable_to_dtype_map(self) -> dict[str, DType]:
        return {name: entry.dtype for name, entry in self._checkpoint._entries.items()}

    def has_tensor(self, tensor_str: str | bytes) -> bool:
        return _as_name(tensor_str) in self._checkpoint

    def get_tensor(self, tensor_str: str | bytes) -> Any:
        """Return a verified array of the caller's own; for rank 0, a NumPy scalar or bytes."""
        name = tensor_str if type(tensor_str) is str else _as_name(tensor_str)
        try:
            array = self._checkpoint[name]
        except KeyError:
            raise not_found(self._checkpoint, name) from None
        return array if array.ndim else array[()]

    def debug_string(self) -> bytes:
        """A line for each variable, with its dtype and shape."""
        lines = (
            f"{name} ({_protos.DataType.Name(dtype._enum)}) [{','.join(map(str, shape))}]\n"
            for name, (dtype, shape, _) in self._checkpoint._entries.items()
        )
        return "".join(lines).encode(errors="surrogateescape")


def NewCheckpointReader(filepattern: Any) -> CheckpointReader:
    """TensorFlow 1's name for `load_checkpoint`."""
    return CheckpointReader(filepattern)


def load_checkpoint(ckpt_dir_or_file: Any) -> CheckpointReader:
    """Open a checkpoint by its prefix, one of its files, or its directory."""
    return CheckpointReader(ckpt_dir_or_file)


def list_variables(ckpt_dir_or_file: Any) -> list[tuple[str, list[int]]]:
    """Return the name and shape of each variable in a checkpoint, sorted."""
    return sorted(CheckpointReader(ckpt_dir_or_file).get_variable_to_shape_map().items())


def load_variable(ckpt_dir_or_file: Any, name: str) -> Any:
    """Return the value of one variable in a checkpoint."""
    return CheckpointReader(ckpt_dir_or_file).get_tensor(_as_name(name).removesuffix(":0"))
