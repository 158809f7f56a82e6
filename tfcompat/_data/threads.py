"""The threads of a pipeline. Each works in a copy of its starter's context, and so its backend."""

from __future__ import annotations

import collections
import contextvars
import os
import queue
import threading
import weakref
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from tfcompat import errors

Item = TypeVar("Item")
Result = TypeVar("Result")
_END: Any = object()
_crews: contextvars.ContextVar[tuple[weakref.ref[_Crew], ...]] = contextvars.ContextVar(
    "tfcompat_crews", default=()
)


def abandonment() -> Callable[[], bool]:
    """A function that says whether the caller is only finishing work that nobody wants any more."""
    crews = _crews.get()
    return lambda: any(crew() is None for crew in crews)


def _work(jobs: queue.SimpleQueue[Any], crew: weakref.ref[_Crew]) -> None:
    while (job := jobs.get()) is not crew and crew() is not None:
        reply, function, arguments = job
        try:
            reply.put((function(*arguments), None))
        except BaseException as error:
            reply.put((None, error))
        del job, reply, function, arguments
    jobs.put(crew)  # For the next thread.


class _Crew:
    """Threads that run jobs, until this is dropped.

    They hold no lock that a fork could leave taken. Dropping it runs no Python code, in which a
    Ctrl-C would be lost.
    """

    def __init__(self, size: int) -> None:
        self._jobs: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._process = os.getpid()
        alive = weakref.ref(self, self._jobs.put)
        arguments = _work, self._jobs, alive
        for _ in range(size):
            run = contextvars.copy_context().run
            run(_crews.set, (*_crews.get(), alive))
            threading.Thread(target=run, args=arguments, name="tfcompat-data", daemon=True).start()

    def submit(self, function: Callable[..., Result], *arguments: Any) -> Callable[[], Result]:
        """Queue a call. The returned function waits for its result, and Ctrl-C ends the wait."""
        reply: queue.SimpleQueue[tuple[Result, BaseException | None]] = queue.SimpleQueue()
        self._jobs.put((reply, function, arguments))

        def wait() -> Result:
            if os.getpid() != self._process:
                raise errors.FailedPreconditionError(
                    None,
                    None,
                    "This iterator was started before the process forked, and its threads stayed "
                    "behind. Make a new one here, with iter(dataset).",
                )
            result, error = reply.get()
            if error is not None:
                try:
                    raise error
                finally:
                    del error  # Its traceback holds this frame.
            return result

        return wait


def ahead(items: Iterator[Item], depth: int, weigh: Callable[[Item], int]) -> Iterator[Item]:
    """`items`, made by a thread that keeps about `depth` of their weight ready."""
    crew = _Crew(1)
    waiting = collections.deque([crew.submit(next, items, _END)])
    while (item := waiting.popleft()()) is not _END:
        while len(waiting) < -(-depth // weigh(item)) or not waiting:
            waiting.append(crew.submit(next, items, _END))
        yield item


def elsewhere(items: Iterator[Item]) -> Iterator[Item]:
    """`items`, each made on another thread's stack when it is wanted."""
    crew = _Crew(1)
    while (item := crew.submit(next, items, _END)()) is not _END:
        yield item


def in_parallel(
    function: Callable[[Item], Result], items: Iterator[Item], workers: int
) -> Iterator[Result]:
    """`map(function, items)`, with up to `workers` calls at once."""
    crew = _Crew(workers)
    waiting: collections.deque[Callable[[], Result]] = collections.deque()
    for item in items:
        waiting.append(crew.submit(function, item))
        if len(waiting) > workers:
            yield waiting.popleft()()
    while waiting:
        yield waiting.popleft()()
