"""Matches objects with a checkpoint's, and restores them: now, or when they are created."""

from __future__ import annotations

import collections
import functools
from collections.abc import Iterable, Mapping
from typing import Any

from tfcompat import errors
from tfcompat._api.state import trackable
from tfcompat._api.state.trackable import Trackable, WatchedDict, WatchedList, children_of, plain
from tfcompat._api.state.variables import Variable
from tfcompat._graph import context
from tfcompat._graph.apply import apply_all
from tfcompat._graph.operation import SymbolicTensor
from tfcompat._graph.tracing import eagerly
from tfcompat._models import object_graph
from tfcompat._models.bundle import Checkpoint
from tfcompat._models.checkpoints import not_found
from tfcompat._models.object_graph import ATTRIBUTES, VALUE, has_state
from tfcompat._runtime import get_logger
from tfcompat._values.tensor import EagerTensor

_NOT_STATE = "OBJECT_CONFIG_JSON"  # Early Keras models list their settings so.
_Job = tuple[Any, dict[str, str]]
"""An object, and the keys of its tensors by their names."""


def _needs_session(value: Any) -> bool:
    return isinstance(value, Variable) and isinstance(value._handle, SymbolicTensor)


def _await(parent: Any, name: str | None, restore: Any) -> Any:
    """Have a parent restore a child that it lacks. Returns what should stand for the parent."""
    if type(parent) is not WatchedList and isinstance(parent, list):
        parent = WatchedList(parent)
    elif type(parent) is not WatchedDict and isinstance(parent, dict):
        parent = WatchedDict(parent)
    if isinstance(parent, Trackable) or plain(parent) is not parent:
        vars(parent).setdefault(trackable.AWAITED, _Awaited())[name] = restore
    return parent


class _Awaited(dict[str | None, Any]):
    def __reduce__(self) -> tuple[Any, ...]:
        return _Awaited, ()  # A copy of an object awaits nothing.


def _replace(parent: Any, name: str, child: Any) -> None:
    held = plain(parent)
    if isinstance(held, list):
        held[int(name)] = child
    elif isinstance(held, dict):
        held[name] = child
    elif name in getattr(held, "__dict__", ()):
        vars(held)[name] = child


def _some(names: Iterable[str]) -> str:
    listed = sorted(names)
    return ", ".join(listed[:10]) + (f" and {len(listed) - 10} more" if len(listed) > 10 else "")


class Status:
    """What `Checkpoint.restore` returns. This class stands for a path of None."""

    def __init__(self, root: Any, attached: Mapping[str, Any]) -> None:
        self._root, self._attached = root, attached
        self._restored: dict[int, Any] = {}  # By their ids, which holding them keeps in use.
        self._loads: list[tuple[Variable, Any]] = []
        self._partial = False

    def _objects(self) -> list[object_graph.Node]:
        return object_graph.walk(self._root, self._attached)

    def _require_checkpoint(self) -> None:
        raise AssertionError("No checkpoint specified (save_path=None); nothing is being restored.")

    def assert_existing_objects_matched(self) -> Status:
        """Raise AssertionError if an object with state has not been restored."""
        self._require_checkpoint()
        nodes = (node for node in self._objects() if has_state(node.value))
        if left := [node.path for node in nodes if id(node.value) not in self._restored]:
            raise AssertionError(f"These objects were not found in the checkpoint: {_some(left)}.")
        return self

    def assert_consumed(self) -> Status:
        """Raise AssertionError also if a value of the checkpoint has found no object."""
        return self.assert_existing_objects_matched()

    def assert_nontrivial_match(self) -> Status:
        """Raise AssertionError if nothing but the root has matched."""
        return self.assert_existing_objects_matched()

    def expect_partial(self) -> Status:
        """Log no warning of the values that found no object."""
        self._partial = True
        return self

    def run_restore_ops(self, session: Any = None) -> None:
        """Restore a graph's variables in a session. Eager ones have been restored already."""
        self._require_checkpoint()
        for variable, value in self._loads:
            variable.load(value, session)

    def initialize_or_restore(self, session: Any = None) -> None:
        """Like `run_restore_ops`, and initialize the graph's variables that are not restored."""
        for value, _, _ in self._objects():
            if _needs_session(value) and id(value) not in self._restored:
                context.session_for(value.graph, session).run(value.initializer)
        for variable, value in self._loads:
            variable.load(value, session)


class _Reading(Status):
    def __init__(self, stored: Checkpoint, root: Any, attached: Mapping[str, Any]) -> None:
        super().__init__(root, attached)
        self._stored = stored

    def _require_checkpoint(self) -> None:
        pass

    def _check(self, value: Any, key: str) -> None:
        if key not in self._stored:
            raise not_found(self._stored, key)
        dtype, shape, _ = self._stored._entry(key)
        if not dtype.is_numpy_compatible:
            message = f"Cannot restore {key}: it is in a form that only TensorFlow can read."
            raise errors.UnimplementedError(None, None, message)
        if not isinstance(value, Variable):
            return
        if dtype is not value.dtype.base_dtype:
            message = f"Cannot restore {key}: it is {dtype.name}, not {value.dtype.name}."
            raise errors.InvalidArgumentError(None, None, message)
        if not value.shape.is_compatible_with(shape):
            raise ValueError(
                f"Received incompatible tensor with shape {shape} when attempting to restore "
                f"variable with shape {value.shape} and name {value.name}, from {key}."
            )

    def _read(self, key: str) -> Any:
        dtype, graph = self._stored._entry(key).dtype, context.state.graph
        if graph is not None and graph.building_function:  # Each call reads the file anew.
            return apply_all("RestoreV2", self._stored.prefix, [key], [""], dtypes=[dtype])[0]
        return EagerTensor(self._stored[key], dtype)

    def _apply(self, jobs: list[_Job]) -> None:
        """Everything is checked and read before anything changes."""
        for value, keys in jobs:
            for key in keys.values():
                self._check(value, key)
        read = [{name: self._read(key) for name, key in keys.items()} for _, keys in jobs]
        # An object may refuse its state, so variables come last.
        pairs = sorted(zip(jobs, read, strict=True), key=lambda p: isinstance(p[0][0], Variable))
        for (value, _), tensors in pairs:
            traced = any(isinstance(each, SymbolicTensor) for each in tensors.values())
            with context.building(context.state.graph if traced else None):
                if _needs_session(value):
                    self._loads.append((value, tensors[VALUE].numpy()))
                elif isinstance(value, Variable):
                    value.assign(tensors[VALUE])
                else:
                    value._restore_from_tensors(tensors)
            self._restored[id(value)] = value


