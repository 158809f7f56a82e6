"""TensorFlow's tensors, records and model files, without TensorFlow.

>>> import tfcompat as tf
>>> tf.io.parse_tensor(tf.io.serialize_tensor([1, 2]), tf.int32).numpy().tolist()
[1, 2]
"""

import pkgutil
from typing import TYPE_CHECKING

from tfcompat import _namespace
from tfcompat._alias import install_alias
from tfcompat._api.array.creation import fill, ones, ones_like, range, timestamp, zeros, zeros_like
from tfcompat._api.array.expansion import broadcast_to, one_hot, repeat, sequence_mask
from tfcompat._api.array.indexing import (
    boolean_mask,
    gather,
    gather_nd,
    slice,
    strided_slice,
    where,
)
from tfcompat._api.array.joining import (
    concat,
    pad,
    parallel_stack,
    reverse,
    reverse_sequence,
    roll,
    split,
    stack,
    tile,
    transpose,
    unstack,
)
from tfcompat._api.array.layout import linearized
from tfcompat._api.array.shapes import (
    broadcast_dynamic_shape,
    broadcast_static_shape,
    ensure_shape,
    expand_dims,
    guarantee_const,
    identity,
    identity_n,
    is_symbolic_tensor,
    rank,
    reshape,
    shape,
    shape_n,
    size,
    squeeze,
    stop_gradient,
)
from tfcompat._api.control.checks import Assert, group, no_op
from tfcompat._api.control.checks import tuple_of as tuple
from tfcompat._api.math.elementwise import (
    abs,
    add,
    cast,
    clip_by_value,
    equal,
    exp,
    floor,
    greater,
    greater_equal,
    less,
    less_equal,
    logical_and,
    logical_not,
    logical_or,
    maximum,
    minimum,
    multiply,
    negative,
    not_equal,
    pow,
    realdiv,
    round,
    sign,
    sqrt,
    square,
    subtract,
    truediv,
)
from tfcompat._api.math.elementwise import truediv as divide
from tfcompat._api.math.reductions import (
    argmax,
    argmin,
    cumsum,
    reduce_all,
    reduce_any,
    reduce_max,
    reduce_mean,
    reduce_min,
    reduce_prod,
    reduce_sum,
)
from tfcompat._api.math.sorting import argsort, searchsorted, sort, unique, unique_with_counts
from tfcompat._api.parsing.raw_bytes import bitcast
from tfcompat._api.ragged.tensor import RaggedTensor, RaggedTensorSpec
from tfcompat._api.random.initializers import random_normal_initializer, random_uniform_initializer
from tfcompat._api.sparse.tensor import SparseTensor, SparseTensorSpec
from tfcompat._api.state.initializers import (
    constant_initializer,
    ones_initializer,
    zeros_initializer,
)
from tfcompat._api.state.variables import Variable
from tfcompat._api.strings.strings import as_string, fingerprint
from tfcompat._graph.constants import (
    constant,
    convert_to_tensor,
    register_tensor_conversion_function,
    type_spec_from_value,
)
from tfcompat._graph.context import executing_eagerly
from tfcompat._graph.graph import Graph
from tfcompat._graph.importer import import_graph_def
from tfcompat._graph.inference import get_static_value
from tfcompat._graph.operation import Operation
from tfcompat._graph.scopes import control_dependencies, device, name_scope
from tfcompat._graph.tracing import init_scope
from tfcompat._ops.array.layout import Linearized
from tfcompat._runtime import get_logger
from tfcompat._values.dtypes import (
    DType,
    as_dtype,
    bfloat16,
    bool,
    complex64,
    complex128,
    double,
    float16,
    float32,
    float64,
    half,
    int8,
    int16,
    int32,
    int64,
    qint8,
    qint16,
    qint32,
    quint8,
    quint16,
    resource,
    string,
    uint8,
    uint16,
    uint32,
    uint64,
    variant,
)
from tfcompat._values.shape import TensorShape
from tfcompat._values.specs import TensorSpec, TypeSpec, is_tensor
from tfcompat._values.tensor import Tensor
from tfcompat._values.tensor_proto import make_ndarray, make_tensor_proto
from tfcompat.version import VERSION as __version__

