"""Objects that take part in checkpoints and SavedModels.

An object with state has `_serialize_to_tensors` and `_restore_from_tensors`, and one that owns
others `_trackable_children`. It need inherit nothing. Lists, tuples and dicts own their items.
"""

from __future__ import annotations

import abc
import collections
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from tfcompat._api.state.variables import Variable
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.tracing import capture, eagerly
from tfcompat._values import dtypes, text
from tfcompat._values.tensor import Tensor
from tfcompat._values.tensor_proto import Stored

Awaited = dict[str | None, Callable[[Any], Any]]
"""What restores a child once it is there, and returns it; by its name, or under None for any."""

AWAITED = "_self_awaited"
# Tables, functions and datasets may have no state to save, but a model can hold them.
_MARKS = (
    "_trackable_children",
    "_serialize_to_tensors",
    "resource_handle",
    "get_concrete_function",
    "captured_inputs",
    "prefetch",
)


def is_trackable(value: Any) -> bool:
    if isinstance(value, tuple):
        return any(map(is_trackable, value))
    if isinstance(value, int | float | str | bytes | None):
        return False
    return isinstance(value, Variable | list | dict) or any(hasattr(type(value), m) for m in _MARKS)


def children_of(parent: Any, save_type: str = "checkpoint") -> dict[str, Any]:
    """The objects that one owns, by name."""
    items: Iterable[tuple[Any, Any]] = ()
    if hasattr(type(parent), "_trackable_children"):
        return dict(parent._trackable_children(save_type))
    if isinstance(parent, dict):
        items = parent.items()
    elif isinstance(parent, list | tuple):
        named = zip(getattr(parent, "_fields", ()), parent, strict=False)
        items = [*named, *((str(index), item) for index, item in enumerate(parent))]
    found = {}
    for name, child in items:
        if isinstance(name, str) and is_trackable(child):
            found[name] = child
        elif _holds_objects(child):
            raise ValueError(f"Cannot save what a dict holds under {name!r}: keys must be strings.")
    return found


def _holds_objects(value: Any) -> bool:
    if isinstance(value, list | tuple | dict):
        return any(map(_holds_objects, value.values() if isinstance(value, dict) else value))
    return is_trackable(value)


def arrived(parent: Any, name: Any, child: Any) -> Any:
    """Give a new child what a checkpoint has for it. Returns what the parent should hold."""
    awaited: Awaited = vars(parent).get(AWAITED, {})
    if not awaited or not is_trackable(child):
        return child
    restore = awaited.pop(name, None) or awaited.get(None)
    return restore(child) if restore else child


class Trackable:
    """The base of objects that say themselves what they hold."""

    def _trackable_children(self, save_type: Any = "checkpoint", **kwargs: Any) -> dict[str, Any]:
        return dict(vars(self).get("_self_tracked", {}))

    def _track_trackable(self, trackable: Any, name: str, overwrite: bool = False) -> Any:
        tracked = vars(self).setdefault("_self_tracked", {})
        if not is_trackable(trackable):
            raise TypeError(f"A checkpoint cannot hold a {type(trackable).__name__}.")
        if tracked.get(name, trackable) is not trackable and not overwrite:
            raise ValueError(f"Another object is already tracked as {name!r}.")
        tracked[name] = arrived(self, name, trackable)
        return tracked[name]


class AutoTrackable(Trackable):
    """Owns those of its attributes that a checkpoint can hold."""

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, arrived(self, name, value) if AWAITED in vars(self) else value)

    def _trackable_children(self, save_type: Any = "checkpoint", **kwargs: Any) -> dict[str, Any]:
        own = {k: v for k, v in vars(self).items() if not k.startswith("_self_")}
        if save_type == "savedmodel":
            methods = (name for cls in type(self).__mro__ for name in vars(cls))
            own |= {
                name: getattr(self, name)
                for name in sorted(methods)
                if hasattr(type(getattr(type(self), name, None)), "get_concrete_function")
            }
        return {**super()._trackable_children(), **children_of(own)}


class WatchedList(collections.UserList[Any]):
    """Stands for a list while a checkpoint has items that it lacks, and restores new ones."""

    __class__ = list  # type: ignore[assignment]

    def __init__(self, items: list[Any]) -> None:
        self.data = items

    def __iter__(self) -> Iterator[Any]:
        return iter(self.data)

    def __setitem__(self, index: Any, item: Any) -> None:
        self.data[index] = item
        self._look(0)

    def __iadd__(self, other: Iterable[Any]) -> Any:
        self.extend(other)
        return self

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return list, (self.data,)

    def append(self, item: Any) -> None:
        self.extend([item])

    def insert(self, i: Any, item: Any) -> None:
        self.data.insert(i, item)
        self._look(0)

    def extend(self, other: Iterable[Any]) -> None:
        start = len(self.data)
        self.data.extend(other)
        self._look(start)

    def _look(self, start: int) -> None:
        for index in range(start, len(self.data)):
            self.data[index] = arrived(self, str(index), self.data[index])


class WatchedDict(collections.UserDict[Any, Any]):
    """The same for a dict."""

    __class__ = dict  # type: ignore[assignment]

    def __init__(self, items: dict[Any, Any]) -> None:
        self.data = items

    def __getitem__(self, key: Any) -> Any:
        return self.data[key]

    def __setitem__(self, key: Any, item: Any) -> None:
        self.data[key] = arrived(self, key, item)

    def __ior__(self, other: Any) -> Any:  # type: ignore[misc]
        self.update(other)
        return self

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return type(self.data), (), None, None, iter(self.data.items())

    def copy(self) -> Any:
        return self.data.copy()

    __copy__ = copy


def plain(value: Any) -> Any:
    return value.data if type(value) in (WatchedList, WatchedDict) else value


class PythonState(Trackable, metaclass=abc.ABCMeta):
    """The base of objects that go into a checkpoint as one string."""

    @abc.abstractmethod
    def serialize(self) -> str | bytes:
        """Return the state."""

    @abc.abstractmethod
    def deserialize(self, string_value: bytes) -> None:
        """Take the state that `serialize` returned."""

    def _serialize_to_tensors(self) -> dict[str, Any]:
        return {"py_state": self.serialize()}

    def _restore_from_tensors(self, restored_tensors: Mapping[str, Tensor]) -> None:
        self.deserialize(restored_tensors["py_state"].numpy())


class Asset(Trackable):
    """A file that a model needs. An export copies it, and loading points at the copy."""

    def __init__(self, path: Any) -> None:
        with eagerly():
            self._path = convert_to_tensor(text.path_to_str(path), dtypes.string)
        self._stored = Stored(np.asarray(self._path), dtypes.string, ())

    @property
    def asset_path(self) -> Tensor:
        """The path. A traced function captures it, so that a loader can pass another."""
        return capture(self._path, "Const", value=self._stored, dtype=dtypes.string)
