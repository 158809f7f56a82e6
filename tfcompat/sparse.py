"""Sparse tensors."""

from tfcompat import _namespace
from tfcompat._api.control.placeholders import sparse_placeholder as placeholder
from tfcompat._api.sparse.arithmetic import (
    add,
    maximum,
    minimum,
    reduce_max,
    reduce_sum,
    sampled_addmm,
    segment_mean,
    segment_sqrt_n,
    segment_sum,
    softmax,
    sparse_dense_matmul,
)
from tfcompat._api.sparse.arranging import (
    concat,
    expand_dims,
    eye,
    fill_empty_rows,
    from_dense,
    map_values,
    reorder,
    reset_shape,
    reshape,
    retain,
    slice,
    split,
    to_dense,
    to_indicator,
    transpose,
)
from tfcompat._api.sparse.counting import bincount
from tfcompat._api.sparse.crosses import cross, cross_hashed
from tfcompat._api.sparse.tensor import SparseTensor
from tfcompat._api.state.variable_parts import mask

__all__ = [
    "SparseTensor",
    "add",
    "bincount",
    "concat",
    "cross",
    "cross_hashed",
    "expand_dims",
    "eye",
    "fill_empty_rows",
    "from_dense",
    "map_values",
    "mask",
    "maximum",
    "minimum",
    "placeholder",
    "reduce_max",
    "reduce_sum",
    "reorder",
    "reset_shape",
    "reshape",
    "retain",
    "sampled_addmm",
    "segment_mean",
    "segment_sqrt_n",
    "segment_sum",
    "slice",
    "softmax",
    "sparse_dense_matmul",
    "split",
    "to_dense",
    "to_indicator",
    "transpose",
]

_namespace.install(__name__)
