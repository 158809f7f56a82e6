"""Calls a backend's kernel as the core does, and sees who really answered."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tfcompat.backends import _discovery, _kernels
from tfcompat.backends._discovery import Plugin
from tfcompat.plugin import Region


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


class EngineWitness:
    """A backend's `tfcompat_compile_region`. It notes the ops that the backend itself computes."""

    def __init__(self, compile_region: Callable[[Region], Any]) -> None:
        self.computed: set[str] = set()
        self._compile = compile_region

    def _note(self, region: Region) -> None:
        for node in region.nodes:
            self.computed.add(node.op)
            for body in node.attrs.values():
                if isinstance(body, Region):
                    self._note(body)

    def __call__(self, region: Region) -> Any:
        function = self._compile(region)

        def watched(*arrays: Any) -> Any:
            before, results = _snapshot(arrays), function(*arrays)
            assert _snapshot(arrays) == before, "a compiled region modified an argument"
            if results is not None:
                got = [str(result.dtype) for result in results]
                wanted = [value.dtype for value in region.outputs]
                assert got == wanted, f"a compiled region returned {got}, not {wanted}"
                self._note(region)
            return results

        return function and watched


def _snapshot(args: tuple[Any, ...]) -> list[object]:
    arrays = [arg for arg in args if isinstance(arg, np.ndarray)]
    buffers = [arg for arg in args if isinstance(arg, bytes | bytearray | memoryview)]
    return [
        *((a.shape, a.dtype, a.flags.writeable, a.tobytes()) for a in arrays),
        *map(bytearray, buffers),
    ]
