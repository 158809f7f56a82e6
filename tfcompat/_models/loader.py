"""TensorFlow 1's loader: puts a SavedModel's graph and variables into a session."""

from __future__ import annotations

import weakref
from collections.abc import Iterable
from typing import Any, NamedTuple

from tfcompat import _protos, errors
from tfcompat._files import system
from tfcompat._graph import executor, lowering, registry
from tfcompat._graph.function import Function
from tfcompat._graph.graph import Graph
from tfcompat._graph.program import Program, Value, prune
from tfcompat._graph.session import Session
from tfcompat._models import assets, constants, slots, view
from tfcompat._models.meta_graphs import from_meta_graph
from tfcompat._models.refusals import refuse
from tfcompat._models.saver import Saver, saver_for
from tfcompat._models.slices import Slice
from tfcompat._ops import rules
from tfcompat._values import arrays
from tfcompat.plugin import Array

_NOT_AT_LOAD = ("WriteFile", "Save", "Merge", "PyFunc", "PrintV2")


class Origin(NamedTuple):
    """What an export must carry over from a loaded model. It names nodes, and holds none."""

    variables: list[tuple[str, Slice | None, str]]
    tables: list[tuple[str, str]]
    other_keys: list[str]
    assets: dict[str, str]
    init_op: str | None


ORIGINS: weakref.WeakKeyDictionary[Graph, list[Origin]] = weakref.WeakKeyDictionary()


def _init_op_name(meta_graph: _protos.MetaGraphDef) -> str | None:
    if view.INIT_OP_KEY in meta_graph.signature_def:
        info = meta_graph.signature_def[view.INIT_OP_KEY].outputs.get(view.INIT_OP_KEY)
        return info.name if info else None
    for key in constants.MAIN_OP_KEY, constants.LEGACY_INIT_OP_KEY:
        if key in meta_graph.collection_def:
            names = meta_graph.collection_def[key].node_list.value
            if len(names) != 1:
                raise RuntimeError(f"Expected exactly one SavedModel init op, not {list(names)}.")
            return names[0]
    return None


def run_at_load(program: Program, cells: executor.Cells, *inputs: Array) -> list[Array]:
    """Run all of an initializer that can be run, and return the results that it gives.

    A variable that the rest would set is left unset.
    """
    unknown: set[Value] = set()
    runnable, unset = [], []
    for node in program.nodes:
        parts = [node, *(each for body in node.bodies for each in body.walk())]
        allowed = all(each.definition and not each.type.startswith(_NOT_AT_LOAD) for each in parts)
        if allowed and unknown.isdisjoint(node.inputs):
            runnable.append(node)
        else:
            unknown.update(node.outputs)
            unset += [node.inputs[0].array] * node.type.startswith("Assign") if node.inputs else []
    program.nodes = runnable
    program.outputs = [value for value in program.outputs if value not in unknown]
    results = executor.Plan(prune(program), cells).run(*inputs)
    for handle in unset:
        if handle is not None:
            rules.held(handle, registry.Cell).value = None
    return list(results)


def load_into(
    sess: Session,
    model: view.SavedModel,
    graph: view.MetaGraph,
    scope: str | None = None,
    clear_devices: bool = False,
    input_map: Any = None,
) -> Saver | None:
    """Import a graph, restore its variables and initialize it. Returns its saver."""
    paths = [(asset.tensor_name, asset.path) for asset in graph.assets]
    with sess.graph.as_default():
        home = assets.home(model.directory, is_saved_model=True)
        prefix = from_meta_graph(graph.proto, sess.graph, scope, clear_devices, input_map, home)
        saver = saver_for(graph.proto, prefix)
    restored, tables = (saver._slots, saver._tables) if saver else ([], [])
    if restored or tables:
        try:
            checkpoint = model.variables
        except errors.NotFoundError as error:
            raise ValueError(error.message) from None
        readable = [slot for slot in restored if slot.dtype.is_numpy_compatible]
        slots.restore(sess, readable, checkpoint)
        slots.restore_tables(sess, tables, checkpoint)
    files = {prefix + name: path for name, path in paths}
    init_name = _init_op_name(graph.proto)
    if init_name:
        init = sess.graph.as_graph_element(init_name := prefix + init_name)
        feeds = {sess.graph.get_tensor_by_name(n): system.as_raw(p) for n, p in files.items()}
        function = Function(sess.graph, "init", list(feeds), [], [getattr(init, "op", init)])
        program = lowering.lower(function, store=sess._store)
        run_at_load(program, sess._cells, *map(arrays.box, feeds.values()))
    variables = [(prefix + slot.key, slot.where, slot.handle.name) for slot in restored]
    named = [(prefix + table.stem, table.handle.name) for table in tables]
    origin = Origin(variables, named, saver._other_keys if saver else [], files, init_name)
    ORIGINS.setdefault(sess.graph, []).append(origin)
    return saver


def load(
    sess: Session,
    tags: Iterable[str],
    export_dir: Any,
    import_scope: str | None = None,
    **saver_kwargs: Any,
) -> _protos.MetaGraphDef:
    """Load the graph that has exactly `tags`, with its variables, and return its MetaGraphDef.

    The keywords are `clear_devices` and `input_map`.
    """
    options = {k: saver_kwargs.pop(k) for k in ("clear_devices", "input_map") if k in saver_kwargs}
    refuse("loader", **saver_kwargs)
    model = view.read(export_dir)
    graph = model.meta_graph(tags)
    load_into(sess, model, graph, import_scope, **options)
    return graph.proto
