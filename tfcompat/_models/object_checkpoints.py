"""tf.train.Checkpoint, and the views of the objects in a program and in a checkpoint."""

from __future__ import annotations

import inspect
import weakref
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tfcompat._api.state import trackable
from tfcompat._api.state.variables import Variable
from tfcompat._files import system
from tfcompat._graph import context
from tfcompat._graph.apply import perform
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.operation import SymbolicTensor
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._models import bundle_writer, object_graph, restoration
from tfcompat._models.bundle import OBJECT_GRAPH_KEY
from tfcompat._models.checkpoint_state import record_checkpoints
from tfcompat._models.checkpoints import open_checkpoint
from tfcompat._models.refusals import refuse
from tfcompat._values import dtypes

_COUNTER = "save_counter"


class CheckpointOptions:
    """How to save and restore. Files are written at once and by this process, whatever it says."""

    def __init__(
        self,
        experimental_io_device: str | None = None,
        experimental_enable_async_checkpoint: bool = False,
        experimental_write_callbacks: Sequence[Callable[..., Any]] | None = None,
        enable_async: bool = False,
        experimental_skip_slot_variables: bool = False,
        experimental_sharding_callback: None = None,
    ) -> None:
        refuse("CheckpointOptions", experimental_sharding_callback=experimental_sharding_callback)
        self.experimental_io_device = experimental_io_device
        self.enable_async = enable_async or experimental_enable_async_checkpoint
        self.experimental_enable_async_checkpoint = self.enable_async
        self.experimental_write_callbacks = experimental_write_callbacks
        self.experimental_skip_slot_variables = experimental_skip_slot_variables
        self.experimental_sharding_callback = None


def _in_function() -> bool:
    return context.state.graph is not None and context.state.graph.building_function


def evaluated(value: Any, session: Any = None) -> Any:
    """A graph's tensor or variable as its value in a session; anything else as it is."""
    if not isinstance(getattr(value, "_handle", value), SymbolicTensor):
        return value
    return context.session_for(value.graph, session).run(value)


def write_values(prefix: str, values: Mapping[str, Any], session: Any = None) -> None:
    known = {key: evaluated(value, session) for key, value in values.items()}
    system.make_parent(prefix)
    with context.building(None):
        bundle_writer.write_pieces(prefix, bundle_writer.pieces(known))


class Checkpoint(trackable.AutoTrackable):
    """Saves and restores the variables, tables and iterators that its objects own.

    The objects are the keyword arguments, the attributes set later, and what `root` owns.
    """

    def __init__(self, root: Any = None, **kwargs: Any) -> None:
        root = root() if isinstance(root, weakref.ref) else root
        self._self_root = self if root is None else root
        self._self_attached: dict[str, Any] = {}
        owned = {} if root is None else trackable.children_of(root)
        self._self_counter: Variable | None = owned.get(_COUNTER)
        for name, value in sorted((kwargs if root is None else {**kwargs, "root": root}).items()):
            value = value() if isinstance(value, weakref.ref) else value
            if not trackable.is_trackable(value):
                raise ValueError(
                    f"`Checkpoint` was expecting {name} to be a trackable object, such as a "
                    f"tf.Variable, a tf.Module, an iterator or a list of those; got {value!r}."
                )
            if owned.get(name, value) is not value:
                raise ValueError(f"Cannot pass {name!r} to a Checkpoint whose root has another.")
            setattr(self, name, value)
            if root is not None:
                self._self_attached[name] = value

    @property
    def save_counter(self) -> Variable:
        """How often `save` has been called, which numbers the checkpoints."""
        if self._self_counter is None:
            graph = None if _in_function() else context.state.graph
            with context.building(graph), name_scope_v1(""):
                counter = Variable(0, trainable=False, name=_COUNTER, dtype=dtypes.int64)
            self._self_fresh = graph is not None and _COUNTER not in self._awaited()
            self._self_counter = self._self_attached[_COUNTER] = counter
            trackable.arrived(self, _COUNTER, counter)
        return self._self_counter

    def _awaited(self) -> trackable.Awaited:
        awaited: trackable.Awaited = vars(self).get(trackable.AWAITED, {})
        return awaited

    def _count(self, session: Any = None) -> int:
        """Advance the counter."""
        if _in_function():
            raise NotImplementedError("A traced function can `write` a checkpoint, not `save` it.")
        counter = self.save_counter
        if not isinstance(counter._handle, SymbolicTensor):
            with context.building(None):
                return int(counter.assign_add(1))
        number = 1 if vars(self).pop("_self_fresh", False) else evaluated(counter, session) + 1
        counter.load(number, session)
        return int(number)

    def _write(
        self,
        file_prefix: Any,
        options: CheckpointOptions | None = None,
        session: Any = None,
        record: Callable[[str], None] | None = None,
    ) -> Any:
        values = object_graph.describe(object_graph.walk(self._self_root, self._self_attached))
        if _in_function():
            path = file_prefix if hasattr(file_prefix, "dtype") else system.as_path(file_prefix)
            perform("SaveV2", path, list(values), [""] * len(values), list(values.values()))
            return convert_to_tensor(path)
        write_values(prefix := system.as_path(file_prefix), values, session)
        for callback in getattr(options, "experimental_write_callbacks", None) or ():
            callback(*[prefix][: len(inspect.signature(callback).parameters)])
        if record:
            record(prefix)
        return prefix

    def _save(self, file_prefix: Any, options: CheckpointOptions | None, session: Any) -> str:
        def record(prefix: str) -> None:
            record_checkpoints(system.parent(prefix), [prefix])

        numbered = f"{system.as_path(file_prefix)}-{self._count(session)}"
        return str(self._write(numbered, options, session, record))

    def write(self, file_prefix: Any, options: CheckpointOptions | None = None) -> Any:
        """Write a checkpoint at exactly this prefix, and return it."""
        return self._write(file_prefix, options)

    def save(self, file_prefix: Any, options: CheckpointOptions | None = None) -> str:
        """Write `file_prefix-N`, list it as its directory's latest checkpoint, and return it."""
        return self._save(file_prefix, options, None)

    def sync(self) -> None:
        """Do nothing: a checkpoint is complete when `save` or `write` returns."""

    def read(self, save_path: Any, options: CheckpointOptions | None = None) -> restoration.Status:
        """Restore the objects that exist, and the others when they become attributes or items."""
        root, attached = self._self_root, self._self_attached
        if save_path is None:
            return restoration.Status(root, attached)
        stored = open_checkpoint(save_path)
        if OBJECT_GRAPH_KEY not in stored:
            return restoration.ByName(stored, root, attached)
        skip = bool(options and options.experimental_skip_slot_variables)
        status = restoration.ByObject(stored, root, attached, skip)
        for child in status._nodes[0].children if root is not self else ():
            if child.local_name == _COUNTER and self._self_counter is None:
                vars(self)[trackable.AWAITED] = {_COUNTER: status.later(child.node_id)}
        return status

    def restore(
        self, save_path: Any, options: CheckpointOptions | None = None
    ) -> restoration.Status:
        """Like `read`, for what `save` wrote: the counter is restored too."""
        status = self.read(save_path, options)
        counter = self.save_counter
        if isinstance(status, restoration.ByName):
            status._restored[id(counter)] = counter
        return status


