"""import_graph_def: adds the nodes of a GraphDef to the default graph, runnable or not."""

from __future__ import annotations

import copy
import heapq
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from tfcompat import _protos, limits
from tfcompat._graph import attrs as attr_values
from tfcompat._graph import foreign_ops, inference, signatures
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.graph import Graph, get_default_graph
from tfcompat._graph.operation import Operation, SymbolicTensor
from tfcompat._graph.signatures import REQUIRED, Signature
from tfcompat._values import text
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import TensorShape

CONTROL = -1
_LAST_SHAPELESS_PRODUCER = 21  # Until then, an empty `shape` attr meant any shape.
_TENSOR_BYTES = 160  # what a SymbolicTensor takes, at the least


class NodeAttrs(Mapping[str, Any]):
    """The attrs of an imported node, with their defaults, read when asked for."""

    def __init__(self, node: _protos.NodeDef, signature: Signature) -> None:
        self._node, self._specs = node, signature.attrs
        self._read: dict[str, Any] = {}
        for key, spec in self._specs.items():
            if key not in node.attr:
                if spec.default is REQUIRED:
                    raise ValueError(f"The node {node.name!r} ({node.op}) lacks the attr {key!r}.")
            elif not attr_values.holds(node.attr[key], spec.type):
                raise ValueError(
                    f"The attr {key!r} of the node {node.name!r} is not a {spec.type}."
                )
            elif spec.type == "type" and spec.default is REQUIRED and not node.attr[key].type:
                raise ValueError(f"The attr {key!r} of the node {node.name!r} is not a dtype.")
            elif spec.type == "type" and self[key] and not spec.allows(self[key]):
                raise ValueError(
                    f"The attr {key!r} of the node {node.name!r} is {self[key].name}, but must be "
                    f"one of {spec.allowed_names()}."
                )

    def __getitem__(self, key: str) -> Any:
        if key not in self._read:
            given = key in self._node.attr
            self._read[key] = (
                attr_values.read(self._node.attr[key]) if given else self._specs[key].default
            )
        return self._read[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._specs)

    def __len__(self) -> int:
        return len(self._specs)


def _split(reference: str) -> tuple[str, int]:
    """The node and the output that an input names."""
    if reference.startswith("^"):
        return reference[1:], CONTROL
    name, colon, index = reference.rpartition(":")
    return (name, int(index)) if colon and index.isdecimal() else (reference, 0)


def _source(reference: str) -> str:
    """The node that an input names, in a graph or in a function."""
    return reference.removeprefix("^").partition(":")[0]


def _in_order(nodes: Sequence[_protos.NodeDef]) -> list[_protos.NodeDef]:
    """The nodes as they stand, but each after its inputs, a loop's back edge aside."""
    position: dict[str, int] = {}
    for index, node in enumerate(nodes):
        if position.setdefault(node.name, index) != index:
            raise ValueError(f"The node name {node.name!r} is not unique.")
    waiting = [0] * len(nodes)
    users: list[list[int]] = [[] for _ in nodes]
    for index, node in enumerate(nodes):
        for reference in node.input:
            source = position.get(_source(reference))
            if source is None:
                raise ValueError(f"Node {node.name!r}: Unknown input node {reference!r}")
            if not (node.op.endswith("Merge") and nodes[source].op.endswith("NextIteration")):
                waiting[index] += 1
                users[source].append(index)
    ready = [index for index, count in enumerate(waiting) if not count]
    order = []
    while ready:
        index = heapq.heappop(ready)
        order.append(nodes[index])
        for user in users[index]:
            waiting[user] -= 1
            if not waiting[user]:
                heapq.heappush(ready, user)
    if len(order) < len(nodes):
        stuck = next(node.name for node, count in zip(nodes, waiting, strict=True) if count)
        raise ValueError(f"The graph has a cycle, which the node {stuck!r} depends on.")
    return order


