"""Signatures for the nodes of ops that neither TensorFlow nor the file describes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from tfcompat import _protos, errors
from tfcompat._graph import attrs as attr_values
from tfcompat._graph.signatures import Argument, Signature
from tfcompat._values import dtypes
from tfcompat._values.dtypes import DType

# Graphs that are frozen for the Lite converter end in this op, which only Lite implements.
_KNOWN_OUTPUTS = {"TFLite_Detection_PostProcess": [dtypes.float32] * 4}


def _arguments(types: Sequence[DType]) -> list[Argument]:
    return [Argument(f"arg{i}", each, "", "", False, False) for i, each in enumerate(types)]


def signature_of(node: _protos.NodeDef, read_as: Mapping[int, DType]) -> Signature:
    """A node's outputs, from what it records and the dtypes that its consumers take, by index."""
    recorded = _KNOWN_OUTPUTS.get(node.op, [])
    if "_output_types" in node.attr and attr_values.holds(node.attr["_output_types"], "list(type)"):
        recorded = attr_values.read(node.attr["_output_types"]) or recorded
    found = {index: each for index, each in (*read_as.items(), *enumerate(recorded)) if each}
    if not found or set(found) != set(range(len(found))):
        raise errors.NotFoundError(
            None,
            None,
            f"Op type not registered {node.op!r} (node {node.name!r}): it is not one of "
            "TensorFlow's own ops, and the graph does not show the dtypes of its outputs. Pass its "
            "OpDef in producer_op_list.",
        )
    return Signature(node.op, [], _arguments([found[i] for i in range(len(found))]), {})


def with_inputs(signature: Signature, types: Sequence[DType]) -> Signature:
    return signature._replace(inputs=_arguments(types))
