"""SavedModelBuilder and simple_save: export a session's graph and variables."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping
from typing import Any

from tfcompat import _protos
from tfcompat._files import gfile, system
from tfcompat._files.atomic import write_whole
from tfcompat._graph.graph import Graph, GraphKeys, get_default_graph
from tfcompat._graph.inference import static_value
from tfcompat._graph.operation import Operation, SymbolicTensor
from tfcompat._graph.session import Session
from tfcompat._models import assets, constants, slots, staging, view
from tfcompat._models.bundle_writer import Piece, write_pieces
from tfcompat._models.checkpoints import variables_prefix
from tfcompat._models.graph_files import encode_message
from tfcompat._models.loader import ORIGINS
from tfcompat._models.meta_graphs import to_meta_graph
from tfcompat._models.refusals import refuse, refuse_lost_state
from tfcompat._models.saver import Saver
from tfcompat._models.signature_defs import predict_signature_def
from tfcompat._values import dtypes

_INIT_KEYS = constants.MAIN_OP_KEY, constants.LEGACY_INIT_OP_KEY
Signatures = Mapping[str, Any]


def _check_info(label: str, info: _protos.TensorInfo) -> None:
    if info.HasField("composite_tensor"):
        for component in info.composite_tensor.components:
            _check_info(label, component)
    elif info.WhichOneof("encoding") is None or not info.dtype:
        raise AssertionError(f"{label} needs a name and a dtype; use build_tensor_info.")


def check_signature(key: str, signature: Any) -> _protos.SignatureDef:
    """A copy of a signature that is fit to be stored under `key`."""
    if type(signature).__name__ != "SignatureDef":
        raise TypeError(f"The signature {key!r} must be a SignatureDef, not {signature!r}.")
    for name, info in (*signature.inputs.items(), *signature.outputs.items()):
        _check_info(f"The TensorInfo {name!r} of the signature {key!r}", info)
    if key in view.OP_KEYS:
        raise KeyError(f"The signature key {key!r} is reserved; use another.")
    return _protos.SignatureDef.FromString(signature.SerializeToString())


def missing_tensors(signature: _protos.SignatureDef, graph: Graph) -> list[str]:
    described = view.Signature.from_proto(signature)
    missing = []
    for tensor in *described.inputs.values(), *described.outputs.values():
        for name in tensor.names:
            try:
                graph.as_graph_element(name)
            except (KeyError, ValueError):
                missing.append(name)
    return missing


def _asset_source(tensor: Any) -> str:
    is_text = isinstance(tensor, SymbolicTensor) and tensor.dtype is dtypes.string
    value = static_value(tensor) if is_text else None
    if value is None or value.size != 1:
        raise TypeError(f"An asset must be a constant that holds one path, not {tensor!r}.")
    return system.as_path(value.item())


def _default_saver(graph: Graph) -> Saver:
    """For the global variables, and those of loaded models, which no collection need list."""
    tables = graph.get_collection(GraphKeys.SAVEABLE_OBJECTS)
    found = [slots.slot_of(each) for each in graph.get_collection(GraphKeys.GLOBAL_VARIABLES)]
    listed = {slot.handle.name for slot in found}
    for origin in ORIGINS.get(graph, ()):
        refuse_lost_state(origin.other_keys)
        tables += (slots.TableSlot(key, graph.get_tensor_by_name(n)) for key, n in origin.tables)
        found += (
            slots.slot_of(graph.get_tensor_by_name(name), key)._replace(where=where)
            for key, where, name in origin.variables
            if name not in listed
        )
    with graph.as_default():
        return Saver(
            [*found, *tables],
            sharded=True,
            allow_empty=True,
        )


class SavedModelBuilder:
    """Collects graphs that share one set of variables. Nothing is written until `save`."""

    def __init__(self, export_dir: Any) -> None:
        self._directory = system.as_path(export_dir)
        staging.check_free(self._directory)
        self._model = _protos.SavedModel(
            saved_model_schema_version=constants.SAVED_MODEL_SCHEMA_VERSION
        )
        self._variables: list[Piece] | None = None
        self._assets = assets.AssetSources()
        self._saved = False

    def _add_assets(self, meta_graph: Any, graph: Graph, tensors: Iterable[Any] | None) -> None:
        loaded = {n: p for origin in ORIGINS.get(graph, ()) for n, p in origin.assets.items()}
        given = {getattr(each, "name", ""): each for each in tensors or ()}
        sources = loaded | {n: _asset_source(t) for n, t in given.items() if n not in loaded}
        if not sources:
            return
        collection = meta_graph.collection_def[constants.ASSETS_KEY]
        collection.Clear()
        for name, source in sources.items():
            asset = _protos.AssetFileDef(filename=self._assets.add(source))
            asset.tensor_info.name = name
            collection.any_list.value.add().Pack(asset)

    def _add_init_op(self, meta_graph: Any, graph: Graph, main_op: Operation | None) -> None:
        has_one = any(graph.get_collection(key) for key in _INIT_KEYS)
        if main_op is not None:
            if not isinstance(main_op, Operation):
                raise TypeError(f"The main op must be an Operation, not {main_op!r}.")
            if has_one:
                raise ValueError("The graph already contains a main op.")
            graph.get_collection_ref(constants.MAIN_OP_KEY).append(graph.as_graph_element(main_op))
            meta_graph.collection_def[constants.MAIN_OP_KEY].node_list.value.append(main_op.name)
            return
        loaded = [origin.init_op for origin in ORIGINS.get(graph, ()) if origin.init_op]
        if len(loaded) > 1 and not has_one:
            raise ValueError(f"Pass a `main_op` that groups the loaded models' init ops {loaded}.")
        if loaded and not has_one:
            meta_graph.signature_def[view.INIT_OP_KEY].outputs[view.INIT_OP_KEY].name = loaded[0]

    def _add(
        self,
        sess: Session | None,
        tags: Iterable[str],
        signature_def_map: Signatures | None,
        assets_collection: Iterable[Any] | None,
        main_op: Operation | None,
        saver: Saver | None,
        clear_devices: bool,
        strip_default_attrs: bool,
    ) -> None:
        if isinstance(tags, str):
            raise TypeError(f"`tags` must be a list of strings, such as [{tags!r}].")
        graph = get_default_graph() if sess is None else sess.graph
        signatures = {k: check_signature(k, v) for k, v in (signature_def_map or {}).items()}
        saver = saver or _default_saver(graph)
        variables = self._variables if sess is None else saver._snapshot(sess)
        meta_graph = to_meta_graph(
            graph,
            saver.saver_def,
            clear_devices=clear_devices,
            strip_default_attrs=strip_default_attrs,
        )
        meta_graph.meta_info_def.tags.extend(tags)
        for key, signature in signatures.items():
            meta_graph.signature_def[key].CopyFrom(signature)
            if missing := missing_tensors(signature, graph):
                message = f"The signature {key!r} names tensors that the graph lacks: {missing}."
                warnings.warn(message, stacklevel=3)
        self._add_assets(meta_graph, graph, assets_collection)
        self._add_init_op(meta_graph, graph, main_op)
        self._model.meta_graphs.append(meta_graph)
        self._variables = variables

    def add_meta_graph_and_variables(
        self,
        sess: Session,
        tags: Iterable[str],
        signature_def_map: Signatures | None = None,
        assets_collection: Iterable[Any] | None = None,
        legacy_init_op: Operation | None = None,
        clear_devices: bool = False,
        main_op: Operation | None = None,
        strip_default_attrs: bool = False,
        saver: Saver | None = None,
    ) -> None:
        """Add the session's graph, and the values that its variables have now. Call it first."""
        if self._variables is not None:
            raise AssertionError("The variables have been added already; call add_meta_graph().")
        if not isinstance(sess, Session):
            raise TypeError(f"`sess` must be a Session, not {sess!r}.")
        self._add(
            sess,
            tags,
            signature_def_map,
            assets_collection,
            main_op or legacy_init_op,
            saver,
            clear_devices,
            strip_default_attrs,
        )

    def add_meta_graph(
        self,
        tags: Iterable[str],
        signature_def_map: Signatures | None = None,
        assets_collection: Iterable[Any] | None = None,
        legacy_init_op: Operation | None = None,
        clear_devices: bool = False,
        main_op: Operation | None = None,
        strip_default_attrs: bool = False,
        saver: Saver | None = None,
    ) -> None:
        """Add the default graph, which takes its variables from those added before."""
        if self._variables is None:
            raise AssertionError("Call add_meta_graph_and_variables() first.")
        self._add(
            None,
            tags,
            signature_def_map,
            assets_collection,
            main_op or legacy_init_op,
            saver,
            clear_devices,
            strip_default_attrs,
        )

    def _write(self, folder: str, name: str, data: bytes) -> None:
        self._assets.copy_into(folder)
        if not self._saved:
            gfile.makedirs(gfile.join(folder, constants.VARIABLES_DIRECTORY))
            if self._variables:
                write_pieces(variables_prefix(folder), self._variables)
        write_whole(gfile.join(folder, name), data)

    def save(
        self,
        as_text: bool = False,
        experimental_image_format: bool = False,
        experimental_image_writer_options: None = None,
    ) -> bytes:
        """Write the model, which appears whole or not at all. Returns saved_model.pb's path."""
        chunked = experimental_image_format or experimental_image_writer_options
        refuse("SavedModelBuilder", experimental_image_format=chunked)
        if self._variables is None:
            raise AssertionError("Nothing to save; call add_meta_graph_and_variables() first.")
        name = (
            constants.SAVED_MODEL_FILENAME_PBTXT if as_text else constants.SAVED_MODEL_FILENAME_PB
        )
        data = encode_message(self._model, as_text)
        if self._saved:
            self._write(self._directory, name, data)
        else:
            with staging.staged(self._directory) as folder:
                self._write(folder, name, data)
        self._saved, self._variables = True, []
        return system.as_raw(gfile.join(self._directory, name))


def simple_save(
    session: Session,
    export_dir: Any,
    inputs: Mapping[str, Any],
    outputs: Mapping[str, Any],
    legacy_init_op: Operation | None = None,
) -> None:
    """Export a session for Serving, with one Predict signature and the graph's assets."""
    with session.graph.as_default():
        signature = predict_signature_def(inputs, outputs)
    builder = SavedModelBuilder(export_dir)
    builder.add_meta_graph_and_variables(
        session,
        [constants.SERVING],
        {constants.DEFAULT_SERVING_SIGNATURE_DEF_KEY: signature},
        session.graph.get_collection(GraphKeys.ASSET_FILEPATHS),
        main_op=legacy_init_op,
        clear_devices=True,
    )
    builder.save()
