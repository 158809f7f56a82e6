"""The names of `_v1` that load on first use. `_namespace.deferred` reads these imports."""

from tfcompat._api.array.blocks import batch_to_space_nd
from tfcompat._api.array.expansion import linspace as lin_space
from tfcompat._api.array.indexing import batch_gather
from tfcompat._api.array.joining import reverse as reverse_v2
from tfcompat._api.array.scattering import tensor_scatter_nd_add as tensor_scatter_add
from tfcompat._api.array.scattering import tensor_scatter_nd_sub as tensor_scatter_sub
from tfcompat._api.array.scattering import tensor_scatter_nd_update as tensor_scatter_update
from tfcompat._api.control.assertions import assert_near_v1 as assert_near
from tfcompat._api.control.assertions import (
    assert_proper_iterable,
    assert_same_float_dtype,
    check_numerics,
    is_numeric_tensor,
)
from tfcompat._api.math.elementwise import floordiv as floor_div
from tfcompat._api.math.fourier import fft, fft2d, fft3d, ifft, ifft2d, ifft3d
from tfcompat._api.math.functions import (
    accumulate_n,
    angle,
    conj,
    div,
    erf,
    erfc,
    expm1,
    imag,
    lbeta,
    lgamma,
    log_sigmoid,
    real,
    reciprocal,
    rint,
    rsqrt,
    squared_difference,
)
from tfcompat._api.math.functions import divide_no_nan as div_no_nan
from tfcompat._api.math.linalg import cholesky, cholesky_solve, qr, svd
from tfcompat._api.math.linalg import det as matrix_determinant
from tfcompat._api.math.linalg import eigh as self_adjoint_eig
from tfcompat._api.math.linalg import eigvalsh as self_adjoint_eigvals
from tfcompat._api.math.linalg import inv as matrix_inverse
from tfcompat._api.math.linalg import lstsq as matrix_solve_ls
from tfcompat._api.math.linalg import solve as matrix_solve
from tfcompat._api.math.linalg import triangular_solve as matrix_triangular_solve
from tfcompat._api.math.matrices import band_part as matrix_band_part
from tfcompat._api.math.matrices import diag as matrix_diag
from tfcompat._api.math.matrices import diag_part as matrix_diag_part
from tfcompat._api.math.matrices import matrix_transpose, trace
from tfcompat._api.math.matrices import set_diag as matrix_set_diag
from tfcompat._api.math.matrices import tensor_diag as diag
from tfcompat._api.math.matrices import tensor_diag_part as diag_part
from tfcompat._api.math.norms import clip_by_average_norm, global_norm
from tfcompat._api.math.products import cross
from tfcompat._api.math.reductions import cumprod
from tfcompat._api.math.segments import (
    segment_max,
    segment_mean,
    segment_min,
    segment_prod,
    segment_sum,
    unsorted_segment_max,
    unsorted_segment_mean,
    unsorted_segment_min,
    unsorted_segment_prod,
    unsorted_segment_sqrt_n,
    unsorted_segment_sum,
)
from tfcompat._api.math.sorting import invert_permutation, setdiff1d
from tfcompat._api.math.statistics import is_non_decreasing, is_strictly_increasing
from tfcompat._api.nn.quantization import (
    dequantize,
    fake_quant_with_min_max_args,
    fake_quant_with_min_max_vars,
    fake_quant_with_min_max_vars_per_channel,
    quantize,
)
from tfcompat._api.parsing.messages import decode_compressed, decode_json_example
from tfcompat._api.sparse.arithmetic import maximum as sparse_maximum
from tfcompat._api.sparse.arithmetic import minimum as sparse_minimum
from tfcompat._api.sparse.arithmetic import softmax as sparse_softmax
from tfcompat._api.sparse.arithmetic import sparse_dense_matmul as sparse_tensor_dense_matmul
from tfcompat._api.sparse.arranging import deserialize_many_sparse
from tfcompat._api.sparse.arranging import fill_empty_rows as sparse_fill_empty_rows
from tfcompat._api.sparse.arranging import merge as sparse_merge
from tfcompat._api.sparse.arranging import reset_shape as sparse_reset_shape
from tfcompat._api.sparse.arranging import reshape as sparse_reshape
from tfcompat._api.sparse.arranging import retain as sparse_retain
from tfcompat._api.sparse.arranging import slice as sparse_slice
from tfcompat._api.sparse.arranging import to_indicator as sparse_to_indicator
from tfcompat._api.sparse.arranging import transpose as sparse_transpose
from tfcompat._api.sparse.tensor import dense_or_sparse as convert_to_tensor_or_sparse_tensor
from tfcompat._api.state.variable_parts import mask as sparse_mask
from tfcompat._api.state.variables_v1 import (
    is_variable_initialized,
    report_uninitialized_variables,
    scatter_add,
    scatter_div,
    scatter_max,
    scatter_min,
    scatter_mul,
    scatter_nd_add,
    scatter_nd_sub,
    scatter_nd_update,
    scatter_sub,
    scatter_update,
)
from tfcompat._api.state.variables_v1 import (
    local_variables_initializer as initialize_local_variables,
)
from tfcompat._api.state.variables_v1 import tables_initializer as initialize_all_tables
from tfcompat._api.state.variables_v1 import variables_initializer as initialize_variables
from tfcompat._api.strings.printing import Print
from tfcompat._api.v1.arrays import depth_to_space, space_to_depth
from tfcompat._api.v1.assertions import assert_all_finite as verify_tensor_all_finite
from tfcompat._api.v1.assertions import (
    assert_greater_equal,
    assert_integer,
    assert_less_equal,
    assert_negative,
    assert_non_negative,
    assert_non_positive,
    assert_none_equal,
    assert_positive,
    assert_rank_at_least,
    assert_rank_in,
    assert_scalar,
    assert_type,
)
from tfcompat._api.v1.maths import (
    arg_max,
    arg_min,
    bincount,
    confusion_matrix,
    count_nonzero,
    sparse_matmul,
    to_bfloat16,
    to_complex64,
    to_complex128,
    to_double,
    to_float,
    to_int32,
    to_int64,
)
from tfcompat._api.v1.sparse import add as sparse_add
from tfcompat._api.v1.sparse import concat as sparse_concat
from tfcompat._api.v1.sparse import reduce_max as sparse_reduce_max
from tfcompat._api.v1.sparse import reduce_max_sparse as sparse_reduce_max_sparse
from tfcompat._api.v1.sparse import reduce_sum as sparse_reduce_sum
from tfcompat._api.v1.sparse import reduce_sum_sparse as sparse_reduce_sum_sparse
from tfcompat._api.v1.sparse import segment_mean as sparse_segment_mean
from tfcompat._api.v1.sparse import segment_sqrt_n as sparse_segment_sqrt_n
from tfcompat._api.v1.sparse import segment_sum as sparse_segment_sum
from tfcompat._api.v1.sparse import serialize_many_sparse, serialize_sparse
from tfcompat._api.v1.sparse import split as sparse_split
from tfcompat._graph.graph import add_to_collections, get_collection_ref
from tfcompat._graph.tracing import executing_eagerly_outside_functions
from tfcompat._protos import GraphOptions, LogMessage, OptimizerOptions, RunMetadata, RunOptions
from tfcompat.errors import OpError

