"""tf.saved_model.load: a model's signatures, variables and assets, as Python objects."""

from __future__ import annotations

import functools
import types
from collections.abc import Iterable
from typing import Any

import numpy as np

from tfcompat import _protos, errors
from tfcompat._files import system
from tfcompat._graph.constants import constant, convert_to_tensor
from tfcompat._graph.context import executing_eagerly, state
from tfcompat._graph.graph import Graph, GraphKeys
from tfcompat._graph.registry import Cell
from tfcompat._graph.session import Session
from tfcompat._models import loader, slots, view
from tfcompat._models.tensor_info import get_tensor_from_tensor_info
from tfcompat._ops.variables import Variable
from tfcompat._values import arrays, dtypes
from tfcompat._values.shape import TensorShape
from tfcompat._values.specs import TensorSpec, components_of
from tfcompat._values.tensor import EagerTensor, Tensor
from tfcompat._values.tensor_proto import make_ndarray


def _keywords(key: str, tensor: view.SignatureTensor) -> list[str]:
    """As in TensorFlow, a sparse or ragged input is passed as its dense components."""
    if tensor.kind == "sparse":
        return [f"{key}_{part}" for part in ("indices", "values", "dense_shape")]
    return [f"{key}_component_{index}" for index in range(len(tensor.components))] or [key]


