"""tf.saved_model.save: exports an object with its functions, variables, tables and assets."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from tfcompat import _protos
from tfcompat._api.control.concrete import ConcreteFunction
from tfcompat._api.state import trackable
from tfcompat._api.state.trackable import Asset
from tfcompat._api.state.variables import Variable
from tfcompat._files import atomic, gfile, system
from tfcompat._graph import context, resources
from tfcompat._graph.function import Function, traced_in
from tfcompat._models import constants, export_functions, export_tables, object_graph, staging
from tfcompat._models.assets import AssetSources
from tfcompat._models.bundle import OBJECT_GRAPH_KEY
from tfcompat._models.checkpoints import variables_prefix
from tfcompat._models.export_functions import is_function
from tfcompat._models.export_graph import ServingGraph
from tfcompat._models.export_tables import ExportedMutableTable, ExportedTable
from tfcompat._models.graph_files import encode_message
from tfcompat._models.meta_graphs import strip_defaults
from tfcompat._models.nodes import all_nodes
from tfcompat._models.object_checkpoints import write_values
from tfcompat._models.refusals import refuse
from tfcompat._ops.state.table_kinds import Table
from tfcompat._runtime import get_logger
from tfcompat._values import dtypes
from tfcompat._values.tensor import EagerTensor

_GENERIC = "_generic_user_object"


class SaveOptions:
    """How to export. No device, gradient or custom op is ever stored, whatever it says of them."""

    def __init__(
        self,
        namespace_whitelist: Sequence[str] | None = None,
        save_debug_info: bool = False,
        function_aliases: Mapping[str, Any] | None = None,
        experimental_debug_stripper: bool = False,
        experimental_io_device: str | None = None,
        experimental_variable_policy: None = None,
        experimental_custom_gradients: bool = True,
        experimental_image_format: bool = False,
        experimental_skip_saver: bool = False,
        experimental_sharding_callback: None = None,
        extra_tags: Sequence[str] | None = None,
    ) -> None:
        refuse(
            "SaveOptions",
            save_debug_info=save_debug_info,
            experimental_debug_stripper=experimental_debug_stripper,
            experimental_variable_policy=experimental_variable_policy,
            experimental_image_format=experimental_image_format,
            experimental_skip_saver=experimental_skip_saver,
            experimental_sharding_callback=experimental_sharding_callback,
        )
        self.namespace_whitelist, self.extra_tags = namespace_whitelist, extra_tags
        self.function_aliases = function_aliases or {}
        self.experimental_io_device = experimental_io_device
        self.experimental_custom_gradients = experimental_custom_gradients


class _Signatures(dict[str, ConcreteFunction]):
    """The root's child "signatures"."""


_CONTAINERS = {
    _Signatures: "signature_map",
    list: "trackable_list_wrapper",
    tuple: "trackable_tuple_wrapper",
    dict: "trackable_dict_wrapper",
}


def _identity(tensor: Any) -> Any:
    """What tells the object that a captured tensor stands for: a resource's cell, or a path."""
    if not isinstance(tensor, EagerTensor):
        raise NotImplementedError(
            "tfcompat's saved_model.save exports what was made eagerly. For a graph's variables "
            "and tables, use tf.compat.v1.saved_model.simple_save or Builder."
        )
    return tensor._array.item()


def _check_portable(function: Function) -> None:
    pending = [function]
    for each in pending:  # It grows.
        for op in each.operations():
            pending += (inner for inner in traced_in(op) if inner not in pending)
            named = each.store is not None and resources.makes_handle(op._signature)
            held = op._held is not None  # What stands for a capture is not among these ops.
            if named or held:
                raise NotImplementedError(
                    f"Cannot export {function.title}: its op {op.type} uses Python code, a dataset "
                    "or a TensorFlow 1 model's state, which exist only in this process."
                )


