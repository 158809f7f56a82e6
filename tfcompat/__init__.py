"""Run TensorFlow's models and read its data, without TensorFlow.

>>> import tfcompat as tf
>>> tf.io.parse_tensor(tf.io.serialize_tensor([1, 2]), tf.int32).numpy().tolist()
[1, 2]
"""

import pkgutil
from typing import TYPE_CHECKING

from tfcompat import _api as _api  # It gives tensors their operators.
from tfcompat import _namespace
from tfcompat._alias import install_alias
from tfcompat._graph.constants import (
    constant,
    convert_to_tensor,
    register_tensor_conversion_function,
    type_spec_from_value,
)
from tfcompat._graph.context import executing_eagerly
from tfcompat._graph.graph import Graph
from tfcompat._graph.inference import get_static_value
from tfcompat._graph.operation import Operation
from tfcompat._graph.scopes import control_dependencies, device, name_scope
from tfcompat._graph.tracing import init_scope
from tfcompat._ops.array.layout import Linearized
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
    "DType",
    "Graph",
    "Linearized",
    "Operation",
    "Tensor",
    "TensorShape",
    "TensorSpec",
    "TypeSpec",
    "__version__",
    "as_dtype",
    "bfloat16",
    "bool",
    "complex64",
    "complex128",
    "constant",
    "control_dependencies",
    "convert_to_tensor",
    "device",
    "double",
    "executing_eagerly",
    "float16",
    "float32",
    "float64",
    "get_static_value",
    "half",
    "init_scope",
    "install_alias",
    "int8",
    "int16",
    "int32",
    "int64",
    "is_tensor",
    "make_ndarray",
    "make_tensor_proto",
    "name_scope",
    "newaxis",
    "qint8",
    "qint16",
    "qint32",
    "quint8",
    "quint16",
    "register_tensor_conversion_function",
    "resource",
    "string",
    "type_spec_from_value",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "variant",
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
