"""tf.saved_model.read: what a SavedModel holds, without building its graph."""

from __future__ import annotations

import collections
import dataclasses
import functools
import os
from collections.abc import Iterable
from typing import Any, Literal

from tfcompat import _protos, errors
from tfcompat._api.sparse.tensor import SparseTensorSpec
from tfcompat._files import gfile, system
from tfcompat._models import constants, mistakes
from tfcompat._models.assets import AssetFile, asset_files
from tfcompat._models.bundle import SUFFIX, Checkpoint
from tfcompat._models.checkpoints import variables_prefix
from tfcompat._models.graph_files import read_message
from tfcompat._models.nodes import all_nodes, has_variables
from tfcompat._models.structured import read_spec
from tfcompat._values import dtypes
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import TensorShape
from tfcompat._values.specs import TensorSpec, TypeSpec

INIT_OP_KEY = "__saved_model_init_op"
OP_KEYS = (INIT_OP_KEY, "__saved_model_train_op")
"""Entries among the signatures that name an op to run, and are not for calling."""


@dataclasses.dataclass(frozen=True)
class SignatureTensor:
    """An input or an output of a signature."""

    kind: Literal["dense", "sparse", "composite"]
    dtype: DType | None
    """As stored, so it may be a reference type. None if the model does not say."""
    shape: TensorShape
    names: tuple[str, ...]
    """The graph's tensors: one if dense; indices, values and dense shape if sparse."""
    spec: TypeSpec | None
    """None for a composite that is neither sparse nor ragged."""
    components: tuple[SignatureTensor, ...]
    """The dense tensors that `names` names, unless it is dense itself."""
    proto: _protos.TensorInfo = dataclasses.field(repr=False)


def _describe(info: _protos.TensorInfo, key: str | None = None) -> SignatureTensor:
    dtype, shape = dtypes._BY_ENUM.get(info.dtype), TensorShape(info.tensor_shape)
    spec: TypeSpec | None
    if info.HasField("composite_tensor"):
        parts = tuple(map(_describe, info.composite_tensor.components))
        try:
            spec = read_spec(info.composite_tensor.type_spec)
            dtype, shape = spec.dtype, spec.shape
        except NotImplementedError:
            spec, shape = None, TensorShape(None)
        names = tuple(name for part in parts for name in part.names)
        return SignatureTensor("composite", dtype, shape, names, spec, parts, info)
    if info.HasField("coo_sparse"):
        coo, int64 = info.coo_sparse, dtypes.int64._enum
        names = coo.indices_tensor_name, coo.values_tensor_name, coo.dense_shape_tensor_name
        sizes = [None, shape.rank], [None], [shape.rank]
        parts = tuple(
            _describe(_protos.TensorInfo(name=n, dtype=t, tensor_shape=TensorShape(s).as_proto()))
            for n, t, s in zip(names, (int64, info.dtype, int64), sizes, strict=True)
        )
        spec = SparseTensorSpec(shape, dtype.base_dtype) if dtype else None
        return SignatureTensor("sparse", dtype, shape, names, spec, parts, info)
    spec = TensorSpec(shape, dtype.base_dtype, key) if dtype else None
    return SignatureTensor("dense", dtype, shape, (info.name,), spec, (), info)


@dataclasses.dataclass(frozen=True)
class Signature:
    """One way to call a model."""

    method_name: str
    inputs: dict[str, SignatureTensor]
    outputs: dict[str, SignatureTensor]
    proto: _protos.SignatureDef = dataclasses.field(repr=False)

    @classmethod
    def from_proto(cls, proto: _protos.SignatureDef) -> Signature:
        inputs, outputs = (
            {key: _describe(side[key], key) for key in sorted(side)}
            for side in (proto.inputs, proto.outputs)
        )
        return cls(proto.method_name, inputs, outputs, proto)


class MetaGraph:
    """One of a model's graphs."""

    def __init__(self, proto: _protos.MetaGraphDef, directory: str) -> None:
        self.proto = proto
        self.tags: frozenset[str] = frozenset(proto.meta_info_def.tags)
        self.tensorflow_version: str = proto.meta_info_def.tensorflow_version
        self._directory = directory

    @functools.cached_property
    def signatures(self) -> dict[str, Signature]:
        stored = self.proto.signature_def
        keys = sorted(set(stored).difference(OP_KEYS))
        return {key: Signature.from_proto(stored[key]) for key in keys}

    @functools.cached_property
    def assets(self) -> list[AssetFile]:
        return list(asset_files(self.proto, self._directory))

    @functools.cached_property
    def ops(self) -> dict[str, int]:
        """How many nodes there are of each op, in the graph and its functions."""
        graph_def = self.proto.graph_def
        counts = collections.Counter(node.op for node in all_nodes(graph_def))
        functions = {function.signature.name for function in graph_def.library.function}
        return {op: counts[op] for op in sorted(counts.keys() - functions)}

    def __repr__(self) -> str:
        return f"<MetaGraph tags={sorted(self.tags)} signatures={list(self.signatures)}>"