class ByName(_Reading):
    """A checkpoint of TensorFlow 1's Saver has no objects, so variables go by their names."""

    def __init__(self, stored: Checkpoint, root: Any, attached: Mapping[str, Any]) -> None:
        super().__init__(stored, root, attached)
        self._restore(self._objects())

    def _restore(self, nodes: list[object_graph.Node]) -> None:
        jobs = []
        for value, _, _ in nodes:
            if isinstance(value, Trackable):
                _await(value, None, self._restore_later)
            elif isinstance(value, Variable) and id(value) not in self._restored:
                if (name := value.name.removesuffix(":0")) in self._stored:
                    jobs.append((value, {VALUE: name}))
                elif name == "save_counter":
                    self._restored[id(value)] = value
        self._apply(jobs)

    def _restore_later(self, child: Any) -> Any:
        with eagerly():
            self._restore(object_graph.walk(child))
        return child


class ByObject(_Reading):
    """Follows the names of children from the root, in the program and in the checkpoint alike."""

    def __init__(
        self, stored: Checkpoint, root: Any, attached: Mapping[str, Any], skip_slots: bool = False
    ) -> None:
        super().__init__(stored, root, attached)
        self._partial = True  # Nothing is reported of a restore that fails.
        self._nodes = stored._object_graph().nodes
        if not self._nodes or any(
            not 0 <= child.node_id < len(self._nodes) for n in self._nodes for child in n.children
        ):
            message = f"The list of objects in the checkpoint {stored.prefix} is damaged."
            raise errors.DataLossError(None, None, message)
        self._bound: dict[int, Any] = {}
        slots = (each.slot_variable_node_id for n in self._nodes for each in n.slot_variables)
        self._done = set(slots if skip_slots else ())
        self._bind(0, root)
        self._partial = False

    def _bind(self, number: int, value: Any) -> Any:
        """Restore an object and all that it owns. Returns what should stand for it."""
        top = [value]
        jobs: list[_Job] = []
        bound: dict[int, Any] = {}
        awaited = []
        pending = collections.deque([(number, value, top, "0")])
        while pending:
            number, value, parent, name = pending.popleft()
            if number in self._bound or number in bound:
                continue
            bound[number] = value
            if keys := self._keys(number, value):
                jobs.append((value, keys))
            children = {**children_of(value), **({} if number else self._attached)}
            for child in self._nodes[number].children:
                if child.local_name in children:
                    found = children[child.local_name]
                    pending.append((child.node_id, found, value, child.local_name))
                elif self._may_have_values(child.node_id):
                    awaited.append((number, parent, name, child))
        self._apply(jobs)
        self._bound |= bound
        self._done.update(n for n, value in bound.items() if id(value) in self._restored)
        for number, parent, name, child in awaited:
            watched = _await(self._bound[number], child.local_name, self.later(child.node_id))
            if watched is not self._bound[number]:
                self._bound[number] = watched
                _replace(parent, name, watched)
        return top[0]

    def _may_have_values(self, number: int) -> bool:
        node = self._nodes[number]
        return node.has_checkpoint_values.value or not node.HasField("has_checkpoint_values")

    def later(self, number: int) -> Any:
        return functools.partial(self._bind_eagerly, number)

    def _bind_eagerly(self, number: int, value: Any) -> Any:
        with eagerly():
            return self._bind(number, value)

    def _keys(self, number: int, value: Any) -> dict[str, str]:
        listed = {each.name: each.checkpoint_key for each in self._nodes[number].attributes}
        if isinstance(value, Variable):
            return {VALUE: listed[VALUE]} if VALUE in listed else {}
        keys = []
        for name, key in listed.items() if has_state(value) else ():
            if name not in (VALUE, _NOT_STATE):
                group = (each for each in self._stored if each.startswith(key))
                keys += [key] if key in self._stored else list(group) or [key]
        return {object_graph.unescape(key.rpartition(ATTRIBUTES)[2]): key for key in keys}

    def _unused(self) -> list[str]:
        return [
            attribute.checkpoint_key
            for number, node in enumerate(self._nodes)
            for attribute in node.attributes
            if number not in self._done and attribute.name != _NOT_STATE
        ]

    def assert_consumed(self) -> Status:
        self.assert_existing_objects_matched()
        if unused := self._unused():
            raise AssertionError(f"Unresolved objects in the checkpoint: {_some(unused)}.")
        return self

    def assert_nontrivial_match(self) -> Status:
        if len(self._bound) <= 1 and not self._restored:
            raise AssertionError("Nothing except the root object matched a checkpointed value.")
        return self

    def __del__(self) -> None:
        if not self._partial and (unused := self._unused()):
            get_logger().warning(
                "These values of the checkpoint %s were never restored: %s. If that is meant, call "
                "expect_partial() on what restore() returns.",
                self._stored.prefix,
                _some(unused),
            )