class _Import:
    """One GraphDef on its way into a graph. Nothing is added until all of it has been checked."""

    def __init__(self, graph: Graph, graph_def: _protos.GraphDef, op_defs: Sequence[Any]) -> None:
        self.graph, self.graph_def = graph, graph_def
        self.ops: dict[str, Operation] = {}
        self.mapped: dict[tuple[str, int], Any] = {}
        described = [*op_defs, *(function.signature for function in graph_def.library.function)]
        self.op_defs = {op_def.name: op_def for op_def in described}
        self.signatures = dict(graph._imported_signatures)
        self.custom_ops = {each.name: each for each in op_defs if not signatures.find(each.name)}
        self.undescribed: dict[str, Signature] = {}  # by node
        self.extra_outputs = 0
        self.is_body = False
        """A function's nodes are as they were saved, so the shapes recorded for them will do."""

    def describe(self, nodes: Sequence[_protos.NodeDef]) -> None:
        """Work out the outputs of nodes whose op has no description, from those that read them."""
        unknown = {
            node.name: node
            for node in nodes
            if not (
                signatures.find(node.op) or node.op in self.signatures or node.op in self.op_defs
            )
        }
        read_as: dict[str, dict[int, DType]] = {name: {} for name in unknown}
        for node in nodes if unknown else ():
            if node.name not in unknown:
                signature = self.signature(node)
                attrs = NodeAttrs(node, signature)
                wanted = [dtype for each in signature.inputs for dtype in each.dtypes(attrs)]
                for (name, index), dtype in zip(map(_split, node.input), wanted, strict=False):
                    read_as.get(name, {})[index] = dtype
        for name, node in unknown.items():
            self.undescribed[name] = foreign_ops.signature_of(node, read_as[name])

    def signature(self, node: _protos.NodeDef) -> Signature:
        found = signatures.find(node.op) or self.signatures.get(node.op)
        if found is not None:
            return found
        if node.name in self.undescribed:
            return self.undescribed[node.name]
        found = self.signatures[node.op] = signatures.from_op_def(self.op_defs[node.op])
        return found

    def flattened(self, name: str, argument_name: str, index: int) -> tuple[str, int]:
        op = self.ops.get(name)
        for argument in op._signature.outputs if op else ():
            if argument.name == argument_name:
                return name, index
            index += len(argument.dtypes(op._attrs)) if op else 0
        raise ValueError(f"{name!r} has no output named {argument_name!r}.")

    def element(self, reference: str, remap: bool = True) -> Any:
        name, index = _split(reference)
        if ":" in name:  # A function calls a tensor "node:argument:index".
            name, index = self.flattened(_source(name), name.partition(":")[2], index)
        if remap and (name, index) in self.mapped:
            return self.mapped[name, index]
        if name not in self.ops or index >= len(self.ops[name].outputs):
            raise ValueError(f"{reference!r} is not found in graph_def.")
        return self.ops[name] if index == CONTROL else self.ops[name].outputs[index]

    def connect(self, op: Operation, node: _protos.NodeDef) -> None:
        elements = [self.element(reference) for reference in node.input]
        op._inputs = [each for each in elements if isinstance(each, SymbolicTensor)]
        op.control_inputs = [each for each in elements if isinstance(each, Operation)]
        if node.name in self.undescribed:
            op._signature = foreign_ops.with_inputs(op._signature, [t.dtype for t in op._inputs])
        wanted = [dtype for a in op._signature.inputs for dtype in a.dtypes(op._attrs)]
        if len(wanted) != len(op._inputs):
            raise ValueError(f"Node {op.name!r} needs {len(wanted)} inputs, not {len(op._inputs)}.")
        for index, (dtype, tensor) in enumerate(zip(wanted, op._inputs, strict=True)):
            if not dtype.is_compatible_with(tensor.dtype):
                raise ValueError(
                    f"Input {index} of node {op.name} was passed {tensor.dtype.name} from "
                    f"{tensor.name}, incompatible with expected {dtype.name}."
                )

    def add(self, node: _protos.NodeDef, name: str) -> bool:
        """Make the op for a node. Returns False if an input comes later, round a loop."""
        signature = self.signature(node)
        old = self.graph_def.versions.producer <= _LAST_SHAPELESS_PRODUCER
        if old and node.op in ("Placeholder", "Variable") and not node.attr["shape"].shape.dim:
            node.attr["shape"].shape.unknown_rank = True
        op = Operation(self.graph, name, signature, (), NodeAttrs(node, signature), node)
        self.extra_outputs += max(len(op.outputs) - 1, 0)
        if self.extra_outputs * _TENSOR_BYTES > limits.get().fill_bytes:
            raise ValueError(
                f"The nodes up to {node.name!r} declare {self.extra_outputs} outputs besides their "
                f"first ones, which would take more than {limits._describe('fill_bytes')}"
            )
        op.device = node.device or self.graph._scopes.device
        self.ops[node.name] = op
        complete = all(_source(reference) in self.ops for reference in node.input)
        if complete:
            self.connect(op, node)
        has_shapes = "_output_shapes" in node.attr
        recorded = attr_values.read(node.attr["_output_shapes"]) if has_shapes else ()
        if complete and not (has_shapes and self.is_body):
            inference.infer(op)
        for tensor, shape in zip(op.outputs, recorded, strict=False):
            if not tensor.shape:
                tensor._shape = TensorShape(shape)
            elif tensor.shape.is_compatible_with(shape):  # `input_map` may have changed it.
                tensor.set_shape(shape)
        return complete

    def rename_references(self, node: _protos.NodeDef) -> None:
        """Colocation attrs and loop frames hold names too."""
        if "_class" in node.attr:
            groups = node.attr["_class"].list.s
            targets = [self.ops.get(group.decode().removeprefix("loc:@")) for group in groups]
            groups[:] = [f"loc:@{op.name}".encode() for op in targets if op is not None]
            if not groups:
                del node.attr["_class"]
        prefix = self.ops[node.name].name.removesuffix(node.name)
        if node.op in ("Enter", "RefEnter") and prefix != self.ops[node.name].name:
            node.attr["frame_name"].s = prefix.encode() + node.attr["frame_name"].s

    def commit(self) -> None:
        graph = self.graph
        graph._add_library(self.graph_def.library)
        for op in self.ops.values():
            graph._add(op)
        graph._imported_signatures = self.signatures
        graph._custom_ops.update({name: copy.copy(d) for name, d in self.custom_ops.items()})
        graph._producer = min(graph._producer, self.graph_def.versions.producer)
        graph._min_consumer = max(graph._min_consumer, self.graph_def.versions.min_consumer)


