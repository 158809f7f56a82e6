"""The onnx backend: writes regions of a graph as ONNX, and runs them on onnxruntime."""

from __future__ import annotations

from collections.abc import Sequence

from tfcompat.plugin import Backend, Node, Region, hookimpl
from tfcompat_onnx import _arrays, _control, _fusions, _graph, _layers, _maths, _runtime, _wire

_RULES = _arrays, _control, _fusions, _layers, _maths  # Importing them enters their rules.


@hookimpl
def tfcompat_backend() -> Backend:
    return Backend(contract=1, summary=f"models on onnxruntime {_runtime.VERSION}")


@hookimpl
def tfcompat_set_threads(count: int) -> None:
    _runtime.threads = count


@hookimpl
def tfcompat_takes_node(node: Node) -> bool:
    try:
        _graph.Graph(trial=True).translate([node])
    except _graph.Declined:
        return False
    return True


@hookimpl
def tfcompat_compile_region(region: Region) -> _runtime.Session | None:
    try:
        return _runtime.Session(region)
    except _runtime.FAILURES:
        return None


def export(region: Region, inputs: Sequence[str], outputs: Sequence[str]) -> bytes:
    """A whole ONNX model, with these names for the region's inputs and outputs.

    Raises ValueError if there can be none.
    """
    try:
        return _wire.model(_graph.of_region(region, inputs, outputs))
    except _graph.Declined as error:
        raise ValueError(f"ONNX cannot express {error}.") from None
