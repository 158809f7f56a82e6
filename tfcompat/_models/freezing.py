"""graph_util: cuts a GraphDef down to what some nodes need, and turns variables into constants."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from tfcompat import _protos
from tfcompat._graph.session import Session
from tfcompat._models import slots
from tfcompat._models.nodes import VARIABLE_OPS, node_name
from tfcompat._values import dtypes
from tfcompat._values.tensor_proto import Stored, make_tensor_proto

_PASSING = ("Identity", "Enter", "Switch", "RefEnter", "RefIdentity", "RefSwitch")


def extract_sub_graph(graph_def: _protos.GraphDef, dest_nodes: Iterable[str]) -> _protos.GraphDef:
    """Return the part of a graph that the nodes named in `dest_nodes` depend on."""
    if type(graph_def).__name__ != "GraphDef":
        raise TypeError(f"`graph_def` must be a GraphDef, not {type(graph_def).__name__}.")
    if isinstance(dest_nodes, str):
        raise TypeError(f"`dest_nodes` must be a list of names, such as [{dest_nodes!r}].")
    nodes = {node.name: node for node in graph_def.node}
    pending, kept = list(dest_nodes), set()
    for name in pending:
        if name not in nodes:
            hint = "; name the node, without its colon and index" if ":" in name else ""
            raise AssertionError(f"{name} is not in graph{hint}")
        if name not in kept:
            kept.add(name)
            node = nodes[name]
            pending += map(node_name, node.input)
            groups = node.attr["_class"].list.s if "_class" in node.attr else ()
            pending += filter(nodes.get, (each.decode().removeprefix("loc:@") for each in groups))
    return _protos.GraphDef(
        node=[node for node in graph_def.node if node.name in kept],
        library=graph_def.library,
        versions=graph_def.versions,
    )


def _retype(node: _protos.NodeDef, op: str, **attrs: _protos.AttrValue) -> None:
    node.op = op
    for key in set(node.attr) - {"_class"}:
        del node.attr[key]
    for key, value in attrs.items():
        node.attr[key].CopyFrom(value)


def _read_constant(graph_def: _protos.GraphDef, node: _protos.NodeDef, dtype: int) -> bool:
    """Make a reader of a variable read its constant. Returns whether it hands the variable on."""
    as_type = _protos.AttrValue(type=dtype)
    if node.op in _PASSING:
        node.op = node.op.removeprefix("Ref")
        node.attr["T"].CopyFrom(as_type)
        node.attr.pop("_output_shapes", None)
        return True
    if node.op == "ReadVariableOp":
        _retype(node, "Identity", T=as_type)
    elif node.op == "ResourceGather" and not node.attr["batch_dims"].i:
        int32 = _protos.AttrValue(type=dtypes.int32._enum)
        axis = graph_def.node.add(name=f"{node.name}/axis", input=[f"^{node_name(node.input[1])}"])
        _retype(axis, "Const", dtype=int32, value=_protos.AttrValue(tensor=make_tensor_proto(0)))
        indices = _protos.AttrValue(type=node.attr["Tindices"].type)
        _retype(node, "GatherV2", Tparams=as_type, Tindices=indices, Taxis=int32)
        node.input.insert(2, axis.name)
    else:
        raise ValueError(f"Cannot freeze the variable that {node.name!r}, a {node.op}, takes.")
    return False


def convert_variables_to_constants(
    sess: Session,
    input_graph_def: _protos.GraphDef,
    output_node_names: Iterable[str],
    variable_names_whitelist: Collection[str] | None = None,
    variable_names_blacklist: Collection[str] | None = None,
) -> _protos.GraphDef:
    """Return what the outputs need of a graph, with the session's values for its variables."""
    graph_def = extract_sub_graph(input_graph_def, output_node_names)
    readers: dict[str, list[_protos.NodeDef]] = {}
    for node in graph_def.node:
        for name in {node_name(each) for each in node.input if not each.startswith("^")}:
            readers.setdefault(name, []).append(node)
    for node in list(graph_def.node):
        wanted = variable_names_whitelist is None or node.name in variable_names_whitelist
        if node.op not in VARIABLE_OPS or not wanted:
            continue
        if node.name in (variable_names_blacklist or ()):
            continue
        slot = slots.slot_of(sess.graph.get_tensor_by_name(f"{node.name}:0"))
        array, enum = slots.cell_of(sess, slot.handle).read(), slot.dtype._enum
        is_resource, carriers = node.op == "VarHandleOp", [node.name]
        value = _protos.AttrValue(tensor=Stored(array, slot.dtype, array.shape).to_proto())
        _retype(node, "Const", dtype=_protos.AttrValue(type=enum), value=value)
        for reader in (each for name in carriers for each in readers.get(name, ())):
            needs_variable = is_resource or reader.op.startswith(("Ref", "Assign", "Scatter"))
            if needs_variable and _read_constant(graph_def, reader, enum):
                carriers.append(reader.name)
    return graph_def
