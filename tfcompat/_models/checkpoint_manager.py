"""Keeps the latest checkpoints of a directory, and waits for new ones."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from typing import Any

from tfcompat._files import gfile, system
from tfcompat._models import bundle_writer
from tfcompat._models.checkpoint_state import (
    get_checkpoint_state,
    latest_checkpoint,
    record_checkpoints,
)
from tfcompat._models.object_checkpoints import Checkpoint, CheckpointOptions, evaluated

_POLL_SECONDS = 1.0


class CheckpointManager:
    """Saves numbered checkpoints, and deletes all but the last `max_to_keep`.

    It takes over those that an earlier manager of the directory was keeping.
    """

    def __init__(
        self,
        checkpoint: Checkpoint,
        directory: Any,
        max_to_keep: int | None,
        keep_checkpoint_every_n_hours: float | None = None,
        checkpoint_name: str = "ckpt",
        step_counter: Any = None,
        checkpoint_interval: int | None = None,
        init_fn: Callable[[], object] | None = None,
        last_checkpoint_step: int | None = None,
    ) -> None:
        if max_to_keep is not None and max_to_keep <= 0:
            raise ValueError(f"`max_to_keep` must be positive or None, not {max_to_keep}.")
        if checkpoint_interval is not None and step_counter is None:
            raise ValueError("`step_counter` should be passed if `checkpoint_interval` is.")
        self._checkpoint, self._directory = checkpoint, system.as_path(directory)
        self._checkpoint_prefix = gfile.join(self._directory, checkpoint_name)
        self._max_to_keep, self._hours = max_to_keep, keep_checkpoint_every_n_hours
        self._step_counter, self._interval = step_counter, checkpoint_interval
        self._init_fn, self._last_step = init_fn, last_checkpoint_step
        self._kept: dict[str, float] = {}  # When each was saved, oldest first.
        self._latest: str | None = None
        now = time.time()
        self._preserved = now - 1  # When the last one that stays for good was saved.
        if state := get_checkpoint_state(self._directory):
            self._latest = state.model_checkpoint_path
            self._preserved = min(state.last_preserved_timestamp, now)
            paths, times = state.all_model_checkpoint_paths, state.all_model_checkpoint_timestamps
            for path, saved in zip(paths, times, strict=False):
                if min(saved, now) > self._preserved:
                    self._kept[path] = min(saved, now)

    @property
    def checkpoint(self) -> Checkpoint:
        return self._checkpoint

    @property
    def directory(self) -> str:
        return self._directory

    @property
    def checkpoint_interval(self) -> int | None:
        return self._interval

    @property
    def latest_checkpoint(self) -> str | None:
        return self._latest

    @property
    def checkpoints(self) -> list[str]:
        """The prefixes that it will delete in time, oldest first."""
        return list(self._kept)

    def save(
        self,
        checkpoint_number: Any = None,
        check_interval: bool = True,
        options: CheckpointOptions | None = None,
    ) -> str | None:
        """Write a checkpoint and return its prefix, or None if the interval has not passed."""
        step = None if self._interval is None else int(evaluated(self._step_counter))
        if step is not None and self._last_step is not None:
            early = check_interval and step < self._last_step + (self._interval or 0)
            if early or step == self._last_step:
                return None
        count = self._checkpoint._count()
        number = count if checkpoint_number is None else int(evaluated(checkpoint_number))
        prefix = f"{self._checkpoint_prefix}-{number}"
        self._checkpoint._write(prefix, options, record=self._record)
        self._last_step = step
        return prefix

    def _record(self, prefix: str) -> None:
        """A checkpoint is listed before any is deleted, and until it has been."""
        self._kept.pop(prefix, None)
        self._kept[prefix], self._latest = time.time(), prefix
        self._write_state()
        if self._max_to_keep and (old := self.checkpoints[: -self._max_to_keep]):
            for path in old:
                saved = self._kept.pop(path)
                if self._hours and saved - self._hours * 3600 >= self._preserved:
                    self._preserved = saved
                else:
                    bundle_writer.remove(path)
            self._write_state()

    def _write_state(self) -> None:
        times = list(self._kept.values())
        record_checkpoints(self._directory, self.checkpoints, times, self._preserved)

    def restore_or_initialize(self) -> str | None:
        """Restore the latest checkpoint and return it; if there is none, call `init_fn`."""
        if self._latest is not None:
            self._checkpoint.restore(self._latest)
            if self._interval is not None:
                self._last_step = int(evaluated(self._step_counter))
        elif self._init_fn is not None:
            self._init_fn()
        return self._latest

    def sync(self) -> None:
        """Do nothing: a checkpoint is complete when `save` returns."""


def wait_for_new_checkpoint(
    checkpoint_dir: Any,
    last_checkpoint: str | None = None,
    seconds_to_sleep: float = 1,
    timeout: float | None = None,
) -> str | None:
    """Return a directory's latest checkpoint once it is another, or None after `timeout`."""
    start = time.monotonic()
    while (latest := latest_checkpoint(checkpoint_dir)) in (None, last_checkpoint):
        if timeout is not None and time.monotonic() + seconds_to_sleep > start + timeout:
            return None
        time.sleep(seconds_to_sleep)
    return latest


def checkpoints_iterator(
    checkpoint_dir: Any,
    min_interval_secs: float = 0,
    timeout: float | None = None,
    timeout_fn: Callable[[], bool] | None = None,
) -> Iterator[str]:
    """Yield a directory's latest checkpoint whenever there is a new one.

    It ends when none comes within `timeout`; or, given `timeout_fn`, when that returns True.
    """
    last = None
    while True:
        if new := wait_for_new_checkpoint(checkpoint_dir, last, _POLL_SECONDS, timeout):
            last, due = new, time.monotonic() + min_interval_secs
            yield new
            time.sleep(max(due - time.monotonic(), 0))
        elif timeout_fn is None:
            return
        if timeout_fn is not None and timeout_fn():
            return
