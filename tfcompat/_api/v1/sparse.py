"""The sparse functions whose arguments TensorFlow 1 named or ordered otherwise."""

from __future__ import annotations

import functools
from typing import Any

from tfcompat._api.sparse import arithmetic, arranging
from tfcompat._api.v1.arguments import either, respelled

_REDUCING = "sp_input, axis=None, keepdims=None, reduction_axes=None, keep_dims=None"
_SEGMENTS = "data, indices, segment_ids, name=None, num_segments=None, sparse_gradient=False"


def _reduction(function: Any, sparse: bool) -> Any:
    bound = functools.wraps(function)(functools.partial(function, output_is_sparse=sparse))
    return respelled(bound, _REDUCING, reduction_axes="axis", keep_dims="keepdims")


add = respelled(arithmetic.add, "a, b, threshold=None, thresh=None", thresh="threshold")
reduce_max = _reduction(arithmetic.reduce_max, False)
reduce_max_sparse = _reduction(arithmetic.reduce_max, True)
reduce_sum = _reduction(arithmetic.reduce_sum, False)
reduce_sum_sparse = _reduction(arithmetic.reduce_sum, True)
segment_mean = respelled(arithmetic.segment_mean, _SEGMENTS)
segment_sqrt_n = respelled(arithmetic.segment_sqrt_n, _SEGMENTS)
segment_sum = respelled(arithmetic.segment_sum, _SEGMENTS)
serialize_sparse = respelled(arranging.serialize_sparse, "sp_input, name=None, out_type=...")
serialize_many_sparse = respelled(
    arranging.serialize_many_sparse, "sp_input, name=None, out_type=..."
)


def concat(
    axis: Any,
    sp_inputs: Any,
    name: str | None = None,
    expand_nonconcat_dim: bool = False,
    concat_dim: Any = None,
    expand_nonconcat_dims: bool | None = None,
) -> Any:
    """Join sparse tensors along an axis. The other axes must match, unless they may expand."""
    expands = expand_nonconcat_dim if expand_nonconcat_dims is None else expand_nonconcat_dims
    return arranging.concat(
        either("axis", axis, "concat_dim", concat_dim), sp_inputs, expands, name
    )


def split(
    keyword_required: Any = ...,
    sp_input: Any = None,
    num_split: Any = None,
    axis: Any = None,
    name: str | None = None,
    split_dim: Any = None,
) -> Any:
    """Cut a sparse tensor along an axis into `num_split` parts. It takes keywords only."""
    if keyword_required is not ...:
        raise ValueError("Keyword arguments are required for this function.")
    return arranging.split(sp_input, num_split, either("axis", axis, "split_dim", split_dim), name)
