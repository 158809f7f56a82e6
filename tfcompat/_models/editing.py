"""Adds, renames and drops the signatures of an existing SavedModel."""

from __future__ import annotations

import copy
import os
from collections.abc import Iterable, Mapping
from typing import Any

from tfcompat import _protos
from tfcompat._files import gfile, system
from tfcompat._files.atomic import write_whole
from tfcompat._graph.graph import Graph
from tfcompat._graph.importer import import_graph_def
from tfcompat._models import assets, constants, staging, view
from tfcompat._models.builder import check_signature, missing_tensors
from tfcompat._models.graph_files import encode_message
from tfcompat._models.signature_objects import SignatureObjects

# A fingerprint identifies one saved_model.pb by its hashes, so the edited model cannot keep it.
_NOT_COPIED = (*constants.SAVED_MODEL_FILENAMES, "fingerprint.pb")


def _check_tensors(meta_graph: _protos.MetaGraphDef, added: Mapping[str, Any]) -> None:
    with Graph().as_default() as graph:
        ops = meta_graph.meta_info_def.stripped_op_list
        import_graph_def(meta_graph.graph_def, name="", producer_op_list=ops)
    for key, signature in added.items():
        if missing := missing_tensors(signature, graph):
            raise ValueError(
                f"The signature {key!r} names tensors that the graph lacks: {missing}."
            )
        for info in *signature.inputs.values(), *signature.outputs.values():
            found = graph.get_tensor_by_name(info.name).dtype.base_dtype if info.name else None
            if found and found._enum != info.dtype % 100:
                raise ValueError(f"The signature {key!r} must give {info.name} as {found.name}.")


def _edit(
    graph: view.MetaGraph, add: Mapping[str, Any], rename: Mapping[str, str], drop: list[str]
) -> None:
    stored, have = graph.proto.signature_def, list(graph.signatures)
    for key in *rename, *drop:
        if key not in have:
            raise KeyError(f"The model has no signature {key!r}; it has {have}.")
    if both := set(rename).intersection(drop):
        raise ValueError(f"Cannot both rename and drop {sorted(both)}.")
    keys = [*(rename.get(key, key) for key in have if key not in drop), *add]
    for key in keys:
        if keys.count(key) > 1 or key in view.OP_KEYS or not key:
            raise ValueError(f"The signature key {key!r} is taken; drop or rename what has it.")
    added = {key: check_signature(key, signature) for key, signature in add.items()}
    if added:
        _check_tensors(graph.proto, added)
    if graph.proto.HasField("object_graph_def"):
        SignatureObjects(graph.proto).edit(added, rename, drop)
    added |= {new: copy.copy(stored[old]) for old, new in rename.items()}
    for key in *rename, *drop:
        del stored[key]
    for key, signature in added.items():
        stored[key].CopyFrom(signature)


def _resolved(directory: str) -> str:
    return gfile.join(directory if system.is_url(directory) else os.path.realpath(directory), "")


def edit_signatures(
    source: Any,
    export_dir: Any,
    *,
    add: Mapping[str, Any] | None = None,
    rename: Mapping[str, str] | None = None,
    drop: Iterable[str] = (),
    tags: str | Iterable[str] | None = None,
) -> None:
    """Copy the model `source` to `export_dir`, with other signatures and all else as it was.

    `add` maps keys to SignatureDefs, and `rename` old keys to new ones. `tags` picks the graph.
    """
    model, target = view.read(source), system.as_path(export_dir)
    staging.check_free(target)
    if _resolved(target).startswith(_resolved(model.directory)):
        raise ValueError(f"{target} is inside the model that is to be copied.")
    dropped = [drop] if isinstance(drop, str) else list(dict.fromkeys(drop))
    _edit(model.meta_graph(tags), add or {}, rename or {}, dropped)
    as_text = model.file.endswith("txt")
    file = constants.SAVED_MODEL_FILENAME_PBTXT if as_text else constants.SAVED_MODEL_FILENAME_PB
    data = encode_message(model.proto, as_text)
    with staging.staged(target) as folder:
        for name in gfile.listdir(model.directory):
            if name not in _NOT_COPIED:
                paths = gfile.join(model.directory, name), gfile.join(folder, name)
                assets.copy_tree(model.directory, *paths)
        write_whole(gfile.join(folder, file), data)
