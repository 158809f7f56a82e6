"""The graph by which a server, or a session, runs an exported object's signatures."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Any

from tfcompat import _protos
from tfcompat._api.control.concrete import ConcreteFunction
from tfcompat._api.state.trackable import Asset
from tfcompat._api.state.variables import Variable
from tfcompat._graph import tracing
from tfcompat._graph.apply import apply, build
from tfcompat._graph.constants import constant
from tfcompat._graph.graph import Graph
from tfcompat._graph.operation import Operation
from tfcompat._models import constants, view
from tfcompat._models.bundle import OBJECT_GRAPH_KEY
from tfcompat._models.export_tables import ExportedMutableTable, ExportedTable
from tfcompat._models.meta_graphs import to_meta_graph
from tfcompat._models.object_graph import ATTRIBUTES, VALUE, Node
from tfcompat._models.saver_nodes import add_saver_nodes
from tfcompat._models.signature_defs import build_signature_def
from tfcompat._models.slots import TableSlot, slot_of
from tfcompat._models.tensor_info import build_tensor_info
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor


def _legal(name: str) -> str:
    """A name that a node can have."""
    return re.sub(r"[^\w./-]", "_", name, flags=re.ASCII).lstrip("_/-") or "node"


class ServingGraph:
    """`bound` gives the numbers of the objects that a function captures."""

    def __init__(self, nodes: list[Node], bound: Callable[[ConcreteFunction], list[int]]) -> None:
        self._nodes, self._bound, self._graph = nodes, bound, Graph()
        self.tensors: dict[int, Any] = {}
        """What stands for each object that a function may capture."""
        self.asset_inputs: dict[int, Any] = {}
        self._setup: list[Operation] = []
        with self._graph.as_default():
            for number, node in enumerate(nodes):
                self._add(number, node.value)

    def _handle(self, name: str, dtype: dtypes.DType, shape: Any) -> Tensor:
        shared = self._graph.unique_name(name, mark_as_used=False)
        return apply("VarHandleOp", shared_name=shared, dtype=dtype, shape=shape, name=name)

    def _add(self, number: int, value: Any) -> None:
        if isinstance(value, Variable):
            name = _legal(value.name[:-2])
            self.tensors[number] = self._handle(name, value.dtype, value.shape)
        elif isinstance(value, ExportedTable):
            self.tensors[number] = value.create()
        elif isinstance(value, Asset):  # Its path is fed only to the init op, which must keep it.
            path = apply(
                "Placeholder", dtype=dtypes.string, shape=[], name="asset_path_initializer"
            )
            handle = self._handle("asset_path", dtypes.string, [])
            self._setup.append(build("AssignVariableOp", handle, path))
            self.asset_inputs[number] = path
            self.tensors[number] = apply("ReadVariableOp", handle, dtype=dtypes.string)

    def _call(self, concrete: ConcreteFunction, parts: list[Any], tensors: Any) -> Operation:
        return tracing.call_op(
            "StatefulPartitionedCall",
            [*parts, *(tensors[number] for number in self._bound(concrete))],
            Tout=concrete._types,
            f=concrete._function,
        )

    def _signature(self, key: str, concrete: ConcreteFunction) -> _protos.SignatureDef:
        inputs = {
            name: apply(
                "Placeholder", dtype=spec.dtype, shape=spec.shape, name=_legal(f"{key}_{name}")
            )
            for name, spec in concrete.structured_input_signature[1].items()
        }
        outputs = concrete._packed(self._call(concrete, [*inputs.values()], self.tensors).outputs)
        infos = ({k: build_tensor_info(v) for k, v in side.items()} for side in (inputs, outputs))
        return build_signature_def(next(infos), next(infos), constants.PREDICT_METHOD_NAME)

    def _init_op(self) -> Operation:
        ops, tensors = list(self._setup), self.tensors | self.asset_inputs
        for value, _, _ in self._nodes:
            if isinstance(value, ExportedTable):
                with tracing.eagerly():
                    fill = value.children["_initialize"].get_concrete_function()
                ops.append(self._call(fill, [], tensors))
        with self._graph.control_dependencies(ops):
            return build("NoOp")

    def _saver(self, objects: bytes) -> _protos.SaverDef:
        slots, tables = [], []
        for number, (value, path, _) in enumerate(self._nodes):
            if isinstance(value, Variable):
                slots.append(slot_of(self.tensors[number], path + ATTRIBUTES + VALUE))
            elif isinstance(value, ExportedMutableTable):
                tables.append(TableSlot(f"{path}{ATTRIBUTES}table", self.tensors[number]))
        return add_saver_nodes(
            slots, tables, {OBJECT_GRAPH_KEY: constant(objects)}, "save", "model"
        )

    def finish(
        self, signatures: Mapping[str, ConcreteFunction], objects: bytes
    ) -> _protos.MetaGraphDef:
        """`objects` is the checkpoint's list of them."""
        with self._graph.as_default():
            described = {key: self._signature(key, each) for key, each in signatures.items()}
            init_op, saver_def = self._init_op(), self._saver(objects)
            self._graph.add_to_collection(constants.MAIN_OP_KEY, init_op)
        meta_graph = to_meta_graph(self._graph, saver_def, clear_devices=True)
        for key, signature in described.items():
            meta_graph.signature_def[key].CopyFrom(signature)
        init = meta_graph.signature_def[view.INIT_OP_KEY].outputs[view.INIT_OP_KEY]
        init.name, init.tensor_shape.unknown_rank = init_op.name, True
        return meta_graph
