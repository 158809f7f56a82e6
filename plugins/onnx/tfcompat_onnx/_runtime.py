"""Runs a region on onnxruntime."""

from __future__ import annotations

import ctypes
import os
import sys
import time
from collections.abc import Sequence
from typing import Any

from tfcompat.plugin import Array, Node, Region
from tfcompat_onnx import _graph, _wire

# Unless it finds this as it loads, onnxruntime reports its use to Microsoft.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
try:
    import onnxruntime as ort
except ModuleNotFoundError as error:
    raise ImportError(
        f'The onnx backend needs onnxruntime ({error}). Run `pip install "tfcompat[models]"`.'
    ) from None
ort.disable_telemetry_events()

VERSION = ort.__version__
_STATE = ort.capi.onnxruntime_pybind11_state
FAILURES: tuple[type[Exception], ...] = (
    _graph.Declined,
    RuntimeError,
    _STATE.Fail,
    _STATE.InvalidArgument,
    _STATE.InvalidGraph,
    _STATE.NotImplemented,
    _STATE.RuntimeException,
)

_BORROW = "session.use_external_initializer_file_buffers_directly"
# The last release for Python 3.10 takes weights only inside the model.
_TAKES_BUFFERS = hasattr(ort.SessionOptions, "add_external_initializers_from_files_in_memory")
_PIECE_BYTES = 16 << 20
_MOST_PACKED_BYTES = 128 << 20  # Packed matrices multiply a little faster, but are second copies.

threads = 0
"""The most that one call may use, or 0 for all the cores that this process has."""


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _are_free(cores: int) -> bool:
    """Whether so many are idle now. On a busy one, a thread that spins doubles a call's time."""
    try:
        for _ in range(3):
            with open("/proc/loadavg", encoding="ascii") as file:
                others = int(file.read().split()[3].partition("/")[0]) - 1
            if others + cores <= (os.cpu_count() or 1):
                return True
            time.sleep(0.001)
    except OSError:
        return True
    return False


def _bytes(nodes: Sequence[Node], *kinds: str) -> int:
    """How much the weights of the ops whose types contain one of `kinds` take."""
    total = 0
    for node in nodes:
        if any(kind in node.op for kind in kinds):
            total += sum(each.constant.nbytes for each in node.inputs if each.constant is not None)
    return total


def _pieces(region: Region) -> list[Region]:
    """The region, cut before some of its convolutions.

    While onnxruntime lays out a model's filters it holds several copies of them all.
    """
    total = _bytes(region.nodes, "Conv")
    most = max(_PIECE_BYTES, total // 16)
    pieces, end, size, wanted = list[Region](), len(region.nodes), 0, dict.fromkeys(region.outputs)
    needed = dict(wanted)
    for start, node in reversed(list(enumerate(region.nodes))):
        size += (own := _bytes([node], "Conv"))
        for value in node.outputs:
            needed.pop(value, None)
        needed.update({value: None for value in node.inputs if value.constant is None})
        if start and not (
            own and size > most and total > 2 * most and all(v.dtype != "variant" for v in needed)
        ):
            continue
        nodes = region.nodes[start:end]
        made = {value for each in nodes for value in each.outputs}
        used = {value for each in nodes for value in each.inputs}
        inputs, outputs = (v for v in needed if v in used), (v for v in wanted if v in made)
        pieces.insert(0, Region(tuple(inputs), nodes, tuple(outputs)))
        end, size, wanted = start, 0, dict(needed)
    return pieces


class _Loaded:
    """One InferenceSession, whose threads exist only in the process that made it."""

    def __init__(self, region: Region) -> None:
        self.process, self.region = os.getpid(), region
        graph = _graph.of_region(region)
        self.inputs = [port.name for port in graph.inputs]
        self.outputs = [port.name for port in graph.outputs]
        options, weights = ort.SessionOptions(), dict[str, Array]()
        model = _wire.model(graph, weights if _TAKES_BUFFERS else None)
        options.log_severity_level = 4  # A failure is no news: the host takes over.
        options.intra_op_num_threads = cores = threads or _cores()
        if cores > 1 and not _are_free(cores):
            options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.add_session_config_entry("session.force_spinning_stop", "1")
        if _bytes(region.nodes, "MatMul", "Einsum") > _MOST_PACKED_BYTES:
            options.add_session_config_entry("session.disable_prepacking", "1")
        # It lays filters out anew, so it copies those, and ours can go. Other weights it borrows.
        filters = sum(x.nbytes for name, x in weights.items() if callable(graph.constants[name]))
        buffers = [array.reshape(-1).view("u1") for array in weights.values()]
        sizes = list(map(len, buffers))
        borrows = 2 * filters < sum(sizes)
        self.lent = buffers if borrows else []
        options.add_session_config_entry(_BORROW, str(int(borrows)))
        if weights:
            options.add_external_initializers_from_files_in_memory(list(weights), buffers, sizes)
        self.session = ort.InferenceSession(
            model, options, ["CPUExecutionProvider"], enable_fallback=False
        )

    def __del__(self, getpid: Any = os.getpid, keep: Any = ctypes.pythonapi.Py_IncRef) -> None:
        if getpid() != self.process:  # Freeing it would wait for threads that a fork left behind.
            keep(ctypes.py_object(vars(self)))


class Session:
    """A compiled region."""

    def __init__(self, region: Region) -> None:
        self._region = region
        self._load()

    def _load(self) -> None:
        pieces, loaded = _pieces(self._region), {}
        for index in sorted(range(len(pieces)), key=lambda i: -_bytes(pieces[i].nodes, "Conv")):
            loaded[index] = _Loaded(pieces[index])
            if len(pieces) > 1 and sys.platform == "linux":  # glibc would keep the freed copies.
                getattr(ctypes.CDLL(None), "malloc_trim", int)(0)
        self._loaded = [loaded[index] for index in range(len(pieces))]
        self._made_for = os.getpid(), threads

    def __call__(self, *arrays: Array) -> Sequence[Array] | None:
        values = {}
        for value, array in zip(self._region.inputs, arrays, strict=True):
            if not array.size:
                return (
                    None  # The shapes of empty results differ, in reductions and loops above all.
                )
            values[value] = array if array.flags.aligned else array.copy()
        if self._made_for != (os.getpid(), threads):
            self._load()
        for piece in self._loaded:
            feeds = dict(zip(piece.inputs, map(values.get, piece.region.inputs), strict=True))
            try:
                results = piece.session.run(piece.outputs, feeds)
            except FAILURES:
                return None
            values.update(zip(piece.region.outputs, results, strict=True))
        return [values[value] for value in self._region.outputs]
