"""Makes `tensorflow`, `tensorflow_serving` and `tflite_runtime` resolve to tfcompat.

Within a process, import finders do it. Other processes get the folder `stand_ins` on their
PYTHONPATH, whose modules add the finders when they are imported. So nothing runs at start-up, and
sitecustomize stays the user's.
"""

from __future__ import annotations

import importlib
import os
import sys
import warnings
from collections.abc import Iterable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType

from tfcompat import _namespace

TARGETS = {
    "tensorflow": "tfcompat",
    "tensorflow_serving": "tfcompat.serving",
    "tflite_runtime": "tfcompat.lite",
}


class _OutOfScope:
    """The last import finder: it says why a module is missing."""

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        root, _, rest = name.partition(".")
        if not rest or not (root == "tfcompat" or is_alias(root)):
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            if hasattr(finder, "find_spec") and (spec := finder.find_spec(name, path, target)):
                return spec
        # importlib.util.find_spec asks the same way, and its callers expect None.
        if sys._getframe(2).f_code.co_name != "_find_and_load_unlocked":
            return None
        # `from tensorflow import keras` asks for tfcompat.keras, and hides an error of that name.
        name = f"tensorflow.{rest}" if root == "tfcompat" else name
        raise ModuleNotFoundError(f"No module named {name!r}. {_namespace.OUT_OF_SCOPE}", name=name)


def is_alias(name: str) -> bool:
    return name in TARGETS and getattr(sys.modules.get(name), "__name__", None) == TARGETS[name]


def bind(name: str) -> None:
    """Make `name` and its sub-modules tfcompat's, in this process."""
    if not is_alias(name):
        sys.meta_path.insert(0, _namespace.Alias(name, TARGETS[name]))
        sys.modules[name] = importlib.import_module(TARGETS[name])
    if not any(isinstance(finder, _OutOfScope) for finder in sys.meta_path):
        sys.meta_path.append(_OutOfScope())


def export(keep: Iterable[str]) -> None:
    """Set the environment variables that give the alias to the Pythons started from now on."""
    path = os.environ.get("PYTHONPATH")
    others = (
        [each for each in path.split(os.pathsep) if each != _namespace.STAND_INS] if path else []
    )
    os.environ["PYTHONPATH"] = os.pathsep.join([_namespace.STAND_INS, *others])
    os.environ["TFCOMPAT_ALIAS_KEEP"] = ",".join(keep)


def install_alias(*, keep: str | Iterable[str] = ()) -> None:
    """Make `tensorflow`, `tensorflow_serving` and `tflite_runtime` resolve to tfcompat.

    This lasts for the life of the process, and reaches the processes that it starts. The packages
    named in `keep` stay themselves. Raises RuntimeError if one of the others is imported already.
    """
    keep = [keep] if isinstance(keep, str) else list(keep)
    if unknown := [name for name in keep if name not in TARGETS]:
        raise ValueError(f"`keep` takes names from {list(TARGETS)}, not {unknown}.")
    for name in TARGETS:
        if name in keep and is_alias(name):
            raise RuntimeError(f"{name} is an alias of tfcompat already, and cannot be kept.")
        if name not in keep and sys.modules.get(name) and not is_alias(name):
            raise RuntimeError(
                f"{name} is imported already. Call install_alias() first; in a notebook, restart "
                "the kernel."
            )
    pool = sys.modules.get("tfcompat._protos._pool")
    if pool is not None and pool.is_private():
        warnings.warn(
            "tfcompat has made protobuf messages before install_alias(), so generated modules of "
            "other packages cannot refer to them. Call it first.",
            RuntimeWarning,
            stacklevel=2,
        )
    export(keep)
    if _namespace.STAND_INS not in sys.path:  # multiprocessing hands sys.path to its children.
        sys.path.insert(1, _namespace.STAND_INS)
    for name in TARGETS:
        if name not in keep:
            bind(name)
