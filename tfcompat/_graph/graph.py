"""Graph: named operations, their scopes and collections; and the process's default graph."""

from __future__ import annotations

import contextlib
import itertools
import re
import threading
from collections.abc import Iterable, Iterator
from typing import Any

from tfcompat import _protos, errors
from tfcompat._graph import attrs as attr_values
from tfcompat._graph.context import State, building, state
from tfcompat._graph.operation import Operation, SymbolicTensor
from tfcompat._graph.signatures import Signature
from tfcompat.version import GRAPH_DEF_VERSION


class GraphKeys:
    """The names of the standard collections."""

    SAVEABLE_OBJECTS = "saveable_objects"
    ASSET_FILEPATHS = "asset_filepaths"
    GLOBAL_STEP = "global_step"
    GLOBAL_VARIABLES = "variables"
    INIT_OP = "init_op"
    LOCAL_VARIABLES = "local_variables"
    MODEL_VARIABLES = "model_variables"
    SAVERS = "savers"
    SUMMARIES = "summaries"
    TABLE_INITIALIZERS = "table_initializer"
    TRAIN_OP = "train_op"
    TRAINABLE_VARIABLES = "trainable_variables"
    UPDATE_OPS = "update_ops"


class _Scopes(threading.local):
    """What this thread's `with` blocks apply to new ops."""

    name = ""
    device = ""
    control_inputs: tuple[Operation, ...] = ()

    @contextlib.contextmanager
    def set(self, attribute: str, value: Any) -> Iterator[None]:
        before = getattr(self, attribute)
        setattr(self, attribute, value)
        try:
            yield
        finally:
            setattr(self, attribute, before)


def canonical_device(spec: str, outer: str = "") -> str:
    """A device such as "/cpu:0" in its full form, with what it leaves open taken from `outer`."""
    fields: dict[str, str] = {}
    for part in filter(None, f"{outer}/{spec}".split("/")):
        if re.fullmatch(r"job:\w+|(replica|task):\d+", part):
            fields[part.partition(":")[0]] = part
        elif found := re.fullmatch(r"(?:device:(\w+)|((?i:cpu|gpu|tpu)))(?::(\d+|\*))?", part):
            fields["device"] = f"device:{(found[1] or found[2]).upper()}:{found[3] or '*'}"
        else:
            raise ValueError(f"Unknown attribute {part!r} in the device {spec!r}; try '/CPU:0'.")
    return "".join(f"/{fields[k]}" for k in ("job", "replica", "task", "device") if k in fields)


