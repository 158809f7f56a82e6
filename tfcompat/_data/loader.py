"""Datasets in a PyTorch DataLoader, where each worker must read its own share of the elements.

PyTorch is never imported here: it is looked up in `sys.modules`.
"""

from __future__ import annotations

import collections
import contextlib
import contextvars
import copy
import functools
import sys
import threading
import warnings
import weakref
from collections.abc import Iterator
from types import FrameType
from typing import Any

import numpy as np

from tfcompat._data import runs, sources, splitting
from tfcompat._data.nodes import Node, Share
from tfcompat._data.options import AutoShardPolicy
from tfcompat._data.selecting import Shard
from tfcompat._graph import workers
from tfcompat._values import nest

_SETTING = "options.experimental_distribute.auto_shard_policy"
_ALONE = (
    "One DataLoader worker reads this dataset, or a part of it, alone: the workers could not agree "
    "on the elements of a generator, of a file cache that is not written yet, or of a random or "
    "Python function that comes before a step such as `skip`."
)
_WHOLE = (
    "Each DataLoader worker reads the whole of a dataset that your own code iterates. To split it, "
    f"use .shard(info.num_workers, info.id), or set {_SETTING} to DATA. OFF silences this warning."
)

# Persistent workers keep these from epoch to epoch, and the shares their caches.
_shares: weakref.WeakKeyDictionary[Any, Node] = weakref.WeakKeyDictionary()
_epochs: weakref.WeakKeyDictionary[Any, int] = weakref.WeakKeyDictionary()
_turns: collections.Counter[int] = collections.Counter()
_warned: set[str] = set()
_disguising = threading.Lock()
_undisguised: list[Any] = []


def register(cls: type) -> None:
    """Have PyTorch take `cls` for an iterable dataset, if it is imported."""
    iterable = getattr(sys.modules.get("torch.utils.data"), "IterableDataset", None)
    if iterable is not None:
        iterable.register(cls)


def is_loader(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).startswith("torch.utils.data.")


def _as_torch(leaf: Any) -> Any:
    """PyTorch has bfloat16 and the 8-bit floats, but does not take them from NumPy."""
    dtype = getattr(leaf, "dtype", None)
    if not isinstance(dtype, np.dtype) or not dtype.name.startswith(("bfloat", "float8")):
        return leaf
    torch = sys.modules["torch"]
    bits = torch.from_numpy(np.asarray(leaf).view(f"i{dtype.itemsize}"))
    return bits.view(getattr(torch, dtype.name))


def collatable(elements: Any) -> Any:
    """An iterator of NumPy values, as one of values that a DataLoader can collate."""
    names = (leaf.dtype.name for leaf in nest.flatten(elements.element_spec))
    if not any(name.startswith(("bfloat", "float8")) for name in names):
        return elements
    return map(functools.partial(nest.map_structure, _as_torch), elements)


@contextlib.contextmanager
def _as_only_worker() -> Iterator[None]:
    """A generator that runs in one worker, and asks for its part, must be told that it has all."""
    module: Any = sys.modules["torch.utils.data._utils.worker"]
    with _disguising:
        _undisguised.append(_undisguised[0] if _undisguised else module._worker_info)
        module._worker_info = alone = copy.copy(_undisguised[0])
        for name, value in ("id", 0), ("num_workers", 1):
            object.__setattr__(alone, name, value)
    try:
        yield
    finally:
        with _disguising:
            real = _undisguised.pop()
            module._worker_info = module._worker_info if _undisguised else real


def _is_handed(dataset: Any, handed: Any) -> bool:
    if type(handed) is sys.modules["torch.utils.data"].ChainDataset:
        return any(_is_handed(dataset, each) for each in handed.datasets)
    return handed is dataset


def _warn(worker: Any, message: str) -> None:
    if not worker.id and message not in _warned:
        _warned.add(message)
        warnings.warn(message, RuntimeWarning, stacklevel=4)


def plan(dataset: Any) -> tuple[Node, contextvars.Context]:
    """What to read in this process for one pass over a dataset, and the context to read it in."""
    node: Node = dataset._node
    worker = workers.info()
    if worker is None:
        return node, contextvars.copy_context()
    steps = node.upstream()
    policy = dataset.options().experimental_distribute.auto_shard_policy
    iterable = isinstance(worker.dataset, sys.modules["torch.utils.data"].IterableDataset)
    # What a pipeline's own generator or function reads is part of a share already.
    divisible = iterable and worker.num_workers > 1 and workers.current.get() is None
    split = divisible and (
        policy in (AutoShardPolicy.DATA, AutoShardPolicy.FILE)
        or (policy != AutoShardPolicy.OFF and _is_handed(dataset, worker.dataset))
    )
    base = worker.seed - worker.id
    place = workers.mixed(base, *(step.title for step in steps))
    _epochs[dataset] = _epochs.get(dataset, -1) + 1
    _turns[place] += 1
    salt = workers.Salt(base, _epochs[dataset], _turns[place], worker.id + 1, place, not split)
    context = runs.salted_context(salt)
    if split:
        context.run(sources.surroundings.set, _as_only_worker)
        if dataset not in _shares:
            _shares[dataset], alone = splitting.split(node, Share(worker.num_workers, worker.id))
            if alone:
                _warn(worker, _ALONE)
        return _shares[dataset], context
    if divisible and policy != AutoShardPolicy.OFF and not any(type(s) is Shard for s in steps):
        _warn(worker, _WHOLE)
    return node, context
