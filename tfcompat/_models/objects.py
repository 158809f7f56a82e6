"""tf.saved_model.load: a model's signatures, functions, variables and assets, as Python objects."""

from __future__ import annotations

import dataclasses
import functools
import inspect
import types
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from tfcompat import _protos, errors
from tfcompat._api.control import wrapped
from tfcompat._api.state.trackable import Asset, AutoTrackable
from tfcompat._api.state.variables import Variable
from tfcompat._graph import library, lowering, resources, tracing
from tfcompat._graph.apply import eager_value
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.function import Function
from tfcompat._graph.graph import Graph, GraphKeys
from tfcompat._graph.registry import Cell
from tfcompat._graph.session import Session
from tfcompat._models import assets, loader, slots, structured, view
from tfcompat._models.loaded_functions import (
    LoadedFunction,
    RestoredFunction,
    Signature,
    Unusable,
    signature_of,
)
from tfcompat._models.refusals import refuse
from tfcompat._models.tensor_info import get_tensor_from_tensor_info
from tfcompat._ops import rules
from tfcompat._ops.state.table_kinds import Table
from tfcompat._values import arrays, dtypes, nest
from tfcompat._values.specs import TensorSpec, TypeSpec, components_of
from tfcompat._values.tensor import EagerTensor, Tensor
from tfcompat._values.tensor_proto import make_ndarray

_PARTS = ("keys", "values")
_SEQUENCES = ("trackable_list_wrapper", "trackable_tuple_wrapper")


class LoadedObject(AutoTrackable):
    """An object of a loaded model, with what it holds as attributes."""

    def __getattr__(self, name: str) -> Any:
        held = ", ".join(key for key in vars(self) if not key.startswith("_")) or "nothing"
        raise AttributeError(f"The loaded object has no attribute {name!r}. It holds {held}.")


class CallableObject(LoadedObject):
    """One whose `__call__` was saved."""

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return vars(self)["__call__"](*args, **kwargs)


class Resource(LoadedObject):
    """A table of a loaded model, or a resource of another library's."""

    def __init__(self) -> None:
        self._self_cell = Cell("resource")

    @property
    def resource_handle(self) -> Tensor:
        handle, held = (
            EagerTensor(arrays.box(self._self_cell), dtypes.resource),
            self._self_cell.value,
        )
        key, value = (
            (held.key_dtype, held.value_dtype) if isinstance(held, Table) else [dtypes.string] * 2
        )
        return tracing.capture(handle, "HashTableV2", key_dtype=key, value_dtype=value)


class MutableTable(Resource):
    def _serialize_to_tensors(self) -> dict[str, Any]:
        return {
            f"table-{k}": v for k, v in zip(_PARTS, self._self_cell.value.export(), strict=True)
        }

    def _restore_from_tensors(self, tensors: dict[str, Tensor]) -> None:
        self._self_cell.value.restore(*(eager_value(tensors[f"table-{part}"]) for part in _PARTS))


def _variable(cell: Cell, spec: TensorSpec, trainable: bool) -> Variable:
    """An eager variable whose value is in `cell`."""
    variable = Variable(EagerTensor(arrays.zeros((), spec.dtype), spec.dtype), trainable)
    variable._name, variable._shape = f"{spec.name}:0", spec.shape
    variable._handle = EagerTensor(arrays.box(cell), dtypes.resource)
    return variable


def _keywords(key: str, tensor: view.SignatureTensor) -> list[str]:
    """As in TensorFlow, a sparse or ragged input is passed as its dense components."""
    if tensor.kind == "sparse":
        return [f"{key}_{part}" for part in ("indices", "values", "dense_shape")]
    return [f"{key}_component_{index}" for index in range(len(tensor.components))] or [key]


def _defaults(signature: view.Signature | None) -> dict[str, Any]:
    stored = signature.proto.defaults.items() if signature else ()
    return {key: make_ndarray(value) for key, value in stored}


