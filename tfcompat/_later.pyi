"""The names of `tf` that load on first use. `_namespace.deferred` reads these imports."""

from tfcompat._api.array.blocks import (
    batch_to_space,
    extract_volume_patches,
    required_space_to_batch_paddings,
    space_to_batch,
)
from tfcompat._api.array.blocks import space_to_batch as space_to_batch_nd
from tfcompat._api.array.expansion import linspace, meshgrid, unravel_index
from tfcompat._api.array.scattering import (
    dynamic_partition,
    dynamic_stitch,
    scatter_nd,
    tensor_scatter_nd_add,
    tensor_scatter_nd_max,
    tensor_scatter_nd_min,
    tensor_scatter_nd_sub,
    tensor_scatter_nd_update,
)
from tfcompat._api.control.assertions import assert_equal, assert_greater, assert_less, assert_rank
from tfcompat._api.control.branches import case, cond, switch_case
from tfcompat._api.control.functions import function, inside_function
from tfcompat._api.control.loops import while_loop
from tfcompat._api.control.mapping import foldl, foldr, map_fn, scan, vectorized_map
from tfcompat._api.control.python_calls import numpy_function, py_function
from tfcompat._api.control.tensor_array import TensorArray, TensorArraySpec
from tfcompat._api.math.functions import (
    acos,
    acosh,
    add_n,
    asin,
    asinh,
    atan,
    atan2,
    atanh,
    complex,
    cos,
    cosh,
    saturate_cast,
    scalar_mul,
    sigmoid,
    sin,
    sinh,
    tan,
    tanh,
    truncatediv,
    truncatemod,
)
from tfcompat._api.math.linalg import eig, eigvals
from tfcompat._api.math.linalg import sqrtm as matrix_square_root
from tfcompat._api.math.matrices import eye
from tfcompat._api.math.norms import clip_by_global_norm, clip_by_norm, norm
from tfcompat._api.math.products import einsum, matmul, tensordot
from tfcompat._api.math.statistics import (
    edit_distance,
    histogram_fixed_width,
    histogram_fixed_width_bins,
    reduce_logsumexp,
)
from tfcompat._api.state.module import Module
from tfcompat._api.state.variable_parts import IndexedSlices
from tfcompat._api.strings.printing import print
from tfcompat._data.optionals import OptionalSpec
from tfcompat._graph.scopes import get_current_name_scope

__all__ = [
    "IndexedSlices",
    "Module",
    "OptionalSpec",
    "TensorArray",
    "TensorArraySpec",
    "acos",
    "acosh",
    "add_n",
    "asin",
    "asinh",
    "assert_equal",
    "assert_greater",
    "assert_less",
    "assert_rank",
    "atan",
    "atan2",
    "atanh",
    "batch_to_space",
    "case",
    "clip_by_global_norm",
    "clip_by_norm",
    "complex",
    "cond",
    "cos",
    "cosh",
    "dynamic_partition",
    "dynamic_stitch",
    "edit_distance",
    "eig",
    "eigvals",
    "einsum",
    "extract_volume_patches",
    "eye",
    "foldl",
    "foldr",
    "function",
    "get_current_name_scope",
    "histogram_fixed_width",
    "histogram_fixed_width_bins",
    "inside_function",
    "linspace",
    "map_fn",
    "matmul",
    "matrix_square_root",
    "meshgrid",
    "norm",
    "numpy_function",
    "print",
    "py_function",
    "reduce_logsumexp",
    "required_space_to_batch_paddings",
    "saturate_cast",
    "scalar_mul",
    "scan",
    "scatter_nd",
    "sigmoid",
    "sin",
    "sinh",
    "space_to_batch",
    "space_to_batch_nd",
    "switch_case",
    "tan",
    "tanh",
    "tensor_scatter_nd_add",
    "tensor_scatter_nd_max",
    "tensor_scatter_nd_min",
    "tensor_scatter_nd_sub",
    "tensor_scatter_nd_update",
    "tensordot",
    "truncatediv",
    "truncatemod",
    "unravel_index",
    "vectorized_map",
    "while_loop",
]
