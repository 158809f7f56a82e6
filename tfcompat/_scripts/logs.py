"""TensorFlow 1's logging functions. Each record names the line that called them."""

from __future__ import annotations

import collections
import contextlib
import logging
import sys
from logging import DEBUG as DEBUG
from logging import ERROR as ERROR
from logging import FATAL as FATAL
from logging import INFO as INFO
from logging import WARN as WARN
from typing import Any

from tfcompat._runtime import get_logger

_calls: collections.Counter[tuple[str, int]] = collections.Counter()


def _log(level: int, msg: object, args: Any, stacklevel: int = 1, **kwargs: Any) -> None:
    get_logger().log(level, msg, *args, stacklevel=stacklevel + 2, **kwargs)


def _earlier_calls() -> int:
    """How often the line that calls our caller has done so before."""
    frame = sys._getframe(2)
    line = frame.f_code.co_filename, frame.f_lineno
    _calls[line] += 1
    return _calls[line] - 1


def log(level: int, msg: object, *args: Any, **kwargs: Any) -> None:
    """Log `msg % args` at `level`."""
    _log(level, msg, args, **kwargs)


def debug(msg: object, *args: Any, **kwargs: Any) -> None:
    """Log at the level DEBUG."""
    _log(DEBUG, msg, args, **kwargs)


def info(msg: object, *args: Any, **kwargs: Any) -> None:
    """Log at the level INFO."""
    _log(INFO, msg, args, **kwargs)


def warning(msg: object, *args: Any, **kwargs: Any) -> None:
    """Log at the level WARN."""
    _log(WARN, msg, args, **kwargs)


def error(msg: object, *args: Any, **kwargs: Any) -> None:
    """Log at the level ERROR."""
    _log(ERROR, msg, args, **kwargs)


def fatal(msg: object, *args: Any, **kwargs: Any) -> None:
    """Log at the level FATAL."""
    _log(FATAL, msg, args, **kwargs)


def log_if(level: int, msg: object, condition: object, *args: Any) -> None:
    """Log if `condition` is true."""
    if condition:
        _log(level, msg, args)


def log_every_n(level: int, msg: object, n: int, *args: Any) -> None:
    """Log at the first call from a line, and at every `n`th after it."""
    if _earlier_calls() % n == 0:
        _log(level, msg, args)


def log_first_n(level: int, msg: object, n: int, *args: Any) -> None:
    """Log at the first `n` calls from a line."""
    if _earlier_calls() < n:
        _log(level, msg, args)


def get_verbosity() -> int:
    """Return the lowest level that is logged."""
    return get_logger().getEffectiveLevel()


def set_verbosity(v: int | str) -> None:
    """Set the lowest level that is logged."""
    get_logger().setLevel(v)


def flush() -> None:
    """Flush the handlers of the logger and of the root logger."""
    for handler in get_logger().handlers + logging.getLogger().handlers:
        handler.flush()


def silence() -> contextlib.AbstractContextManager[None]:
    """A block in which no deprecation notice is logged. tfcompat never logs one."""
    return contextlib.nullcontext()
