"""TensorFlow 1's functions over the logger named 'tensorflow'."""

from tfcompat import _namespace
from tfcompat._scripts.logs import (
    DEBUG,
    ERROR,
    FATAL,
    INFO,
    WARN,
    debug,
    error,
    fatal,
    flush,
    get_verbosity,
    info,
    log,
    log_every_n,
    log_first_n,
    log_if,
    set_verbosity,
    warning,
)
from tfcompat._scripts.logs import log as vlog
from tfcompat._scripts.logs import warning as warn

__all__ = [
    "DEBUG",
    "ERROR",
    "FATAL",
    "INFO",
    "WARN",
    "debug",
    "error",
    "fatal",
    "flush",
    "get_verbosity",
    "info",
    "log",
    "log_every_n",
    "log_first_n",
    "log_if",
    "set_verbosity",
    "vlog",
    "warn",
    "warning",
]

_namespace.install(__name__)