class ConcreteFunction:
    """A signature of a loaded model. It can be called if tfcompat has all its ops."""

    def __init__(self, key: str, signature: view.Signature, session: Session, v1: bool) -> None:
        self._key, self._signature, self._session, self._v1 = key, signature, session, v1
        self._dense_inputs = {
            keyword: part
            for name, each in signature.inputs.items()
            for keyword, part in zip(_keywords(name, each), each.components or [each], strict=True)
        }

    @property
    def graph(self) -> Graph:
        return self._session.graph

    def _tensors(self, side: dict[str, view.SignatureTensor]) -> dict[str, Any]:
        with self.graph.as_default():
            found = {k: get_tensor_from_tensor_info(each.proto) for k, each in side.items()}
        for key, tensor in found.items():
            if isinstance(tensor, Tensor) and tensor.shape.is_compatible_with(side[key].shape):
                tensor.set_shape(side[key].shape)
        return found

    @functools.cached_property
    def _feeds(self) -> dict[str, Any]:
        return self._tensors(self._dense_inputs)

    @functools.cached_property
    def _fetches(self) -> dict[str, Any]:
        return self._tensors(self._signature.outputs)

    @property
    def inputs(self) -> list[Tensor]:
        return list(self._feeds.values())

    @property
    def outputs(self) -> list[Tensor]:
        return [part for each in self._fetches.values() for part in components_of(each)]

    @property
    def structured_input_signature(self) -> tuple[tuple[()], dict[str, Any]]:
        feeds = self._feeds.items()
        return (), {key: TensorSpec(t.shape, t.dtype.base_dtype, key) for key, t in feeds}

    @property
    def structured_outputs(self) -> dict[str, Any]:
        """Specs; for a TensorFlow 1 model, as in TensorFlow, the graph's tensors."""
        if self._v1:
            return dict(self._fetches)
        return {key: each.spec for key, each in self._signature.outputs.items()}

    @property
    def output_dtypes(self) -> dict[str, Any]:
        return {key: each.dtype for key, each in self._signature.outputs.items()}

    @property
    def output_shapes(self) -> dict[str, TensorShape]:
        return {key: each.shape for key, each in self._signature.outputs.items()}

    def _arguments(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
        keys, defaults = list(self._feeds), self._signature.proto.defaults
        if len(args) > (len(keys) == 1) or (args and kwargs):
            raise TypeError(f"{self._key} takes its inputs as keywords: {', '.join(keys)}.")
        given = {key: make_ndarray(value) for key, value in defaults.items()}
        given.update(zip(keys, args, strict=False), **kwargs)
        if set(given) != set(keys):
            raise TypeError(f"{self._key} takes the inputs {keys}, but got {sorted(given)}.")
        return given

    def __call__(self, /, *args: Any, **kwargs: Any) -> dict[str, Any]:
        if not executing_eagerly():
            raise errors.OperatorNotAllowedInGraphError(
                "A loaded signature can only be called eagerly. To add a model to a graph, use "
                "tf.compat.v1.saved_model.load."
            )
        feeds = {}
        for key, value in self._arguments(args, kwargs).items():
            tensor = self._feeds[key]
            try:
                feeds[tensor] = np.asarray(convert_to_tensor(value, tensor.dtype.base_dtype))
                tensor.shape.assert_is_compatible_with(feeds[tensor].shape)
            except (TypeError, ValueError) as error:
                spec = self.structured_input_signature[1][key]
                raise TypeError(f"The input {key!r} of {self._key} is a {spec}: {error}") from None
        fetches = {key: components_of(each) for key, each in self._fetches.items()}
        results = {}
        for key, values in self._session.run(fetches, feeds).items():
            parts = [constant(v, t.dtype) for v, t in zip(values, fetches[key], strict=True)]
            spec = self._signature.outputs[key].spec
            results[key] = spec._from_components(parts) if spec else parts[0]
        return results

    def __repr__(self) -> str:
        inputs = ", ".join(f"{k}: {v}" for k, v in self.structured_input_signature[1].items())
        outputs = {key: each.spec for key, each in self._signature.outputs.items()}
        return f"<ConcreteFunction (*, {inputs}) -> {outputs}>"


class Asset:
    """A file of a loaded model."""

    def __init__(self, path: Any) -> None:
        self.asset_path = EagerTensor(
            arrays.box(system.as_raw(system.as_path(path))), dtypes.string
        )


class LoadedObject:
    """An object of a loaded model, with what it holds as attributes."""

    def __getattr__(self, name: str) -> Any:
        held = ", ".join(key for key in vars(self) if not key.startswith("_")) or "nothing"
        raise AttributeError(f"The loaded object has no attribute {name!r}. It holds {held}.")

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError(
            "tfcompat calls a loaded model only through its `signatures`. To run its maths, "
            "convert it and use tf.lite.Interpreter, or call TensorFlow Serving."
        )


def _variable(cell: Cell, spec: TensorSpec, trainable: bool) -> Variable:
    """An eager variable that shares its value with the model's session."""
    outer, state.graph = vars(state).get("graph"), None
    try:
        variable = Variable(EagerTensor(arrays.zeros((), spec.dtype), spec.dtype), trainable)
    finally:
        state.graph = outer
        if outer is None:
            del state.graph
    variable._name, variable._shape = f"{spec.name}:0", spec.shape
    variable._handle = EagerTensor(arrays.box(cell), dtypes.resource)
    return variable


def _v1_root(session: Session, restored: list[slots.Slot]) -> LoadedObject:
    graph, root = session.graph, LoadedObject()
    trainable = {each.name for each in graph.get_collection(GraphKeys.TRAINABLE_VARIABLES)}
    order = {
        each.name: i for i, each in enumerate(graph.get_collection(GraphKeys.GLOBAL_VARIABLES))
    }
    variables = [
        _variable(
            slots.cell_of(session, slot.handle),
            TensorSpec(slot.shape, slot.dtype, slot.handle.op.name),
            slot.handle.name in trainable,
        )
        for slot in sorted(restored, key=lambda slot: order.get(slot.handle.name, len(order)))
    ]
    vars(root).update(graph=graph, variables=variables)
    return root


def _v2_root(model: view.SavedModel, graph: view.MetaGraph, cells: dict[str, Cell]) -> Any:
    """Rebuild the tree of objects. The checkpoint numbers them as the model does."""
    nodes = graph.proto.object_graph_def.nodes
    saved = model.variables._object_graph().nodes

    def create(index: int, node: _protos.SavedObject) -> Any:
        if node.HasField("variable"):
            info = node.variable
            attributes = saved[index].attributes if index < len(saved) else ()
            key = next((a.checkpoint_key for a in attributes if a.name == "VARIABLE_VALUE"), "")
            cell = cells.get(key) or Cell(info.name, model.variables.get(key))
            spec = TensorSpec(info.shape, info.dtype, info.name or "Variable")
            return _variable(cell, spec, info.trainable)
        if node.HasField("asset"):
            return Asset(graph.assets[node.asset.asset_file_def_index].path)
        kind = node.user_object.identifier
        if kind in ("trackable_list_wrapper", "trackable_tuple_wrapper") and index:
            numbered = all(child.local_name.isdecimal() for child in node.children)
            return [] if numbered else LoadedObject()
        return {} if kind == "trackable_dict_wrapper" and index else LoadedObject()

    try:
        objects = [create(index, node) for index, node in enumerate(nodes)]
        for node, parent in zip(nodes, objects, strict=True):
            children = {child.local_name: objects[child.node_id] for child in node.children}
            if isinstance(parent, list):
                parent += (children[key] for key in sorted(children, key=int))
            elif isinstance(parent, dict | LoadedObject):
                (parent if isinstance(parent, dict) else vars(parent)).update(children)
        return objects[0]
    except IndexError:
        raise OSError(f"The object graph in {model.file} is damaged.") from None


def load(export_dir: Any, tags: str | Iterable[str] | None = None, options: None = None) -> Any:
    """Load a SavedModel, and return an object with its `signatures`, variables and assets.

    `tf.saved_model.read` describes a model without reading its variables.
    """
    if options is not None:
        raise NotImplementedError("tfcompat's saved_model.load takes no options.")
    model = view.read(export_dir)
    if tags is None and len(model.meta_graphs) > 1:
        sets = list(map(sorted, model.tag_sets))
        raise ValueError(f"The SavedModel has several graphs; pass `tags`, one of {sets}.")
    v1 = not model.meta_graphs[0].proto.HasField("object_graph_def")
    try:
        graph = model.meta_graph(tags)
    except RuntimeError as error:
        raise (RuntimeError if v1 else ValueError)(*error.args) from None
    if not v1:
        len(model.variables)  # If they are missing, TensorFlow 2 raises another class than 1.
    session = Session(graph=Graph())
    saver = loader.load_into(session, model, graph)
    restored = saver._slots if saver else []
    if v1:
        root = _v1_root(session, restored)
    else:
        cells = {s.key: slots.cell_of(session, s.handle) for s in restored if not s.where}
        root = _v2_root(model, graph, cells)
    functions = {k: ConcreteFunction(k, each, session, v1) for k, each in graph.signatures.items()}
    vars(root).update(
        signatures=types.MappingProxyType(functions),
        tensorflow_version=graph.tensorflow_version,
        tensorflow_git_version=graph.proto.meta_info_def.tensorflow_git_version,
    )
    return root