class _Objects:
    """All that goes into a model, numbered. The checkpoint has the same numbers."""

    def __init__(self, root: Any, signatures: _Signatures) -> None:
        self._tables: dict[Any, ExportedTable] = {}
        self.traces: dict[ConcreteFunction, ConcreteFunction | None] = {}  # What is stored of each.
        self._captured: dict[ConcreteFunction, list[Any]] = {}
        self._numbers: dict[Any, int]
        attached: dict[str, Any] = {"signatures": signatures}
        while True:
            self.nodes = object_graph.walk(root, attached, self._children)
            for value, path, _ in self.nodes[:]:  # These two are nobody's children.
                for each in value.saveable if isinstance(value, ExportedMutableTable) else ():
                    self.nodes.append(object_graph.Node(each, path, {}))
            self._numbers = {self._key(n.value): i for i, n in reversed([*enumerate(self.nodes)])}
            if not (unowned := self._unowned()):
                return
            for each in unowned:
                attached[f"_captured_{len(attached)}"] = each

    def _table(self, cell: Any) -> ExportedTable:
        if not isinstance(cell.value, Table):
            raise NotImplementedError("Cannot export a resource that is not a variable or a table.")
        if cell not in self._tables:
            self._tables[cell] = export_tables.exported(cell)
        return self._tables[cell]

    def _children(self, parent: Any) -> dict[str, Any]:
        children = {}
        for name, child in trackable.children_of(parent, "savedmodel").items():
            if (handle := getattr(child, "resource_handle", None)) is not None:
                child = self._table(_identity(handle))
            elif hasattr(child, "element_spec"):
                continue  # A dataset or an iterator.
            children[name] = child
        return children

    def _key(self, value: Any) -> Any:
        if isinstance(value, Variable):
            return _identity(value._handle)
        if isinstance(value, ExportedTable):
            return value.cell
        if isinstance(value, Asset):
            return _identity(value.asset_path)
        return id(value)

    def number(self, value: Any) -> int:
        return self._numbers[self._key(value)]

    def traces_of(self, function: Any) -> list[ConcreteFunction]:
        is_concrete = isinstance(function, ConcreteFunction)
        listed = [function] if is_concrete else function._list_all_concrete_functions()
        for each in listed:
            if each not in self.traces:
                self.traces[each] = export_functions.storable(each)
                if self.traces[each] is None:
                    message = "A trace of %s is not exported: it takes a Python object."
                    get_logger().warning(message, each._function.title)
        return [stored for each in listed if (stored := self.traces[each])]

    def _unowned(self) -> list[Any]:
        """The tables and assets that functions use and no object holds."""
        found: dict[Any, Any] = {}
        for node in (node for node in self.nodes if is_function(node.value)):
            for concrete in self.traces_of(node.value):
                if concrete not in self._captured:
                    self._captured[concrete] = concrete.captured_inputs
                for tensor in self._captured[concrete]:
                    if (key := _identity(tensor)) not in self._numbers:
                        found[key] = self._owner(tensor, node.path)
        return list(found.values())

    def _owner(self, tensor: Any, path: str) -> Any:
        if tensor.dtype is not dtypes.resource:
            return Asset(tensor)
        if isinstance((cell := _identity(tensor)).value, Table):
            return self._table(cell)
        raise AssertionError(
            f"Tried to export the function {path!r}, which references the 'untracked' resource "
            f"{cell.name!r}. Assign the variable to an attribute of the object that is exported."
        )

    def bound(self, concrete: ConcreteFunction) -> list[int]:
        return [self._numbers[_identity(each)] for each in self._captured[concrete]]


