"""Between a Graph and a MetaGraphDef, which adds the graph's collections and its custom ops."""

from __future__ import annotations

import contextlib
import copy
import numbers
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

from tfcompat import _protos
from tfcompat._api.state.variables import Variable
from tfcompat._files import gfile, system
from tfcompat._files.atomic import write_whole
from tfcompat._graph import attrs as attr_values
from tfcompat._graph import resources, signatures
from tfcompat._graph.confinement import Home
from tfcompat._graph.graph import Graph, GraphKeys, get_default_graph
from tfcompat._graph.importer import import_graph_def
from tfcompat._graph.operation import Operation, SymbolicTensor
from tfcompat._models.graph_files import encode_message, read_message
from tfcompat._models.nodes import all_nodes
from tfcompat._models.refusals import refuse, refuse_eager
from tfcompat._values import text
from tfcompat.version import VERSION

_VARIABLE_KEYS = (
    GraphKeys.GLOBAL_STEP,
    GraphKeys.GLOBAL_VARIABLES,
    GraphKeys.LOCAL_VARIABLES,
    GraphKeys.MODEL_VARIABLES,
    GraphKeys.TRAINABLE_VARIABLES,
    "metric_variables",
    "moving_average_variables",
)
# These stay serialized, so the names inside them would be wrong under a prefix.
_OPAQUE_KEYS = ("cond_context", "queue_runners", GraphKeys.SAVERS, "while_context")


def _write_item(proto: _protos.CollectionDef, key: str, item: Any) -> None:
    if isinstance(item, Variable) and key in _VARIABLE_KEYS:
        proto.bytes_list.value.append(item.to_proto().SerializeToString())  # type: ignore[union-attr]
    elif isinstance(item, Variable | SymbolicTensor | Operation):
        proto.node_list.value.append(item.name)
    elif hasattr(item, "as_saver_def"):
        proto.bytes_list.value.append(item.as_saver_def().SerializeToString())
    elif isinstance(item, str | bytes):
        proto.bytes_list.value.append(text.as_bytes(item))
    elif isinstance(item, numbers.Integral):
        proto.int64_list.value.append(int(item))
    elif isinstance(item, numbers.Real):
        proto.float_list.value.append(float(item))
    elif hasattr(item, "type_url"):
        proto.any_list.value.add(type_url=item.type_url, value=item.value)
    else:
        raise TypeError(f"a {type(item).__name__} cannot be stored")


def _write_collection(meta_graph: _protos.MetaGraphDef, key: str, items: list[Any]) -> None:
    proto, kinds = _protos.CollectionDef(), set()
    try:
        for item in items:
            _write_item(proto, key, item)
            kinds.add(proto.WhichOneof("kind"))
        if len(kinds) > 1:
            raise TypeError("its items are of several kinds")
    except TypeError as error:
        warnings.warn(f"The collection {key!r} is not exported: {error}.", stacklevel=2)
    else:
        meta_graph.collection_def[key].CopyFrom(proto)


def strip_defaults(node: _protos.NodeDef) -> None:
    signature = signatures.find(node.op)
    for key, spec in signature.attrs.items() if signature else ():
        if key in node.attr and spec.default is not signatures.REQUIRED:
            attr_values.write(default := _protos.AttrValue(), spec.type, spec.default)
            if node.attr[key] == default:
                del node.attr[key]


def to_meta_graph(
    graph: Graph,
    saver_def: _protos.SaverDef | None,
    *,
    graph_def: _protos.GraphDef | None = None,
    collection_list: Iterable[str] | None = None,
    clear_devices: bool = False,
    strip_default_attrs: bool = False,
) -> _protos.MetaGraphDef:
    graph_def = graph_def or graph.as_graph_def(add_shapes=True)
    meta_graph = _protos.MetaGraphDef(graph_def=graph_def, saver_def=saver_def)
    info = meta_graph.meta_info_def
    info.tensorflow_version, info.stripped_default_attrs = VERSION, strip_default_attrs
    info.stripped_op_list.op.extend(op_def for _, op_def in sorted(graph._custom_ops.items()))
    for node in all_nodes(meta_graph.graph_def):
        if clear_devices:
            node.ClearField("device")
        if strip_default_attrs:
            strip_defaults(node)
    for key in graph.collections if collection_list is None else collection_list:
        if (
            isinstance(key, str)
            and key != GraphKeys.SAVEABLE_OBJECTS
            and (items := graph.get_collection(key))
        ):
            _write_collection(meta_graph, key, items)
    return meta_graph