class Graph:
    """A dataflow graph. Inside `with graph.as_default():` ops are added to it instead of run."""

    building_function = False
    _home: Any = None
    """The `confinement.Home` of all its ops, if it is a model's."""
    """Whether it is the trace of a Python function, where `==` compares elements."""
    ordered = False
    """Whether its effects all run, in the order in which they were added."""
    seed: int | None = None
    """Makes the graph's random ops repeatable."""
    _read_by: tuple[int, dict[int, list[Operation]]] = (0, {})

    def __init__(self) -> None:
        self._operations: dict[str, Operation] = {}
        self._names: dict[str, int] = {}
        self._collections: dict[str, list[Any]] = {}
        self._scopes = _Scopes()
        self._lock = threading.RLock()
        self._finalized = False
        self._imported_signatures: dict[str, Signature] = {}
        self._custom_ops: dict[str, _protos.OpDef] = {}  # An export must describe them again.
        self._libraries: list[_protos.FunctionDefLibrary] = []
        self._functions: dict[str, _protos.FunctionDef] = {}  # those of the libraries
        self._read_functions: dict[str, Any] = {}  # See `library.function_named`.
        self._producer = GRAPH_DEF_VERSION
        self._min_consumer = 0

    @contextlib.contextmanager
    def as_default(self) -> Iterator[Graph]:
        with building(self):
            yield self

    # Names and scopes

    def unique_name(self, name: str, mark_as_used: bool = True) -> str:
        """`name` in the current scope, numbered if it is taken. Case does not tell names apart."""
        if self._scopes.name:
            name = f"{self._scopes.name}/{name}"
        key = name.lower()
        with self._lock:
            number = uses = self._names.get(key, 0)
            while uses and f"{key}_{number}" in self._names:
                number += 1
            suffix = f"_{number}" if uses else ""
            if mark_as_used:
                self._names[key] = number + 1
                self._names.setdefault(key + suffix, 1)
        return name + suffix

    def _claim(self, name: str) -> str:
        """The full name for a new op or scope. One that ends in "/" is full already."""
        if not isinstance(name, str):
            raise TypeError(f"A name must be a string, not {name!r}.")
        first = r"[\w.\\/>-]" if self._scopes.name else "[A-Za-z0-9.]"
        if not re.fullmatch(first + r"[\w.\\/>-]*", name, re.ASCII):
            raise ValueError(
                f"{name!r} is not a valid name. Use letters, digits and . _ - / >, and begin with "
                "a letter, a digit or a dot."
            )
        return name[:-1] if name.endswith("/") else self.unique_name(name)

    @contextlib.contextmanager
    def name_scope(self, name: str | None) -> Iterator[str]:
        """Prefix the names of new ops. None or "" goes back to the top level."""
        scope = self._claim(name) if name else ""
        with self._scopes.set("name", scope):
            yield scope and f"{scope}/"

    def get_name_scope(self) -> str:
        return self._scopes.name

    def device(
        self, device_name_or_function: str | None
    ) -> contextlib.AbstractContextManager[None]:
        """Record a device in new ops. `Session.run` uses the selected backend regardless."""
        spec = device_name_or_function
        if callable(spec):
            raise NotImplementedError("tfcompat takes device names, not device functions.")
        device = "" if spec is None else canonical_device(spec, self._scopes.device)
        return self._scopes.set("device", device)

    def control_dependencies(
        self, control_inputs: Iterable[Any] | None
    ) -> contextlib.AbstractContextManager[None]:
        """Make new ops run after `control_inputs`. None clears those of outer blocks."""
        ops: list[Operation] = []
        if control_inputs is not None:
            elements = map(self.as_graph_element, control_inputs)
            ops = [*self._scopes.control_inputs, *(getattr(e, "op", e) for e in elements)]
        return self._scopes.set("control_inputs", tuple(dict.fromkeys(ops)))

    def _sees(self, graph: Graph) -> bool:
        """Whether its ops may take the tensors of `graph`."""
        return graph is self

    # Operations

    @property
    def finalized(self) -> bool:
        return self._finalized

    def finalize(self) -> None:
        """Refuse any further change."""
        self._finalized = True

    def _check_open(self) -> None:
        if self._finalized:
            raise RuntimeError("Graph is finalized and cannot be modified.")

    def _add(self, op: Operation) -> None:
        self._check_open()
        if self._operations.setdefault(op.name, op) is not op:
            raise ValueError(f"Duplicate node name in graph: {op.name!r}")
        self._names.setdefault(op.name.lower(), 1)

    def _add_library(self, library: _protos.FunctionDefLibrary) -> None:
        """Take `library` over, less the functions that the graph has already."""
        for index, function in reversed(list(enumerate(library.function))):
            name = function.signature.name
            if name in self._functions:
                if self._functions[name] != function:
                    message = f"The graph has a different function named {name!r} already."
                    raise errors.InvalidArgumentError(None, None, message)
                del library.function[index]
        if library.function:
            self._libraries.append(library)
            self._functions.update((each.signature.name, each) for each in library.function)

    def get_operations(self) -> list[Operation]:
        return list(self._operations.values())

    def _readers(self) -> dict[int, list[Operation]]:
        """The ops that take each tensor, by its id. Only ops added since last time are visited."""
        with self._lock:
            seen, readers = self._read_by if self._read_by[0] else (0, {})
            added = list(itertools.islice(reversed(self._operations.values()), self.version - seen))
            for op in reversed(added):
                for key in set(map(id, op.inputs)):
                    readers.setdefault(key, []).append(op)
            self._read_by = seen + len(added), readers
        return readers

    def _by_name(self, name: str) -> Operation | SymbolicTensor:
        op_name, colon, index = name.partition(":")
        if colon and not index.isdecimal():
            raise ValueError(f"The name {name!r} is not of the form '<op_name>:<output_index>'.")
        op = self._operations.get(op_name)
        if op is None:
            import difflib

            close = difflib.get_close_matches(op_name, self._operations, n=3)
            hint = f" Similar names: {', '.join(close)}." if close else ""
            raise KeyError(f"The graph has no operation named {op_name!r}.{hint}")
        if colon and int(index) >= len(op.outputs):
            raise KeyError(
                f"There is no tensor {name!r}: {op_name!r} has {len(op.outputs)} outputs."
            )
        return op.outputs[int(index)] if colon else op

    def as_graph_element(
        self, obj: Any, allow_tensor: bool = True, allow_operation: bool = True
    ) -> Any:
        """The tensor or operation of this graph that `obj` is, names or stands for."""
        if hasattr(obj, "_as_graph_element"):
            obj = obj._as_graph_element()
        if isinstance(obj, str | bytes):
            name = obj if isinstance(obj, str) else obj.decode()
            if ":" in name and not allow_tensor:
                raise ValueError(f"The name {name!r} refers to a Tensor, not an Operation.")
            if ":" not in name and not allow_operation:
                raise ValueError(f"{name!r} names an Operation, not a Tensor; try '{name}:0'.")
            return self._by_name(name)
        allowed = (SymbolicTensor,) * allow_tensor + (Operation,) * allow_operation
        if not isinstance(obj, allowed):
            raise TypeError(f"Cannot convert a {type(obj).__name__} into an element of a graph.")
        if obj.graph is not self:
            raise ValueError(f"{obj.name} is not an element of this graph.")
        return obj

    def get_operation_by_name(self, name: str) -> Operation:
        if not isinstance(name, str):
            raise TypeError(f"Operation names are strings, not {type(name).__name__}.")
        op: Operation = self.as_graph_element(name, allow_tensor=False)
        return op

    def get_tensor_by_name(self, name: str) -> SymbolicTensor:
        if not isinstance(name, str):
            raise TypeError(f"Tensor names are strings, not {type(name).__name__}.")
        tensor: SymbolicTensor = self.as_graph_element(name, allow_operation=False)
        return tensor

    @property
    def version(self) -> int:
        """A number that grows with each new op."""
        return len(self._operations)

    @property
    def graph_def_versions(self) -> _protos.VersionDef:
        return _protos.VersionDef(producer=self._producer, min_consumer=self._min_consumer)

    def as_graph_def(
        self,
        from_version: int | None = None,
        add_shapes: bool = False,
        use_pybind11_proto: bool = False,
    ) -> _protos.GraphDef:
        """Return the graph as a message. `add_shapes` records the shapes in `_output_shapes`."""
        if from_version is not None or use_pybind11_proto:
            raise NotImplementedError(
                "tfcompat supports neither from_version nor use_pybind11_proto."
            )
        graph_def = _protos.GraphDef(versions=self.graph_def_versions)
        traced: dict[str, _protos.FunctionDef] = {}
        for op in self.get_operations():
            for callee in op._callees():
                if isinstance(callee, attr_values.Callee) and callee.name not in traced:
                    traced |= callee.definitions()
            node = graph_def.node.add()
            op._write(node)
            if add_shapes and op.outputs:
                node.attr["_output_shapes"].Clear()
                shapes = [tensor.shape for tensor in op.outputs]
                attr_values.write(node.attr["_output_shapes"], "list(shape)", shapes)
        for library in self._libraries:
            graph_def.library.MergeFrom(library)
        graph_def.library.function.extend(f for k, f in traced.items() if k not in self._functions)
        return graph_def

    # Collections

    @property
    def collections(self) -> list[str]:
        return list(self._collections)

    def get_all_collection_keys(self) -> list[str]:
        return self.collections

    def get_collection_ref(self, name: str) -> list[Any]:
        return self._collections.setdefault(name, [])

    def get_collection(self, name: str, scope: str | None = None) -> list[Any]:
        """A copy of a collection; with `scope`, of the items whose name matches that pattern."""
        items = self._collections.get(name, [])
        if scope is None:
            return list(items)
        return [item for item in items if hasattr(item, "name") and re.match(scope, item.name)]

    def add_to_collection(self, name: str, value: Any) -> None:
        self._check_open()
        self.get_collection_ref(name).append(value)

    def add_to_collections(self, names: str | Iterable[str], value: Any) -> None:
        for name in [names] if isinstance(names, str) else dict.fromkeys(names):
            self.add_to_collection(name, value)

    def clear_collection(self, name: str) -> None:
        self._check_open()
        self._collections.pop(name, None)