class CheckpointV1(Checkpoint):
    """TensorFlow 1's, whose methods take the session of a graph's variables."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(None, **kwargs)

    def write(self, file_prefix: Any, session: Any = None, options: Any = None) -> Any:  # type: ignore[override]
        return self._write(file_prefix, options, session)

    def save(self, file_prefix: Any, session: Any = None, options: Any = None) -> str:  # type: ignore[override]
        return self._save(file_prefix, options, session)

    def restore(self, save_path: Any) -> restoration.Status:  # type: ignore[override]
        return super().restore(save_path)


class TrackableView:
    """The objects that `root` owns."""

    def __init__(self, root: Any) -> None:
        self.root = root

    @classmethod
    def children(cls, obj: Any, save_type: Any = "checkpoint", **kwargs: Any) -> dict[str, Any]:
        return trackable.children_of(obj, save_type)

    def descendants(self) -> list[Any]:
        """The root and all below it, breadth first."""
        return [node.value for node in object_graph.walk(self.root)]


class CheckpointView:
    """The objects in a checkpoint, by their numbers."""

    def __init__(self, save_path: Any) -> None:
        self._nodes = open_checkpoint(save_path)._object_graph().nodes
        if not self._nodes:
            raise ValueError(f"{save_path} has no objects: tf.train.Checkpoint did not write it.")

    def children(self, node_id: int) -> dict[str, int]:
        return {child.local_name: child.node_id for child in self._nodes[node_id].children}

    def descendants(self) -> list[int]:
        found, seen = [0], {0}
        for number in found:  # It grows.
            new = dict.fromkeys(n for n in self.children(number).values() if n not in seen)
            found += new
            seen.update(new)
        return found

    def match(self, obj: Any) -> dict[int, Any]:
        """The objects of the program that a restore into `obj` would find, by number."""
        found = {0: obj}
        for number in self.descendants():
            owned = trackable.children_of(found[number]) if number in found else {}
            for name, child in self.children(number).items():
                if name in owned:
                    found.setdefault(child, owned[name])
        return found

    def diff(self, obj: Any) -> tuple[dict[int, Any], list[int], list[Any]]:
        """The matches, the numbers only in the checkpoint, and the objects only in the program."""
        found = self.match(obj)
        matched = set(map(id, found.values()))
        others = [each for each in TrackableView(obj).descendants() if id(each) not in matched]
        return found, [n for n in self.descendants() if n not in found], others
