"""Datasets in a PyTorch DataLoader, where each worker must read its own share of the elements.

PyTorch is never imported here: it is looked up in `sys.modules`.
"""

from __future__ import annotations

import contextlib
import functools
import os
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from types import CodeType, FrameType, FunctionType, MethodType
from typing import Any

from tfcompat._data.nodes import Node, Run, Shard, Share
from tfcompat._data.options import AutoShardPolicy
from tfcompat._data.sources import Generated

inside_pipeline: ContextVar[bool] = ContextVar("tfcompat_inside_pipeline", default=False)
"""Whether the code that runs was called by a dataset, whose elements are shared out already."""

_passes: dict[int, int] = {}
_CODE_HOLDERS = (FunctionType, MethodType, functools.partial, staticmethod, classmethod, property)
_SETTING = "options.experimental_distribute.auto_shard_policy"


def register(cls: type) -> None:
    """Have PyTorch take `cls` for an iterable dataset, if it is imported."""
    iterable = getattr(sys.modules.get("torch.utils.data"), "IterableDataset", None)
    if iterable is not None:
        iterable.register(cls)


def is_loader(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).startswith("torch.utils.data.")


def _is_library(function: FunctionType) -> bool:
    return str(function.__module__).partition(".")[0] in ("torch", "tfcompat", "numpy")


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names + code.co_freevars
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _asks_for_worker(roots: Iterable[Any]) -> bool:
    """Whether these functions or objects, or the functions that they name, use get_worker_info."""
    pending, seen = list(roots), {}
    while pending:
        item = pending.pop()
        if id(item) in seen:
            continue
        seen[id(item)] = item
        if not isinstance(item, FunctionType):
            inner = ("__func__", "func", "fget")  # of methods, partials and properties
            pending += [getattr(item, name) for name in inner if hasattr(type(item), name)]
            pending += [
                v for v in getattr(item, "__dict__", {}).values() if isinstance(v, _CODE_HOLDERS)
            ]
            classes = type(item).__mro__[:-1]
            pending += [
                v for c in classes for v in vars(c).values() if isinstance(v, _CODE_HOLDERS)
            ]
        elif item.__name__ == "get_worker_info":
            return True
        elif not _is_library(item):
            names = set(_names(item.__code__))
            if "get_worker_info" in names:
                return True
            used = [item.__globals__.get(name) for name in names]
            used += [vars(m).get(name) for m in used if isinstance(m, type(sys)) for name in names]
            with contextlib.suppress(ValueError):  # A cell may be empty.
                used += [cell.cell_contents for cell in item.__closure__ or ()]
            pending += [each for each in used if isinstance(each, FunctionType)]
    return False


def _callers() -> list[Any]:
    """The objects whose methods led here in this worker, and its `worker_init_fn`."""
    found: list[Any] = []
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        if is_loader(frame) and frame.f_code.co_name == "_worker_loop":
            return [*found, frame.f_locals.get("init_fn")]
        found.append(frame.f_locals.get("self"))
        frame = frame.f_back
    return found


def _should_split(dataset: Any, node: Node, worker: Any) -> bool:
    steps = node.upstream()
    shards = [step for step in steps if isinstance(step, Shard) and step.process == os.getpid()]
    sharded = any(shard.count % worker.num_workers == 0 for shard in shards)
    generators = [step.generator for step in steps if isinstance(step, Generated)]
    aware = _asks_for_worker([worker.dataset, *generators, *_callers()])
    if sharded and aware:
        return False
    if worker.dataset is dataset and not _asks_for_worker(generators):
        return True
    if sharded:
        what = "is not split again, as it has a shard() for this number of workers"
    elif aware:
        what = "is not split, as your code calls get_worker_info; it must give each its own part"
    else:
        what = "is split, as nothing shows that your code gives each its own part"
    if not worker.id:
        warnings.warn(
            f"A dataset that is read in {worker.num_workers} DataLoader workers {what}. To say "
            f"what you want, use .shard(info.num_workers, info.id), or set {_SETTING} to "
            "DATA or OFF.",
            RuntimeWarning,
            stacklevel=4,
        )
    return not (sharded or aware)


def plan(dataset: Any) -> tuple[Node, Run]:
    """What to read in this process for one pass over a dataset."""
    node: Node = dataset._node
    torch = sys.modules.get("torch.utils.data")
    worker = getattr(torch, "get_worker_info", lambda: None)()
    if torch is None or worker is None or not isinstance(worker.dataset, torch.IterableDataset):
        return node, Run()
    base_seed = worker.seed - worker.id
    if inside_pipeline.get():
        return node, Run((base_seed, _passes.get(base_seed, 0)))
    _passes[base_seed] = _passes.get(base_seed, -1) + 1
    policy = dataset.options().experimental_distribute.auto_shard_policy
    if worker.num_workers > 1 and policy != AutoShardPolicy.OFF:
        stated = policy in (AutoShardPolicy.DATA, AutoShardPolicy.FILE)
        if stated or _should_split(dataset, node, worker):
            share = Share(worker.num_workers, worker.id)
            if share not in dataset._shares:  # Kept, with its caches, by a persistent worker.
                dataset._shares[share] = node.split(share)
            node = dataset._shares[share]
    return node, Run((base_seed, _passes[base_seed]))