def import_body(graph: Graph, graph_def: _protos.GraphDef) -> Callable[[str], Any]:
    """Fill a new graph with a function's nodes. Returns what finds the element for an input."""
    called = (graph._functions.get(node.op) for node in graph_def.node)
    described = [*graph._custom_ops.values(), *(each.signature for each in called if each)]
    job, nodes = _Import(graph, graph_def, described), _in_order(graph_def.node)
    job.is_body = True
    job.describe(nodes)
    for node in [node for node in nodes if not job.add(node, node.name)]:
        job.connect(job.ops[node.name], node)
    for op in job.ops.values():
        graph._add(op)
    return job.element


def _own_copy(graph_def: Any) -> _protos.GraphDef:
    if type(graph_def).__name__ != "GraphDef":
        raise TypeError(f"`graph_def` must be a GraphDef, not {type(graph_def).__name__}.")
    return _protos.GraphDef.FromString(graph_def.SerializeToString())


def import_graph_def(
    graph_def: Any,
    input_map: Mapping[str, Any] | None = None,
    return_elements: Sequence[str] | None = None,
    name: str | None = None,
    op_dict: None = None,
    producer_op_list: Any = None,
) -> list[Any] | None:
    """Add the nodes of `graph_def` to the default graph, under the prefix `name` or "import".

    `input_map` replaces tensors, by name, with the graph's own. Returns the tensors and operations
    named in `return_elements`. `producer_op_list` describes ops that TensorFlow does not have.
    """
    if op_dict is not None:
        raise NotImplementedError("op_dict is obsolete; describe custom ops in producer_op_list.")
    if not isinstance(input_map or {}, Mapping):
        raise TypeError("`input_map` must be a dictionary from tensor names to tensors.")
    if isinstance(return_elements, str):
        raise TypeError("`return_elements` must be a list of strings.")
    graph = get_default_graph()
    graph._check_open()
    job = _Import(graph, _own_copy(graph_def), producer_op_list.op if producer_op_list else ())
    nodes = _in_order(job.graph_def.node)
    job.describe(nodes)
    with graph.as_default(), graph.name_scope("import" if name is None else name) as prefix:
        for key, value in (input_map or {}).items():
            if not isinstance(value, Operation):
                value = graph.as_graph_element(convert_to_tensor(value, name="_inputs"))
            job.mapped[_split(text.as_text(key))] = value
    loop_heads = []
    for node in nodes:
        full_name = prefix + node.name
        if full_name in graph._operations:
            with graph.name_scope(None):
                full_name = graph.unique_name(full_name)
        if not job.add(node, full_name):
            loop_heads.append(node)
    for node in loop_heads:
        job.connect(job.ops[node.name], node)
    for node in nodes:
        job.rename_references(node)
    for key in input_map or ():
        try:
            job.element(text.as_text(key), remap=False)
        except ValueError:
            raise ValueError(f"Attempted to map an input not found in graph_def: {key!r}") from None
    names = [text.as_text(each) for each in return_elements or ()]
    found = [job.element(n) if ":" in n else job.element("^" + n, remap=False) for n in names]
    job.commit()
    return None if return_elements is None else found
