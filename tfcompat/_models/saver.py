"""TensorFlow 1's Saver: a new one, or the one that a MetaGraphDef describes."""

from __future__ import annotations

import copy
import numbers
import os
import time
from collections.abc import Iterable, Mapping
from typing import Any

from tfcompat import _protos, errors
from tfcompat._api.state.variables_v1 import global_variables
from tfcompat._files import gfile, system
from tfcompat._graph.context import executing_eagerly
from tfcompat._graph.graph import GraphKeys, get_default_graph
from tfcompat._graph.operation import SymbolicTensor
from tfcompat._graph.session import Session
from tfcompat._models import assets, bundle_writer, slots
from tfcompat._models.bundle_writer import Piece, write_pieces
from tfcompat._models.checkpoint_state import STATE_FILENAME, update_checkpoint_state
from tfcompat._models.checkpoints import open_checkpoint
from tfcompat._models.meta_graphs import export_meta_graph, from_meta_graph, read_meta_graph
from tfcompat._models.refusals import refuse, refuse_eager, refuse_lost_state
from tfcompat._models.saver_nodes import add_saver_nodes
from tfcompat._models.slots import Slot, TableSlot

_V2 = 2


def _listed(var_list: Any) -> tuple[list[Slot], list[TableSlot]]:
    """The variables, and the mutable tables."""
    named = var_list.items() if isinstance(var_list, Mapping) else ((None, v) for v in var_list)
    found: dict[Any, Slot] = {}
    tables = []
    for key, value in named:
        for part in value if type(value) in (list, tuple) else [value]:
            if hasattr(part, "_saved_name") and isinstance(part._handle, SymbolicTensor):
                part = TableSlot(key or part._saved_name or part._handle.op.name, part._handle)
            if isinstance(part, TableSlot):
                tables.append(part)
                continue
            slot = part if isinstance(part, Slot) else slots.slot_of(part, key)
            if found.setdefault((slot.key, slot.where), slot).handle is not slot.handle:
                raise ValueError(f"At least two variables have the same name: {slot.key}")
    return sorted(found.values(), key=lambda slot: slot.key), tables