def graph_signature(session: Session, key: str, signature: view.Signature) -> Signature:
    """The function between some tensors of a session's graph."""

    def tensor(info: view.SignatureTensor) -> Any:
        found = get_tensor_from_tensor_info(info.proto, session.graph)
        if isinstance(found, Tensor) and found.shape.is_compatible_with(info.shape):
            found.set_shape(info.shape)
        return found

    with session.graph.as_default():
        feeds = {
            keyword: tensor(part)
            for name, each in signature.inputs.items()
            for keyword, part in zip(_keywords(name, each), each.components or [each], strict=True)
        }
        results = {name: tensor(each) for name, each in signature.outputs.items()}
    feeds = dict(sorted(feeds.items()))
    specs = {name: TensorSpec(x.shape, x.dtype.base_dtype, name) for name, x in feeds.items()}
    outputs: list[Any] = [part for each in nest.flatten(results) for part in components_of(each)]
    function = Function(session.graph, key, list(feeds.values()), outputs, [], store=session._store)
    anything = signature_of(_protos.FunctionSpec())
    positional, defaults = int(len(feeds) == 1), _defaults(signature)
    return Signature(function, list(feeds), positional, defaults, anything, ((), specs), results)


def _tensors_in(specs: Any) -> int:
    return sum(len(x._component_specs) for x in nest.flatten(specs) if isinstance(x, TypeSpec))


def _readable(make: Callable[[], Any]) -> Any:
    try:
        return make()
    except (
        NotImplementedError,
        errors.OpError,
        OSError,
        LookupError,
        ValueError,
        TypeError,
    ) as error:
        return Unusable(error)


class _Signatures(Mapping[str, Any]):
    """Each is read when it is first asked for."""

    def __init__(self, keys: Iterable[str], read: Callable[[str], Signature]) -> None:
        self._found: dict[str, Any] = dict.fromkeys(keys)
        self._read = read

    def __getitem__(self, key: str) -> Any:
        if key not in self._found:
            raise KeyError(f"The model has no signature {key!r}; it has {list(self)}.")
        if self._found[key] is None:
            with tracing.eagerly():
                self._found[key] = _readable(functools.partial(self._read, key))
        return self._found[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._found)

    def __len__(self) -> int:
        return len(self._found)

    def __repr__(self) -> str:
        return repr(dict(self))


def _v1_root(model: view.SavedModel, meta: view.MetaGraph) -> LoadedObject:
    session, root = Session(graph=Graph()), LoadedObject()
    graph, saver = session.graph, loader.load_into(session, model, meta)
    trainable = {each.name for each in graph.get_collection(GraphKeys.TRAINABLE_VARIABLES)}
    order = {x.name: i for i, x in enumerate(graph.get_collection(GraphKeys.GLOBAL_VARIABLES))}
    restored = saver._slots if saver else []
    variables = [
        _variable(
            slots.cell_of(session, slot.handle),
            TensorSpec(slot.shape, slot.dtype, slot.handle.op.name),
            slot.handle.name in trainable,
        )
        for slot in sorted(restored, key=lambda slot: order.get(slot.handle.name, len(order)))
    ]

    def prune(feeds: Any, fetches: Any, name: str | None = None) -> Any:
        """Return the function from `feeds` to `fetches`, which are tensors or their names."""
        return wrapped.pruned(graph, session._store, feeds, fetches, name or "pruned")

    stored = meta.signatures
    signatures = _Signatures(stored, lambda key: graph_signature(session, key, stored[key]))
    paths = [Asset(each.path) for each in meta.assets]
    vars(root).update(
        graph=graph, variables=variables, prune=prune, signatures=signatures, asset_paths=paths
    )
    return root


