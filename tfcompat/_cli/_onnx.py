"""A signature as an ONNX model, for `tfcompat convert`."""

from __future__ import annotations

from collections.abc import Iterator

from tfcompat._cli._signatures import output_names
from tfcompat._graph import regions, specializing
from tfcompat._graph.program import Node, Program, Value, prune
from tfcompat._models.loaded_functions import Signature
from tfcompat.backends import _selection

_CHECKS = ("Assert", "PrintV2")


def _drop_checks(program: Program) -> None:
    program.nodes = [node for node in program.nodes if node.type not in _CHECKS]
    for node in program.nodes:
        for body in node.bodies:
            _drop_checks(body)
        inner = any(each.kept for body in node.bodies for each in body.nodes)
        node.kept = inner or bool(node.definition and node.definition.effects)


def _obstacles(nodes: list[Node], partition: regions.Partition) -> Iterator[str]:
    for node in nodes:
        if not partition.takes(node):
            inner = [op for body in node.bodies for op in _obstacles(body.nodes, partition)]
            yield from inner or [node.type]


def model(signature: Signature) -> tuple[bytes, list[str], list[str]]:
    """The model, and the names of its inputs and of its outputs."""
    partition = regions.Partition(_selection._named("onnx"), sparing=False)
    from tfcompat_onnx import export

    lowered = signature._lowered()
    given = [Value(value.dtype, value.shape) for value in lowered.inputs]
    program = specializing.specialized(lowered, given, specializing.only_read(lowered))
    _drop_checks(program)
    prune(program)
    if obstacles := sorted(set(_obstacles(program.nodes, partition))):
        raise ValueError(
            f"Cannot write this model as ONNX. These ops prevent it: {', '.join(obstacles)}."
        )
    inputs = list(signature._inputs)
    outputs = [f"{name}_output" if name in inputs else name for name in output_names(signature)]
    return export(regions.Plain().region(program), inputs, outputs), inputs, outputs
