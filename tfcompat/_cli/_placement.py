"""Whether a model's signatures run, and where. No variable is read, and nothing is compiled."""

from __future__ import annotations

import collections
import copy
from collections.abc import Iterator, Mapping

import numpy as np

from tfcompat import errors
from tfcompat._cli import _words
from tfcompat._cli._output import Report
from tfcompat._graph import confinement
from tfcompat._graph.graph import Graph
from tfcompat._graph.program import Program, Value
from tfcompat._graph.running import Runner
from tfcompat._graph.session import Session
from tfcompat._models import objects, slots, view
from tfcompat._models.meta_graphs import from_meta_graph
from tfcompat._models.nodes import VARIABLE_OPS
from tfcompat._values import arrays

_FAULTS = (errors.OpError, ValueError, TypeError, KeyError, NotImplementedError)
_NEVER_RUN = {*confinement.PATHS, "PyFunc", "PyFuncStateless"} - confinement.READS.keys()


def _session(meta: view.MetaGraph) -> Session:
    """One whose variables all seem to hold zeros."""
    session = Session(graph=Graph())
    from_meta_graph(meta.proto, session.graph)
    for op in session.graph.get_operations():
        if op.type in VARIABLE_OPS and (slot := slots.slot_of(op.outputs[0])).dtype.is_floating:
            sizes = [size or 0 for size in slot.shape or ()]
            slots.cell_of(session, slot.handle).value = np.broadcast_to(
                arrays.zeros((), slot.dtype), sizes
            )
    return session


def _places(program: Program, engine: str) -> Iterator[tuple[str, str]]:
    for node in program.walk():
        yield from (
            ((engine, each.type) for each in node.part.walk())
            if node.part
            else [("host", node.type)]
        )


def _placement(session: Session, signature: view.Signature) -> Report:
    program = objects.graph_signature(session, "shown", signature)._lowered()
    lacking = {x.type for x in program.walk() if x.definition is None or x.type in _NEVER_RUN}
    if lacking:
        return {"runs": False, "missing_ops": sorted(lacking)}
    runner = Runner(program, {})
    if engine := copy.copy(runner.engine()):
        vars(engine)["compile_region"] = lambda region: list  # Any function will do.
        program = runner.parted(engine, [Value(x.dtype, x.shape) for x in program.inputs])[0]
    placed: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    for place, op in sorted(_places(program, engine.plugin.name if engine else "")):
        placed[place][op] += 1
    return {"runs": True, "placement": dict(placed)}


def placements(meta: view.MetaGraph, keys: list[str]) -> dict[str, Report]:
    found, session = {}, None
    for key in keys:
        try:
            session = session or _session(meta)
            found[key] = _placement(session, meta.signatures[key])
        except _FAULTS as error:
            problem = error.args[0] if isinstance(error, KeyError) else error
            found[key] = {"runs": False, "problem": str(problem)}
    return found


def sentence(report: Report) -> str:
    if "problem" in report:
        return f"Does not run: {report['problem']}"
    if not report["runs"]:
        return f"Does not run: it needs the ops {', '.join(report['missing_ops'])}."
    placed: Mapping[str, Mapping[str, int]] = report["placement"]
    parts = [
        f"{_words.count(sum(ops.values()), 'op')} on {'the host' if place == 'host' else place}"
        + f" ({', '.join(ops)})" * (place == "host" and len(placed) > 1)
        for place, ops in sorted(placed.items(), key=lambda item: item[0] == "host")
    ]
    return f"Runs: {', '.join(parts) or 'nothing is left to compute'}."
