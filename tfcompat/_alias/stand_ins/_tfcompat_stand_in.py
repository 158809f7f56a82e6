"""Replaces a stand-in with tfcompat, in whichever Python has inherited this folder."""

import importlib.util
import os
import sys
from importlib.machinery import PathFinder


def replace(name: str) -> None:
    stand_in = sys.modules[name]
    kept = os.environ.get("TFCOMPAT_ALIAS_KEEP", "").split(",")
    if name not in kept and importlib.util.find_spec("tfcompat"):
        importlib.import_module("tfcompat._alias").bind(name)
    else:
        _import_installed(name)
    # A thread that has waited for this import is handed the stand-in.
    vars(stand_in)["__getattr__"] = lambda attribute: getattr(sys.modules[name], attribute)


def _import_installed(name: str) -> None:
    here = os.path.dirname(__file__)
    spec = PathFinder.find_spec(name, [entry for entry in sys.path if entry != here])
    if spec is None:
        raise ModuleNotFoundError(f"No module named {name!r}", name=name)
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    if spec.loader is not None:
        spec.loader.exec_module(module)