class _Objects:
    """The tree of objects of a TensorFlow 2 model. Its checkpoint numbers them as it does."""

    def __init__(self, model: view.SavedModel, meta: view.MetaGraph) -> None:
        self.meta, self.checkpoint = meta, model.variables
        self.nodes = meta.proto.object_graph_def.nodes
        self.saved = self.checkpoint._object_graph().nodes
        self.graph, self.store = Graph(), resources.Store()
        ops = meta.proto.meta_info_def.stripped_op_list.op
        library.adopt(self.graph, meta.proto.graph_def, ops)
        self.graph._home = assets.home(model.directory, is_saved_model=True)
        self.constants = {n.name: n for n in meta.proto.graph_def.node if n.op == "Const"}
        self.objects: list[Any] = [self.create(index, n) for index, n in enumerate(self.nodes)]
        signatures = self.children(0).get("signatures")
        names = {} if signatures is None else self.children(signatures)
        held = {c.node_id for i, n in enumerate(self.nodes) if i != signatures for c in n.children}
        for index in held:
            if self.nodes[index].HasField("bare_concrete_function"):
                self.objects[index] = _readable(functools.partial(self.bare, index, ""))
        for index, parent in enumerate(self.objects):
            children = {name: self.objects[each] for name, each in self.children(index).items()}
            if isinstance(parent, list):
                parent += (children[key] for key in sorted(children, key=int))
            elif isinstance(parent, dict | LoadedObject):
                (parent if isinstance(parent, dict) else vars(parent)).update(children)
        self.fill_resources()
        vars(self.objects[0])["signatures"] = _Signatures(names, lambda k: self.bare(names[k], k))

    def children(self, index: int) -> dict[str, int]:
        return {child.local_name: child.node_id for child in self.nodes[index].children}

    def keys(self, index: int) -> dict[str, str]:
        """Where the checkpoint has each part of an object's state."""
        attributes = self.saved[index].attributes if index < len(self.saved) else ()
        return {each.name: each.checkpoint_key for each in attributes}

    def variable(self, index: int, info: _protos.SavedVariable) -> Variable:
        spec = TensorSpec(info.shape, info.dtype, info.name or "Variable")
        variable = _variable(cell := Cell(spec.name or ""), spec, info.trainable)
        if (key := self.keys(index).get("VARIABLE_VALUE")) and spec.dtype.is_numpy_compatible:
            slot = slots.Slot(key, None, variable._handle, spec.dtype, spec.shape)
            (cell.value,) = slots.stored_values(self.checkpoint, [slot])
        return variable

    def create(self, index: int, node: _protos.SavedObject) -> Any:
        kind, names = node.WhichOneof("kind"), self.children(index)
        match kind if index else "root":
            case "variable":
                return self.variable(index, node.variable)
            case "asset":
                return Asset(self.meta.assets[node.asset.asset_file_def_index].path)
            case "constant":
                proto = self.constants[node.constant.operation].attr["value"].tensor
                return convert_to_tensor(make_ndarray(proto), proto.dtype)
            case "function":
                return RestoredFunction(node.function, self.trace)
            case "resource":
                return Resource()
            case "user_object" if node.user_object.identifier == "trackable_dict_wrapper":
                return {}
            case "user_object" if node.user_object.identifier in _SEQUENCES:
                return [] if all(map(str.isdecimal, names)) else LoadedObject()
        return CallableObject() if "__call__" in names else LoadedObject()

    def captured(self, index: int) -> Tensor:
        held = self.objects[index]
        if isinstance(held, Variable):
            return held.handle
        if isinstance(held, Resource):
            return held.resource_handle
        if not isinstance(held, Asset | Tensor):
            raise OSError("The model's object graph is damaged: a function captures no tensor.")
        return convert_to_tensor(held.asset_path if isinstance(held, Asset) else held)

    def parts(self, name: str) -> tuple[Any, ...]:
        """A stored function, and then its specs, results, captures and variables."""
        stored = self.meta.proto.object_graph_def.concrete_functions.get(name)
        whole = library.function_named(self.graph, name)
        if stored is None or not all(0 <= i < len(self.objects) for i in stored.bound_inputs):
            raise OSError(f"The model's description of the function {name!r} is damaged.")
        count, bound = len(whole.inputs) - len(stored.bound_inputs), list(stored.bound_inputs)
        function = dataclasses.replace(
            whole, parameters=whole.inputs[:count], captures=whole.inputs[count:], store=self.store
        )
        specs = structured.decode(stored.canonicalized_input_signature)
        results = structured.decode(stored.output_signature)
        if _tensors_in(specs) != count or _tensors_in(results) > len(whole.outputs):
            raise OSError(f"The model's description of the function {name!r} does not fit it.")
        return (
            function,
            specs,
            results,
            [functools.partial(self.captured, index) for index in bound],
            [each for index in bound if isinstance(each := self.objects[index], Variable)],
        )

    def trace(self, name: str, signature: inspect.Signature) -> LoadedFunction:
        function, *others = self.parts(name)
        return LoadedFunction(function, signature, *others)

    def bare(self, index: int, key: str) -> Signature:
        proto = self.nodes[index].bare_concrete_function
        function, *others = self.parts(proto.concrete_function_name)
        keywords, defaults = (
            list(proto.argument_keywords),
            _defaults(self.meta.signatures.get(key)),
        )
        positional = max(proto.allowed_positional_arguments, len(keywords) == 1)
        signature = _readable(functools.partial(signature_of, proto.function_spec))
        if isinstance(signature, Unusable):  # Its keywords are no names in Python.
            signature = signature_of(_protos.FunctionSpec())
        return Signature(function, keywords, positional, defaults, signature, *others)

    def perform(self, resource: Resource, name: str) -> list[Any]:
        """Run what can be run of one of a resource's own functions."""
        saved = vars(resource).get(name)
        if not isinstance(saved, RestoredFunction) or not saved.concrete_functions:
            return []
        function = saved.concrete_functions[0]._function
        for op in function.operations():
            if op.type == "Placeholder" and op.outputs[0] not in set(function.inputs):
                return []  # It stands in for the tables of a TensorFlow 1 model inside this one.
            if op.type == "HashTableV2" and not op._attrs["use_node_name_sharing"]:
                function = dataclasses.replace(function, store=resources.Store())  # It is unique.
        captured = list(map(eager_value, saved.concrete_functions[0].captured_inputs))
        return loader.run_at_load(lowering.lower(function, captured=captured), {})

    def fill_resources(self) -> None:
        found = {i: each for i, each in enumerate(self.objects) if isinstance(each, Resource)}
        for resource in found.values():
            for handle in self.perform(resource, "_create_resource")[:1]:
                resource._self_cell = rules.held(handle, Cell)
        for index, resource in found.items():
            self.perform(resource, "_initialize")
            if isinstance(table := resource._self_cell.value, Table) and table.mutable:
                resource.__class__ = MutableTable
                # Its entries are listed under two keys, or under the stem of the two.
                for stem in {key.removesuffix("-keys") for key in self.keys(index).values()}:
                    if f"{stem}-keys" in self.checkpoint:
                        table.restore(*(self.checkpoint[f"{stem}-{part}"] for part in _PARTS))


