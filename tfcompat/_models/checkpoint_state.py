"""The text file named "checkpoint", which lists a directory's checkpoints."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

from tfcompat import _protos, errors
from tfcompat._files import gfile, system
from tfcompat._files.atomic import write_whole
from tfcompat._models import bundle_writer
from tfcompat._models.graph_files import encode_message

STATE_FILENAME = "checkpoint"


def _is_absolute(path: str) -> bool:
    return os.path.isabs(path) or system.is_url(path)


def _warn(message: str) -> None:
    from tfcompat._runtime import get_logger

    get_logger().warning("%s", message)


def get_checkpoint_state(
    checkpoint_dir: Any, latest_filename: str | None = None
) -> _protos.CheckpointState | None:
    """Return a directory's list of checkpoints, or None if it has no readable one."""
    from google.protobuf import text_format

    directory = system.as_path(checkpoint_dir)
    path = gfile.join(directory, latest_filename or STATE_FILENAME)
    try:
        if not gfile.exists(path):
            return None
        content = system.read_bytes(path).decode("utf-8-sig")
        state = text_format.Merge(content, _protos.CheckpointState())
    except (errors.OpError, text_format.ParseError, UnicodeDecodeError) as error:
        _warn(f"Ignoring {path}, which is not a readable list of checkpoints: {error}")
        return None
    if not state.model_checkpoint_path:
        raise ValueError(f"Invalid checkpoint state: {path} has no model_checkpoint_path.")

    def full(prefix: str) -> str:
        return prefix if _is_absolute(prefix) else gfile.join(directory, prefix)

    state.model_checkpoint_path = full(state.model_checkpoint_path)
    state.all_model_checkpoint_paths[:] = list(map(full, state.all_model_checkpoint_paths))
    return state


def checkpoint_exists(checkpoint_prefix: Any) -> bool:
    """Whether there is a checkpoint, in either format, at a prefix."""
    prefix = system.as_path(checkpoint_prefix)
    return gfile.exists(f"{prefix}.index") or gfile.exists(prefix) or bool(gfile.glob(prefix))


def latest_checkpoint(checkpoint_dir: Any, latest_filename: str | None = None) -> str | None:
    """Return the prefix of a directory's latest checkpoint, or None."""
    state = get_checkpoint_state(checkpoint_dir, latest_filename)
    if state is None:
        return None
    if checkpoint_exists(state.model_checkpoint_path):
        return state.model_checkpoint_path
    _warn(f"The latest checkpoint, {state.model_checkpoint_path}, has been moved or deleted.")
    return None


def update_checkpoint_state(
    save_dir: Any,
    model_checkpoint_path: Any,
    all_model_checkpoint_paths: Sequence[Any] | None = None,
    latest_filename: str | None = None,
    all_model_checkpoint_timestamps: Sequence[float] | None = None,
    last_preserved_timestamp: float | None = None,
) -> None:
    """Record a directory's checkpoints, oldest first, and which is the latest."""
    directory = system.as_path(save_dir)
    path = gfile.join(directory, latest_filename or STATE_FILENAME)
    prefixes = list(map(system.as_path, all_model_checkpoint_paths or ()))
    if prefixes[-1:] != [latest := system.as_path(model_checkpoint_path)]:
        prefixes.append(latest)
    if all_model_checkpoint_timestamps and len(all_model_checkpoint_timestamps) != len(prefixes):
        raise ValueError(f"There must be one timestamp for each of the checkpoints {prefixes}.")
    if not _is_absolute(directory):
        prefixes = [p if _is_absolute(p) else os.path.relpath(p, directory) for p in prefixes]
    state = _protos.CheckpointState(
        model_checkpoint_path=prefixes[-1],
        all_model_checkpoint_paths=prefixes,
        all_model_checkpoint_timestamps=all_model_checkpoint_timestamps,
        last_preserved_timestamp=last_preserved_timestamp,
    )
    write_whole(path, encode_message(state, as_text=True))


def record_checkpoints(
    directory: str,
    prefixes: Sequence[str],
    timestamps: Sequence[float] | None = None,
    preserved: float | None = None,
) -> None:
    """Like `update_checkpoint_state`, by paths that stay right if the directory is moved."""
    if system.is_url(directory):
        names = [prefix.removeprefix(gfile.join(directory, "")) for prefix in prefixes]
    else:
        names = [p if system.is_url(p) else os.path.relpath(p, directory or ".") for p in prefixes]
    state = _protos.CheckpointState(
        model_checkpoint_path=names[-1],
        all_model_checkpoint_paths=names,
        all_model_checkpoint_timestamps=timestamps,
        last_preserved_timestamp=preserved,
    )
    write_whole(gfile.join(directory, STATE_FILENAME), encode_message(state, as_text=True))


def remove_checkpoint(
    checkpoint_prefix: Any, checkpoint_format_version: int = 2, meta_graph_suffix: str = "meta"
) -> None:
    """Delete a checkpoint's files, and its graph."""
    single = [""] if checkpoint_format_version == 1 else []
    bundle_writer.remove(system.as_path(checkpoint_prefix), f".{meta_graph_suffix}", *single)
