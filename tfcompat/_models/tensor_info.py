"""TensorInfo: how a signature names a dense, sparse or ragged tensor of a graph."""

from __future__ import annotations

import warnings
from typing import Any

from tfcompat import _protos
from tfcompat._api.sparse.tensor import SparseTensor
from tfcompat._api.state.variables import Variable
from tfcompat._graph.context import state
from tfcompat._graph.graph import Graph, get_default_graph
from tfcompat._graph.operation import SymbolicTensor
from tfcompat._models import structured
from tfcompat._values.specs import CompositeTensor
from tfcompat._values.tensor import EagerTensor

_NEEDS_GRAPH = """\
`build_tensor_info` is not supported in eager execution: a TensorInfo holds a tensor's name, and \
only the tensors of a graph have names. Build it in a graph:

    with tf.Graph().as_default():
        x = tf.compat.v1.placeholder(tf.float32, [None, 3], name="x")
        info = tf.compat.v1.saved_model.build_tensor_info(x)"""


def _write(info: _protos.TensorInfo, tensor: Any) -> None:
    if isinstance(tensor, SymbolicTensor | Variable):
        info.name = tensor.name
    elif isinstance(tensor, SparseTensor):
        info.coo_sparse.values_tensor_name = tensor.values.name
        info.coo_sparse.indices_tensor_name = tensor.indices.name
        info.coo_sparse.dense_shape_tensor_name = tensor.dense_shape.name
    elif isinstance(tensor, CompositeTensor):
        structured.write_spec(info.composite_tensor.type_spec, tensor._type_spec)
        for component in tensor._components:
            _write(info.composite_tensor.components.add(), component)
        return
    elif isinstance(tensor, EagerTensor):
        raise AttributeError("An eager tensor has no name to describe; create it inside the graph.")
    else:
        raise AttributeError(
            f"build_tensor_info takes a tensor of a graph, not a {type(tensor).__name__}; "
            "tf.constant or tf.compat.v1.placeholder makes one."
        )
    info.dtype = tensor.dtype.as_datatype_enum
    tensor.shape._write(info.tensor_shape)


def build_tensor_info(tensor: Any) -> _protos.TensorInfo:
    """Describe a graph's tensor for a signature. Raises RuntimeError when eager.

    A dense tensor or a variable gives `name`, a sparse tensor `coo_sparse`, and a ragged one or
    a dataset `composite_tensor`.

    >>> import tfcompat as tf
    >>> with tf.Graph().as_default():
    ...     build_tensor_info(tf.placeholder(tf.float32, [None, 3], name="x")).name
    'x:0'
    """
    if state.graph is None:
        raise RuntimeError(_NEEDS_GRAPH)
    info = _protos.TensorInfo()
    if type(tensor) is SymbolicTensor:
        info.name, info.dtype = f"{tensor._op.name}:{tensor._index}", tensor._dtype._enum
        tensor._shape._write(info.tensor_shape)
    else:
        _write(info, tensor)
    return info


def deprecated_build_tensor_info(tensor: Any) -> _protos.TensorInfo:
    """TensorFlow 1's spelling of `tf.compat.v1.saved_model.build_tensor_info`."""
    warnings.warn(
        "tf.saved_model.build_tensor_info is deprecated, and TensorFlow 2 lacks it; use "
        "tf.compat.v1.saved_model.build_tensor_info.",
        DeprecationWarning,
        stacklevel=2,
    )
    return build_tensor_info(tensor)


def get_tensor_from_tensor_info(
    tensor_info: _protos.TensorInfo, graph: Graph | None = None, import_scope: str | None = None
) -> Any:
    """Return the tensor that `tensor_info` names, in `graph` or else the default graph."""
    graph = graph or get_default_graph()

    def find(name: str) -> SymbolicTensor:
        return graph.get_tensor_by_name(f"{import_scope}/{name}" if import_scope else name)

    encoding = tensor_info.WhichOneof("encoding")
    if encoding == "name":
        return find(tensor_info.name)
    if encoding == "coo_sparse":
        sparse = tensor_info.coo_sparse
        names = (
            sparse.indices_tensor_name,
            sparse.values_tensor_name,
            sparse.dense_shape_tensor_name,
        )
        return SparseTensor(*map(find, names))
    if encoding == "composite_tensor":
        composite = tensor_info.composite_tensor
        components = [find(component.name) for component in composite.components]
        return structured.read_spec(composite.type_spec)._from_components(components)
    raise ValueError("The TensorInfo has none of name, coo_sparse and composite_tensor.")