class LoadOptions:
    """How to load. This process reads all files, whatever device is named."""

    def __init__(
        self,
        allow_partial_checkpoint: bool = False,
        experimental_io_device: str | None = None,
        experimental_skip_checkpoint: bool = False,
        experimental_variable_policy: None = None,
        experimental_load_function_aliases: bool = False,
    ) -> None:
        refuse(
            "LoadOptions",
            allow_partial_checkpoint=allow_partial_checkpoint,
            experimental_skip_checkpoint=experimental_skip_checkpoint,
            experimental_variable_policy=experimental_variable_policy,
            experimental_load_function_aliases=experimental_load_function_aliases,
        )
        self.experimental_io_device = experimental_io_device


def load(
    export_dir: Any, tags: str | Iterable[str] | None = None, options: LoadOptions | None = None
) -> Any:
    """Load a SavedModel, and return an object with its `signatures`, functions and variables.

    `tf.saved_model.read` describes a model without reading its variables.
    """
    if not isinstance(options, LoadOptions | None):
        raise TypeError(f"`options` must be a tf.saved_model.LoadOptions, not {options!r}.")
    model = view.read(export_dir)
    if tags is None and len(model.meta_graphs) > 1:
        sets = list(map(sorted, model.tag_sets))
        raise ValueError(f"The SavedModel has several graphs; pass `tags`, one of {sets}.")
    v1 = not model.meta_graphs[0].proto.HasField("object_graph_def")
    try:
        meta = model.meta_graph(tags)
    except RuntimeError as error:
        raise (RuntimeError if v1 else ValueError)(*error.args) from None
    with tracing.eagerly():
        try:
            root = _v1_root(model, meta) if v1 else _Objects(model, meta).objects[0]
        except (IndexError, KeyError):
            if v1:
                raise
            raise OSError(f"The object graph in {model.file} is damaged.") from None
    vars(root).update(
        signatures=types.MappingProxyType(root.signatures),
        tensorflow_version=meta.tensorflow_version,
        tensorflow_git_version=meta.proto.meta_info_def.tensorflow_git_version,
    )
    return root