class Saver:
    """Saves variables to checkpoints and restores them: by default, all global variables.

    `sharded` and `restore_sequentially` change no result: there is always one shard.
    """

    def __init__(
        self,
        var_list: Any = None,
        reshape: bool = False,
        sharded: bool = False,
        max_to_keep: int | None = 5,
        keep_checkpoint_every_n_hours: float = 10000.0,
        name: str | None = None,
        restore_sequentially: bool = False,
        saver_def: _protos.SaverDef | None = None,
        builder: None = None,
        defer_build: bool = False,
        allow_empty: bool = False,
        write_version: int = _V2,
        pad_step_number: bool = False,
        save_relative_paths: bool = False,
        filename: str | None = None,
    ) -> None:
        refuse("Saver", builder=builder, defer_build=defer_build, V1=write_version != _V2)
        self._digits, self._relative = 8 if pad_step_number else 1, save_relative_paths
        self._kept: list[tuple[str, float]] = []
        self._other_keys: list[str] = []
        self._tables: list[TableSlot] = []
        self.saver_def = copy.copy(saver_def)
        if self.saver_def is not None:
            self._adopt(self.saver_def, f"{name.rstrip('/')}/" if name else "")
            max_to_keep = self.saver_def.max_to_keep
            keep_checkpoint_every_n_hours = self.saver_def.keep_checkpoint_every_n_hours or 10000.0
        elif var_list is None and executing_eagerly():
            raise RuntimeError("When eager execution is enabled, a Saver needs a `var_list`.")
        else:
            if var_list is None:
                tables = get_default_graph().get_collection(GraphKeys.SAVEABLE_OBJECTS)
                var_list = [*global_variables(), *tables]
            listed, self._tables = _listed(var_list)
            self._slots = [
                s._replace(converts=reshape and s.shape.is_fully_defined()) for s in listed
            ]
            if not (self._slots or self._tables or allow_empty):
                raise ValueError("No variables to save")
            if self._tables or (self._slots and hasattr(self._slots[0].handle, "graph")):
                self.saver_def = add_saver_nodes(
                    self._slots, self._tables, {}, name or "save", filename or "model"
                )
                self.saver_def.max_to_keep, self.saver_def.sharded = max_to_keep or 0, sharded
                self.saver_def.keep_checkpoint_every_n_hours = keep_checkpoint_every_n_hours
        self._max_to_keep, self._interval = max_to_keep, keep_checkpoint_every_n_hours * 3600
        self._next_permanent = time.time() + self._interval

    def _adopt(self, saver_def: _protos.SaverDef, prefix: str) -> None:
        for field in "filename_tensor_name", "save_tensor_name", "restore_op_name":
            setattr(saver_def, field, prefix + getattr(saver_def, field))
        restore = get_default_graph().as_graph_element(saver_def.restore_op_name)
        restored = slots.trace_restore(getattr(restore, "op", restore))
        self._slots, self._tables, self._other_keys = restored

    def as_saver_def(self) -> _protos.SaverDef | None:
        return self.saver_def

    @property
    def last_checkpoints(self) -> list[str]:
        """The prefixes of the recent checkpoints that this saver keeps, oldest first."""
        return [prefix for prefix, _ in self._kept]

    def set_last_checkpoints_with_time(
        self, last_checkpoints_with_time: Iterable[tuple[str, float]]
    ) -> None:
        """Take over checkpoints, oldest first, to delete them in their turn."""
        self._kept = list(last_checkpoints_with_time)

    def recover_last_checkpoints(self, checkpoint_paths: Iterable[str]) -> None:
        """Take over those of these checkpoints that exist."""
        found = (each for each in checkpoint_paths if gfile.exists(f"{each}.index"))
        self._kept = [(each, gfile.stat(f"{each}.index").mtime_nsec / 1e9) for each in found]

    def _snapshot(self, sess: Session | None) -> list[Piece]:
        refuse_lost_state(self._other_keys)
        return [*slots.snapshot(sess, self._slots), *slots.snapshot_tables(sess, self._tables)]

    def save(
        self,
        sess: Session | None,
        save_path: Any,
        global_step: Any = None,
        latest_filename: str | None = None,
        meta_graph_suffix: str = "meta",
        write_meta_graph: bool = True,
        write_state: bool = True,
        strip_default_attrs: bool = False,
        save_debug_info: bool = False,
    ) -> str | None:
        """Write a checkpoint, and return its prefix; or None if there are no variables."""
        refuse("Saver.save", save_debug_info=save_debug_info)
        prefix, state_name = system.as_path(save_path), latest_filename or STATE_FILENAME
        if os.path.dirname(state_name):
            raise ValueError("'latest_filename' must not contain path components")
        if global_step is not None:
            if sess is not None and not isinstance(global_step, numbers.Integral):
                global_step = sess.run(global_step)
            prefix += f"-{int(global_step):0{self._digits}d}"
        if os.path.basename(prefix) == state_name:
            raise ValueError(f"'latest_filename' collides with 'save_path': {prefix}")
        pieces = self._snapshot(sess)
        system.make_parent(prefix)
        if pieces:
            write_pieces(prefix, pieces)
        if write_meta_graph and sess is not None:
            with sess.graph.as_default():
                path = f"{prefix}.{meta_graph_suffix}"
                self.export_meta_graph(path, strip_default_attrs=strip_default_attrs)
        if pieces and write_state:
            self._record(prefix, state_name, meta_graph_suffix)
        return prefix if pieces else None

    def _record(self, prefix: str, state_name: str, meta_suffix: str) -> None:
        """List a new checkpoint, and only then delete the oldest of this saver's own."""
        oldest = None
        if self._max_to_keep:
            self._kept = [
                *(each for each in self._kept if each[0] != prefix),
                (prefix, time.time()),
            ]
            oldest = self._kept.pop(0) if len(self._kept) > self._max_to_keep else None
        directory, listed = system.parent(prefix), self.last_checkpoints or [prefix]
        if self._relative and os.path.isabs(directory):
            listed = [os.path.relpath(each, directory) for each in listed]
        update_checkpoint_state(directory, listed[-1], listed, state_name)
        if oldest and oldest[1] > self._next_permanent:
            self._next_permanent += self._interval
        elif oldest:
            bundle_writer.remove(oldest[0], f".{meta_suffix}")

    def restore(self, sess: Session | None, save_path: Any) -> None:
        """Give the variables their values from a checkpoint. On an error, none is changed."""
        if not (self._slots or self._tables):
            return
        if save_path is None:
            raise ValueError("Can't load save_path when it is None.")
        try:
            checkpoint = open_checkpoint(save_path)
        except errors.NotFoundError as error:
            raise ValueError(f"The passed save_path is not a valid checkpoint. {error}") from None
        keys = {
            attribute.full_name: attribute.checkpoint_key
            for node in checkpoint._object_graph().nodes
            for attribute in node.attributes
            if attribute.full_name not in checkpoint
        }
        renamed = [slot._replace(key=keys.get(slot.key, slot.key)) for slot in self._slots]
        slots.restore(sess, renamed, checkpoint)
        slots.restore_tables(sess, self._tables, checkpoint)

    def export_meta_graph(
        self,
        filename: Any = None,
        collection_list: Iterable[str] | None = None,
        as_text: bool = False,
        export_scope: None = None,
        clear_devices: bool = False,
        clear_extraneous_savers: bool = False,
        strip_default_attrs: bool = False,
        save_debug_info: bool = False,
    ) -> _protos.MetaGraphDef:
        """Return the default graph with this saver, and write it to `filename` if there is one."""
        return export_meta_graph(
            filename,
            saver_def=self.saver_def,
            collection_list=collection_list,
            as_text=as_text,
            export_scope=export_scope,
            clear_devices=clear_devices,
            clear_extraneous_savers=clear_extraneous_savers,
            strip_default_attrs=strip_default_attrs,
            save_debug_info=save_debug_info,
        )


def import_meta_graph(
    meta_graph_or_file: Any,
    clear_devices: bool = False,
    import_scope: str | None = None,
    **kwargs: Any,
) -> Saver | None:
    """Add a MetaGraphDef, or a .meta file, to the default graph. `input_map` may be given.

    Returns a saver for its variables, or None if it has none.
    """
    input_map, graph = kwargs.pop("input_map", None), kwargs.pop("graph", None)
    refuse("import_meta_graph", **kwargs)
    refuse_eager()
    meta_graph, home = meta_graph_or_file, None
    if not hasattr(meta_graph, "graph_def"):
        meta_graph = read_meta_graph(path := system.as_path(meta_graph_or_file))
        home = assets.home(system.parent(path) or ".", is_saved_model=False)
    with (graph or get_default_graph()).as_default() as graph:
        prefix = from_meta_graph(meta_graph, graph, import_scope, clear_devices, input_map, home)
        return saver_for(meta_graph, prefix)


def saver_for(meta_graph: _protos.MetaGraphDef, prefix: str) -> Saver | None:
    """The saver of a MetaGraphDef that is now in the default graph, under `prefix`."""
    if meta_graph.HasField("saver_def"):
        return Saver(saver_def=meta_graph.saver_def, name=prefix)
    variables = [each for each in global_variables() if each.name.startswith(prefix)]
    return Saver(variables) if variables else None
