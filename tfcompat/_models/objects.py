"""tf.saved_model.load: a model's signatures, variables and assets, as Python objects."""

from __future__ import annotations

import types
from collections.abc import Iterable
from typing import Any

from tfcompat import _protos
from tfcompat._api.state.variables import Variable
from tfcompat._files import system
from tfcompat._graph.context import building
from tfcompat._graph.graph import Graph, GraphKeys
from tfcompat._graph.registry import Cell
from tfcompat._graph.session import Session
from tfcompat._models import loader, slots, view
from tfcompat._models.loaded_signatures import ConcreteFunction
from tfcompat._values import arrays, dtypes
from tfcompat._values.specs import TensorSpec
from tfcompat._values.tensor import EagerTensor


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
    with building(None):
        variable = Variable(EagerTensor(arrays.zeros((), spec.dtype), spec.dtype), trainable)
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
