"""What TensorFlow 1 adds to absl's flags and app."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from absl import flags

flags.disclaim_key_flags()  # So that --help lists a flag under the module that defines it.

_OLD_KEYWORDS = {"flag_name": "name", "default_value": "default", "docstring": "help"}


def _with_old_keywords(define: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(define)
    def renaming(*args: Any, **kwargs: Any) -> Any:
        return define(*args, **{_OLD_KEYWORDS.get(key, key): kwargs[key] for key in kwargs})

    return renaming


DEFINE_boolean = _with_old_keywords(flags.DEFINE_boolean)
DEFINE_float = _with_old_keywords(flags.DEFINE_float)
DEFINE_integer = _with_old_keywords(flags.DEFINE_integer)
DEFINE_string = _with_old_keywords(flags.DEFINE_string)


class _ParsingFlags:
    """absl's FLAGS, but reading a flag before the command line is parsed parses it."""

    def __getattr__(self, name: str) -> Any:
        if name in flags.FLAGS and not flags.FLAGS.is_parsed():
            flags.FLAGS(sys.argv)
        return getattr(flags.FLAGS, name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(flags.FLAGS, name, value)

    def __delattr__(self, name: str) -> None:
        delattr(flags.FLAGS, name)

    def __getitem__(self, name: str) -> Any:
        return flags.FLAGS[name]

    def __setitem__(self, name: str, flag: Any) -> None:
        flags.FLAGS[name] = flag

    def __call__(self, argv: Sequence[str], known_only: bool = False) -> list[str]:
        return flags.FLAGS(argv, known_only)

    def __iter__(self) -> Iterator[str]:
        return iter(flags.FLAGS)

    def __len__(self) -> int:
        return len(flags.FLAGS)

    def __dir__(self) -> list[str]:
        return dir(flags.FLAGS)

    def __str__(self) -> str:
        return str(flags.FLAGS)


FLAGS: Any = _ParsingFlags()


def run(main: Callable[[list[str]], Any] | None = None, argv: list[str] | None = None) -> None:
    """Parse the flags, call `main` with the arguments that are left, and exit with its result."""
    from absl import app

    parse = functools.partial(flags.FLAGS, known_only=True)
    app.run(main or sys.modules["__main__"].main, argv, flags_parser=parse)