def _kept_apart(graph_def: _protos.GraphDef, graph: Graph, prefix: str) -> _protos.GraphDef:
    """Put a model's shared names in its scope too, where another model in `graph` has them.

    TensorFlow takes two such for one, so that restoring the second model overwrites the first.
    """
    handles = (op for op in graph.get_operations() if resources.makes_handle(op._signature))
    taken = {op._attrs["shared_name"] for op in handles} - {b""}
    graph_def = copy.copy(graph_def) if taken else graph_def
    for node in graph_def.node if taken else ():
        if "shared_name" in node.attr and node.attr["shared_name"].s in taken:
            node.attr["shared_name"].s = prefix.encode() + node.attr["shared_name"].s
    return graph_def


def from_meta_graph(
    meta_graph: _protos.MetaGraphDef,
    graph: Graph,
    scope: str | None = None,
    clear_devices: bool = False,
    input_map: Mapping[str, Any] | None = None,
    home: Home | None = None,
) -> str:
    """Add the nodes and collections to `graph`. Returns the prefix that their names have got."""
    graph_def = meta_graph.graph_def
    if clear_devices:
        graph_def = copy.copy(graph_def)
        for node in graph_def.node:
            node.ClearField("device")
    with graph.as_default():
        with graph.name_scope(scope) if scope else contextlib.nullcontext():
            full = graph.get_name_scope()
        prefix = full and f"{full}/"
        graph_def = _kept_apart(graph_def, graph, prefix) if prefix else graph_def
        ops = meta_graph.meta_info_def.stripped_op_list
        before = len(graph.get_operations())
        import_graph_def(graph_def, input_map, name=prefix, producer_op_list=ops)
        for op in graph.get_operations()[before:]:
            op._home = home
        variables: dict[str, Variable] = {}

        def variable(serialized: bytes) -> Variable:
            proto = _protos.VariableDef.FromString(serialized)
            if proto.HasField("save_slice_info_def"):
                proto.save_slice_info_def.full_name = prefix + proto.save_slice_info_def.full_name
            return variables.setdefault(proto.variable_name, Variable.from_proto(proto, full))

        for key, collection in sorted(meta_graph.collection_def.items()):
            kind = collection.WhichOneof("kind")
            if kind is None or (prefix and key in _OPAQUE_KEYS):
                continue
            items = list(getattr(collection, kind).value)
            if kind == "node_list":
                items = [graph.as_graph_element(prefix + name) for name in items]
            elif kind == "bytes_list" and key in _VARIABLE_KEYS:
                items = list(map(variable, items))
            graph.get_collection_ref(key).extend(items)
    return prefix


def export_meta_graph(
    filename: Any = None,
    meta_info_def: Any = None,
    graph_def: _protos.GraphDef | None = None,
    saver_def: _protos.SaverDef | None = None,
    collection_list: Iterable[str] | None = None,
    as_text: bool = False,
    graph: Graph | None = None,
    export_scope: None = None,
    clear_devices: bool = False,
    clear_extraneous_savers: bool = False,
    strip_default_attrs: bool = False,
    save_debug_info: bool = False,
    **kwargs: Any,
) -> _protos.MetaGraphDef:
    """Return a graph with its collections, and write it to `filename` if there is one."""
    refuse(
        "export_meta_graph",
        export_scope=export_scope,
        clear_extraneous_savers=clear_extraneous_savers,
        save_debug_info=save_debug_info,
        **kwargs,
    )
    if graph is None:
        refuse_eager()
    meta_graph = to_meta_graph(
        graph or get_default_graph(),
        saver_def,
        graph_def=graph_def,
        collection_list=collection_list,
        clear_devices=clear_devices,
        strip_default_attrs=strip_default_attrs,
    )
    if meta_info_def is not None:
        meta_graph.meta_info_def.MergeFrom(meta_info_def)
    if filename:
        path = system.as_path(filename)
        gfile.makedirs(system.parent(path))
        write_whole(path, encode_message(meta_graph, as_text))
    return meta_graph


def read_meta_graph(path: str) -> _protos.MetaGraphDef:
    """Parse a .meta file, in the binary form or else as text."""
    if not gfile.exists(path):
        raise OSError(f"File does not exist. Received: {path}.")
    try:
        return read_message(path, _protos.MetaGraphDef, as_text=False)
    except OSError as binary_error:
        try:
            return read_message(path, _protos.MetaGraphDef, as_text=True)
        except OSError:
            raise binary_error from None
