"""TensorFlow 1's API: the names that differ from TensorFlow 2's, and all of `tf` besides."""

from typing import TYPE_CHECKING

from tfcompat import _namespace
from tfcompat._api.array.indexing import where as where_v2
from tfcompat._api.array.shapes import shape_v1 as shape
from tfcompat._api.array.shapes import size_v1 as size
from tfcompat._api.control.branches import cond_v1 as cond
from tfcompat._api.control.checks import assert_equal_v1 as assert_equal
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
from tfcompat._api.v1.arguments import (
    argmax,
    argmin,
    boolean_mask,
    expand_dims,
    gather,
    gather_nd,
    ones_like,
    pad,
    reduce_all,
    reduce_any,
    reduce_max,
    reduce_mean,
    reduce_min,
    reduce_prod,
    reduce_sum,
    squeeze,
    transpose,
    where,
    zeros_like,
)
from tfcompat._graph.constants import constant_v1 as constant
from tfcompat._graph.constants import convert_to_tensor_v1 as convert_to_tensor
from tfcompat._graph.scopes import device_v1 as device
from tfcompat._graph.scopes import name_scope_v1 as name_scope
from tfcompat.version import VERSION as __version__

__all__ = [
    "Variable",
    "__version__",
    "argmax",
    "argmin",
    "assert_equal",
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
    "ones_initializer",
    "ones_like",
    "pad",
    "random_normal_initializer",
    "random_uniform_initializer",
    "reduce_all",
    "reduce_any",
    "reduce_max",
    "reduce_mean",
    "reduce_min",
    "reduce_prod",
    "reduce_sum",
    "shape",
    "size",
    "squeeze",
    "transpose",
    "where",
    "where_v2",
    "while_loop",
    "wrap_function",
    "zeros_initializer",
    "zeros_like",
]

if TYPE_CHECKING:
    from tfcompat import *  # type: ignore[assignment]  # noqa: F403
    from tfcompat._v1 import *  # noqa: F403

_namespace.extend(__name__, "tfcompat")