class SavedModel:
    """A SavedModel on disk. `signatures`, `assets` and `ops` are those of `meta_graph()`."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.directory = system.parent(file) or "."
        self.proto = read_message(file, _protos.SavedModel, as_text=file.endswith("txt"))
        self.meta_graphs = [MetaGraph(each, self.directory) for each in self.proto.meta_graphs]
        if not any(each.HasField("graph_def") for each in self.proto.meta_graphs):
            raise OSError(
                f"{file} holds no model: it is truncated, or is another message. A frozen graph "
                "is a GraphDef, which tf.import_graph_def takes."
            )

    @property
    def tag_sets(self) -> list[frozenset[str]]:
        return [graph.tags for graph in self.meta_graphs]

    def meta_graph(self, tags: str | Iterable[str] | None = None) -> MetaGraph:
        """The graph with exactly those tags. By default the only one, or the one tagged "serve"."""
        if tags is None and len(self.meta_graphs) == 1:
            return self.meta_graphs[0]
        tags = constants.SERVING if tags is None else tags
        wanted = frozenset([tags] if isinstance(tags, str) else tags)
        for graph in self.meta_graphs:
            if graph.tags == wanted:
                return graph
        raise RuntimeError(
            f"MetaGraphDef associated with tags {sorted(wanted)} could not be found in the "
            f"SavedModel {self.directory}. Its tag sets are {list(map(sorted, self.tag_sets))}."
        )

    @property
    def signatures(self) -> dict[str, Signature]:
        return self.meta_graph().signatures

    @property
    def assets(self) -> list[AssetFile]:
        return self.meta_graph().assets

    @property
    def ops(self) -> dict[str, int]:
        return self.meta_graph().ops

    @functools.cached_property
    def variables(self) -> Checkpoint:
        """The stored tensors by name, each read when it is looked up."""
        prefix = variables_prefix(self.directory)
        if gfile.exists(f"{prefix}.index"):
            return Checkpoint(prefix)
        graphs = self.proto.meta_graphs
        if any(graph.HasField("saver_def") and has_variables(graph.graph_def) for graph in graphs):
            message = f"The model has variables, but {prefix}.index is missing."
            raise errors.NotFoundError(None, None, message)
        return Checkpoint(None)

    def __repr__(self) -> str:
        return f"<SavedModel {self.directory!r} tag_sets={list(map(sorted, self.tag_sets))}>"


def _why_not(path: str) -> str:
    checkpoint = f"{path} is a checkpoint, which tf.train.load_checkpoint opens."
    if gfile.exists(SUFFIX.sub("", path) + ".index"):
        return checkpoint
    if not gfile.exists(path):
        return f"{path} does not exist."
    if not gfile.isdir(path):
        return mistakes.of_file(path) or f"{path} is not a model's directory or its .pb file."
    if found := mistakes.of_directory(path):
        return found
    names = gfile.listdir(path)
    inner = [name for name in names[:100] if mistakes.model_file(gfile.join(path, name))]
    if inner:
        return f"{path} is not one, but {gfile.join(path, inner[0])} is."
    if any(name.endswith(".index") for name in names):
        return checkpoint
    return f"{path} has neither saved_model.pb nor saved_model.pbtxt."


def read(path: Any) -> SavedModel:
    """Open a SavedModel by its directory or its saved_model.pb. Nothing in it is run."""
    name = system.as_path(path)
    file = mistakes.model_file(name)
    if file is None and os.path.splitext(name)[1] in (".pb", ".pbtxt") and not gfile.isdir(name):
        file = name if gfile.exists(name) else None
    if file is None:
        raise OSError(f"SavedModel file does not exist: {_why_not(name)}")
    try:
        return SavedModel(file)
    except OSError:
        if file == name and _is_graph_def(file):
            raise OSError(
                f"{file} is a frozen graph, not a SavedModel. Parse it as a tf.GraphDef, and "
                "pass that to tf.import_graph_def."
            ) from None
        raise


def _is_graph_def(file: str) -> bool:
    try:
        return bool(read_message(file, _protos.GraphDef, as_text=file.endswith("txt")).node)
    except OSError:
        return False


def parse_saved_model(export_dir: Any) -> _protos.SavedModel:
    """Return a model's SavedModel message."""
    return read(export_dir).proto


def contains_saved_model(export_dir: Any) -> bool:
    """Whether a directory has a saved_model.pb or a saved_model.pbtxt."""
    return mistakes.model_file(system.as_path(export_dir)) is not None
