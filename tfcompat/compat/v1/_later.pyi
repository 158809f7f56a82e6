"""The names that differ from TensorFlow 2's. `_namespace.deferred` reads these imports."""

from tfcompat._api.array.indexing import where as where_v2
from tfcompat._api.control.branches import cond_v1 as cond
from tfcompat._api.control.loops import while_loop_v1 as while_loop
from tfcompat._api.control.wrapped import wrap_function
from tfcompat._api.random.initializers import (
    random_normal_initializer_v1 as random_normal_initializer,
)
from tfcompat._api.random.initializers import (
    random_uniform_initializer_v1 as random_uniform_initializer,
)
from tfcompat._api.state.initializers import constant_initializer_v1 as constant_initializer
from tfcompat._api.state.initializers import ones_initializer_v1 as ones_initializer
from tfcompat._api.state.initializers import zeros_initializer_v1 as zeros_initializer
from tfcompat._api.state.variables import VariableV1 as Variable
from tfcompat._api.v1.arrays import (
    batch_to_space,
    boolean_mask,
    expand_dims,
    gather,
    gather_nd,
    ones_like,
    pad,
    reverse_sequence,
    shape,
    size,
    space_to_batch,
    squeeze,
    transpose,
    where,
    zeros_like,
)
from tfcompat._api.v1.arrays import tuple_of as tuple
from tfcompat._api.v1.assertions import assert_equal, assert_greater, assert_less, assert_rank
from tfcompat._api.v1.maths import (
    argmax,
    argmin,
    norm,
    reduce_all,
    reduce_any,
    reduce_logsumexp,
    reduce_max,
    reduce_mean,
    reduce_min,
    reduce_prod,
    reduce_sum,
)
from tfcompat._graph.constants import constant_v1 as constant
from tfcompat._graph.constants import convert_to_tensor_v1 as convert_to_tensor
from tfcompat._graph.scopes import device_v1 as device
from tfcompat._graph.scopes import name_scope_v1 as name_scope

__all__ = [
    "Variable",
    "argmax",
    "argmin",
    "assert_equal",
    "assert_greater",
    "assert_less",
    "assert_rank",
    "batch_to_space",
    "boolean_mask",
    "cond",
    "constant",
    "constant_initializer",
    "convert_to_tensor",
    "device",
    "expand_dims",
    "gather",
    "gather_nd",
    "name_scope",
    "norm",
    "ones_initializer",
    "ones_like",
    "pad",
    "random_normal_initializer",
    "random_uniform_initializer",
    "reduce_all",
    "reduce_any",
    "reduce_logsumexp",
    "reduce_max",
    "reduce_mean",
    "reduce_min",
    "reduce_prod",
    "reduce_sum",
    "reverse_sequence",
    "shape",
    "size",
    "space_to_batch",
    "squeeze",
    "transpose",
    "tuple",
    "where",
    "where_v2",
    "while_loop",
    "wrap_function",
    "zeros_initializer",
    "zeros_like",
]