__all__ = [
    "GraphOptions",
    "LogMessage",
    "OpError",
    "OptimizerOptions",
    "Print",
    "RunMetadata",
    "RunOptions",
    "accumulate_n",
    "add_to_collections",
    "angle",
    "arg_max",
    "arg_min",
    "assert_greater_equal",
    "assert_integer",
    "assert_less_equal",
    "assert_near",
    "assert_negative",
    "assert_non_negative",
    "assert_non_positive",
    "assert_none_equal",
    "assert_positive",
    "assert_proper_iterable",
    "assert_rank_at_least",
    "assert_rank_in",
    "assert_same_float_dtype",
    "assert_scalar",
    "assert_type",
    "batch_gather",
    "batch_to_space_nd",
    "bincount",
    "check_numerics",
    "cholesky",
    "cholesky_solve",
    "clip_by_average_norm",
    "confusion_matrix",
    "conj",
    "convert_to_tensor_or_sparse_tensor",
    "count_nonzero",
    "cross",
    "cumprod",
    "decode_compressed",
    "decode_json_example",
    "depth_to_space",
    "dequantize",
    "deserialize_many_sparse",
    "diag",
    "diag_part",
    "div",
    "div_no_nan",
    "erf",
    "erfc",
    "executing_eagerly_outside_functions",
    "expm1",
    "fake_quant_with_min_max_args",
    "fake_quant_with_min_max_vars",
    "fake_quant_with_min_max_vars_per_channel",
    "fft",
    "fft2d",
    "fft3d",
    "floor_div",
    "get_collection_ref",
    "global_norm",
    "ifft",
    "ifft2d",
    "ifft3d",
    "imag",
    "initialize_all_tables",
    "initialize_local_variables",
    "initialize_variables",
    "invert_permutation",
    "is_non_decreasing",
    "is_numeric_tensor",
    "is_strictly_increasing",
    "is_variable_initialized",
    "lbeta",
    "lgamma",
    "lin_space",
    "log_sigmoid",
    "matrix_band_part",
    "matrix_determinant",
    "matrix_diag",
    "matrix_diag_part",
    "matrix_inverse",
    "matrix_set_diag",
    "matrix_solve",
    "matrix_solve_ls",
    "matrix_transpose",
    "matrix_triangular_solve",
    "qr",
    "quantize",
    "real",
    "reciprocal",
    "report_uninitialized_variables",
    "reverse_v2",
    "rint",
    "rsqrt",
    "scatter_add",
    "scatter_div",
    "scatter_max",
    "scatter_min",
    "scatter_mul",
    "scatter_nd_add",
    "scatter_nd_sub",
    "scatter_nd_update",
    "scatter_sub",
    "scatter_update",
    "segment_max",
    "segment_mean",
    "segment_min",
    "segment_prod",
    "segment_sum",
    "self_adjoint_eig",
    "self_adjoint_eigvals",
    "serialize_many_sparse",
    "serialize_sparse",
    "setdiff1d",
    "space_to_depth",
    "sparse_add",
    "sparse_concat",
    "sparse_fill_empty_rows",
    "sparse_mask",
    "sparse_matmul",
    "sparse_maximum",
    "sparse_merge",
    "sparse_minimum",
    "sparse_reduce_max",
    "sparse_reduce_max_sparse",
    "sparse_reduce_sum",
    "sparse_reduce_sum_sparse",
    "sparse_reset_shape",
    "sparse_reshape",
    "sparse_retain",
    "sparse_segment_mean",
    "sparse_segment_sqrt_n",
    "sparse_segment_sum",
    "sparse_slice",
    "sparse_softmax",
    "sparse_split",
    "sparse_tensor_dense_matmul",
    "sparse_to_indicator",
    "sparse_transpose",
    "squared_difference",
    "svd",
    "tensor_scatter_add",
    "tensor_scatter_sub",
    "tensor_scatter_update",
    "to_bfloat16",
    "to_complex64",
    "to_complex128",
    "to_double",
    "to_float",
    "to_int32",
    "to_int64",
    "trace",
    "unsorted_segment_max",
    "unsorted_segment_mean",
    "unsorted_segment_min",
    "unsorted_segment_prod",
    "unsorted_segment_sqrt_n",
    "unsorted_segment_sum",
    "verify_tensor_all_finite",
]