_process_graph = Graph()


def get_default_graph() -> Graph:
    """Return the graph of the innermost `as_default` block, or else the process's."""
    return state.graph or _process_graph


def reset_default_graph() -> None:
    """Replace the process's graph with an empty one."""
    global _process_graph
    if "graph" in vars(state):
        raise AssertionError("Do not use reset_default_graph() inside a graph's `with` block.")
    _process_graph = Graph()
    State.graph = State.graph and _process_graph


def disable_eager_execution() -> None:
    """Add ops to the default graph from now on, as TensorFlow 1 does."""
    State.graph = _process_graph


def enable_eager_execution(
    config: None = None, device_policy: None = None, execution_mode: None = None
) -> None:
    """Run ops at once from now on. This is the default."""
    if (config, device_policy, execution_mode) != (None, None, None):
        raise NotImplementedError("tfcompat's eager execution takes no options.")
    State.graph = None


def add_to_collection(name: str, value: Any) -> None:
    """Add `value` to a collection of the default graph."""
    get_default_graph().add_to_collection(name, value)


def get_collection(key: str, scope: str | None = None) -> list[Any]:
    """Return a copy of a collection of the default graph."""
    return get_default_graph().get_collection(key, scope)


def add_to_collections(names: Iterable[str], value: Any) -> None:
    """Add `value` to several collections of the default graph."""
    get_default_graph().add_to_collections(names, value)


def get_collection_ref(key: str) -> list[Any]:
    """Return a collection of the default graph itself, not a copy."""
    return get_default_graph().get_collection_ref(key)