class _Export:
    def __init__(self, root: Any, signatures: _Signatures) -> None:
        # Tracing may make variables, so it comes before the objects are listed.
        for node in object_graph.walk(root, None, _children_to_trace):
            if hasattr(node.value, "_list_all_concrete_functions"):
                node.value._list_all_concrete_functions()
        self._objects = objects = _Objects(root, signatures)
        self.values = object_graph.describe(objects.nodes)
        self._graph = ServingGraph(objects.nodes, objects.bound)
        self.meta_graph = self._graph.finish(signatures, self.values[OBJECT_GRAPH_KEY])
        self.assets = AssetSources()
        self._stored = {each.signature.name for each in self.meta_graph.graph_def.library.function}
        for number, node in enumerate(objects.nodes):
            proto = self.meta_graph.object_graph_def.nodes.add()
            self._describe(proto, number, node)
            for name, child in node.children.items():
                proto.children.add(node_id=child, local_name=name)
        for each in all_nodes(self.meta_graph.graph_def):
            strip_defaults(each)
        self.meta_graph.meta_info_def.stripped_default_attrs = True

    def _describe(self, proto: _protos.SavedObject, number: int, node: object_graph.Node) -> None:
        value = node.value
        if isinstance(value, Variable):
            proto.variable.name, proto.variable.trainable = value.name[:-2], value.trainable
            proto.variable.dtype = value.dtype.as_datatype_enum
            proto.variable.shape.CopyFrom(value.shape.as_proto())
        elif isinstance(value, Asset):
            proto.asset.asset_file_def_index = len(self.meta_graph.asset_file_def)
            name = self.assets.add(system.as_path(value.asset_path))
            listed = self.meta_graph.asset_file_def.add(filename=name)
            listed.tensor_info.name = self._graph.asset_inputs[number].name
        elif isinstance(value, ExportedTable):
            proto.resource.SetInParent()
            creator = "_create_resource"
            proto.dependencies.add(node_id=node.children[creator], local_name=creator)
            if isinstance(value, ExportedMutableTable):
                saveable = proto.saveable_objects["table"]
                numbers = map(self._objects.number, value.saveable)
                saveable.save_function, saveable.restore_function = numbers
        elif is_function(value):
            self._describe_function(proto, node)
        else:
            kinds = (name for cls, name in _CONTAINERS.items() if isinstance(value, cls))
            is_plain = hasattr(value, "_fields")  # A named tuple's fields become attributes.
            proto.user_object.identifier = _GENERIC if is_plain else next(kinds, _GENERIC)
            proto.user_object.version.producer = proto.user_object.version.min_consumer = 1

    def _describe_function(self, proto: _protos.SavedObject, node: object_graph.Node) -> None:
        traces = self._objects.traces_of(node.value)
        names = list(map(self._add_function, traces))
        if not isinstance(node.value, ConcreteFunction):
            proto.function.concrete_functions.extend(names)
            export_functions.write_spec(proto.function.function_spec, node.value)
            return
        if not traces:
            raise ValueError(f"Cannot export {node.path}: a Python object is among its arguments.")
        args, kwargs = traces[0].structured_input_signature
        bare, words = proto.bare_concrete_function, export_functions.keywords(traces[0])
        bare.concrete_function_name = names[0]
        bare.argument_keywords.extend(words)
        bare.allowed_positional_arguments = 0 if kwargs and len(words) > 1 else len(words)
        if args or words != sorted(kwargs):  # A signature is known by its keywords alone.
            export_functions.write_spec(bare.function_spec, node.value)

    def _add_function(self, concrete: ConcreteFunction) -> str:
        """Functions with one body share a name, so one that is bound otherwise needs a copy."""
        _check_portable(concrete._function)
        library, saved = self.meta_graph.graph_def.library, self.meta_graph.object_graph_def
        for name, definition in concrete._function.definitions().items():
            if name not in self._stored:
                self._stored.add(name)
                library.function.append(definition)
        described = _protos.SavedConcreteFunction(bound_inputs=self._objects.bound(concrete))
        export_functions.write_structures(described, concrete)
        name = concrete._function.name
        if name in saved.concrete_functions and saved.concrete_functions[name] != described:
            name += f"_{len(saved.concrete_functions)}"
            library.function.append(concrete.function_def)
            library.function[-1].signature.name = name
        saved.concrete_functions[name].CopyFrom(described)
        return name


def _children_to_trace(parent: Any) -> dict[str, Any]:
    return trackable.children_of(parent, "savedmodel")


def _signatures(root: Any, given: Any) -> _Signatures:
    own = getattr(root, "signatures", None)
    is_loaded = isinstance(own, Mapping) and all(map(is_function, own.values()))
    if not is_loaded and trackable.is_trackable(own):
        raise ValueError("The attribute `signatures` is reserved for loaded models; rename it.")
    if given is None:
        given = own if is_loaded else export_functions.default_signature(_children_to_trace(root))
    if not isinstance(given, Mapping):
        given = {} if given is None else {constants.DEFAULT_SERVING_SIGNATURE_DEF_KEY: given}
    return _Signatures({k: export_functions.serving_signature(k, v) for k, v in given.items()})


def save(obj: Any, export_dir: Any, signatures: Any = None, options: Any = None) -> None:
    """Export a tf.Module, or another object that a checkpoint can hold, as a SavedModel.

    `signatures` is a function with an input signature, or a dict of them. By default it is the
    object's only such function. A model that is in `export_dir` is replaced.
    """
    if context.state.graph is not None and context.state.graph.building_function:
        raise AssertionError("tf.saved_model.save is not supported inside a traced function.")
    if not trackable.is_trackable(obj) or isinstance(obj, list | tuple | dict):
        raise ValueError(f"Expected a trackable object such as a tf.Module, not {obj!r}.")
    options = options or SaveOptions()
    with context.building(None):
        export = _Export(obj, _signatures(obj, signatures))
    info = export.meta_graph.meta_info_def
    info.tags.extend(dict.fromkeys([constants.SERVING, *(options.extra_tags or ())]))
    for alias, function in options.function_aliases.items():
        for concrete in export._objects.traces_of(function):
            info.function_aliases[concrete._function.name] = alias
    model = _protos.SavedModel(saved_model_schema_version=constants.SAVED_MODEL_SCHEMA_VERSION)
    model.meta_graphs.append(export.meta_graph)
    data = encode_message(model, as_text=False)
    with staging.replacing(system.as_path(export_dir)) as folder:
        gfile.makedirs(gfile.join(folder, constants.ASSETS_DIRECTORY))
        export.assets.copy_into(folder)
        write_values(variables_prefix(folder), export.values)
        atomic.write_whole(gfile.join(folder, constants.SAVED_MODEL_FILENAME_PB), data)