__all__ = [
    "Assert",
    "DType",
    "Graph",
    "Linearized",
    "Operation",
    "RaggedTensor",
    "RaggedTensorSpec",
    "SparseTensor",
    "SparseTensorSpec",
    "Tensor",
    "TensorShape",
    "TensorSpec",
    "TypeSpec",
    "Variable",
    "__version__",
    "abs",
    "add",
    "argmax",
    "argmin",
    "argsort",
    "as_dtype",
    "as_string",
    "bfloat16",
    "bitcast",
    "bool",
    "boolean_mask",
    "broadcast_dynamic_shape",
    "broadcast_static_shape",
    "broadcast_to",
    "cast",
    "clip_by_value",
    "complex64",
    "complex128",
    "concat",
    "constant",
    "constant_initializer",
    "control_dependencies",
    "convert_to_tensor",
    "cumsum",
    "device",
    "divide",
    "double",
    "ensure_shape",
    "equal",
    "executing_eagerly",
    "exp",
    "expand_dims",
    "fill",
    "fingerprint",
    "float16",
    "float32",
    "float64",
    "floor",
    "gather",
    "gather_nd",
    "get_logger",
    "get_static_value",
    "greater",
    "greater_equal",
    "group",
    "guarantee_const",
    "half",
    "identity",
    "identity_n",
    "import_graph_def",
    "init_scope",
    "install_alias",
    "int8",
    "int16",
    "int32",
    "int64",
    "is_symbolic_tensor",
    "is_tensor",
    "less",
    "less_equal",
    "linearized",
    "logical_and",
    "logical_not",
    "logical_or",
    "make_ndarray",
    "make_tensor_proto",
    "maximum",
    "minimum",
    "multiply",
    "name_scope",
    "negative",
    "newaxis",
    "no_op",
    "not_equal",
    "one_hot",
    "ones",
    "ones_initializer",
    "ones_like",
    "pad",
    "parallel_stack",
    "pow",
    "qint8",
    "qint16",
    "qint32",
    "quint8",
    "quint16",
    "random_normal_initializer",
    "random_uniform_initializer",
    "range",
    "rank",
    "realdiv",
    "reduce_all",
    "reduce_any",
    "reduce_max",
    "reduce_mean",
    "reduce_min",
    "reduce_prod",
    "reduce_sum",
    "register_tensor_conversion_function",
    "repeat",
    "reshape",
    "resource",
    "reverse",
    "reverse_sequence",
    "roll",
    "round",
    "searchsorted",
    "sequence_mask",
    "shape",
    "shape_n",
    "sign",
    "size",
    "slice",
    "sort",
    "split",
    "sqrt",
    "square",
    "squeeze",
    "stack",
    "stop_gradient",
    "strided_slice",
    "string",
    "subtract",
    "tile",
    "timestamp",
    "transpose",
    "truediv",
    "tuple",
    "type_spec_from_value",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "unique",
    "unique_with_counts",
    "unstack",
    "variant",
    "where",
    "zeros",
    "zeros_initializer",
    "zeros_like",
]

newaxis = None

# Other distributions may add sub-packages: they ship tfcompat/NAME/, and no tfcompat/__init__.py.
__path__ = pkgutil.extend_path(__path__, __name__)

# Sub-modules load on first use, as do the TensorFlow 1 names that TensorFlow 2 leaves free.
if TYPE_CHECKING:
    from tfcompat import app as app
    from tfcompat import audio as audio
    from tfcompat import autograph as autograph
    from tfcompat import backends as backends
    from tfcompat import bitwise as bitwise
    from tfcompat import compat as compat
    from tfcompat import config as config
    from tfcompat import contrib as contrib
    from tfcompat import data as data
    from tfcompat import debugging as debugging
    from tfcompat import distribute as distribute
    from tfcompat import dtypes as dtypes
    from tfcompat import errors as errors
    from tfcompat import experimental as experimental
    from tfcompat import flags as flags
    from tfcompat import gfile as gfile
    from tfcompat import graph_util as graph_util
    from tfcompat import image as image
    from tfcompat import io as io
    from tfcompat import limits as limits
    from tfcompat import linalg as linalg
    from tfcompat import lite as lite
    from tfcompat import logging as logging
    from tfcompat import lookup as lookup
    from tfcompat import manip as manip
    from tfcompat import math as math
    from tfcompat import nest as nest
    from tfcompat import nn as nn
    from tfcompat import python_io as python_io
    from tfcompat import quantization as quantization
    from tfcompat import ragged as ragged
    from tfcompat import random as random
    from tfcompat import raw_ops as raw_ops
    from tfcompat import saved_model as saved_model
    from tfcompat import serving as serving
    from tfcompat import sets as sets
    from tfcompat import signal as signal
    from tfcompat import sparse as sparse
    from tfcompat import spectral as spectral
    from tfcompat import strings as strings
    from tfcompat import summary as summary
    from tfcompat import test as test
    from tfcompat import train as train
    from tfcompat import version as version
    from tfcompat._later import *  # noqa: F403
    from tfcompat._v1 import *  # noqa: F403

_namespace.install(__name__, later="_later.pyi", fallback=_namespace.borrow("tfcompat._v1"))
