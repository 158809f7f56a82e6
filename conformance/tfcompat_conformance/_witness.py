"""Calls a backend's kernel as the core does, and sees who really answered."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfcompat.backends import _discovery, _kernels
from tfcompat.backends._discovery import Plugin


class Witness:
    """One kernel of one backend. It fails the case if the kernel changes its arguments.

    What the backend declines, or a wrapper hands on unchanged, is the reference's answer and
    not the backend's: `answered` stays false, so that the case cannot pass.
    """

    def __init__(self, plugin: Plugin, hook: str) -> None:
        self.answered = False
        self._hook = hook
        self._kernel = _kernels.bind(hook, plugin, self._fall_back)
        self._borrowed: list[object] = []

    def _fall_back(self, *args: Any) -> Any:
        try:
            result = _discovery.load("numpy").hooks[self._hook][0].function(*args)
        except Exception as error:
            self._borrowed.append(error)
            raise
        self._borrowed.append(result)
        return result

    def _note(self, outcome: object) -> None:
        self.answered |= not any(outcome is borrowed for borrowed in self._borrowed)

    def __call__(self, *args: Any) -> Any:
        before = _snapshot(args)
        try:
            result = self._kernel(*args)
        except Exception as error:
            self._note(error)
            raise
        finally:
            if _snapshot(args) != before:
                raise AssertionError(f"{self._hook} modified an argument")
        self._note(result)
        return result


def _snapshot(args: tuple[Any, ...]) -> list[object]:
    arrays = [arg for arg in args if isinstance(arg, np.ndarray)]
    buffers = [arg for arg in args if isinstance(arg, bytes | bytearray | memoryview)]
    return [
        *((a.shape, a.dtype, a.flags.writeable, a.tobytes()) for a in arrays),
        *map(bytearray, buffers),
    ]
