"""The TensorFlow 1 names that TensorFlow 2 leaves free. Both `tf` and `tf.compat.v1` offer them."""

from typing import TYPE_CHECKING

from tfcompat import _namespace
from tfcompat._api.control.placeholders import (
    placeholder,
    placeholder_with_default,
    sparse_placeholder,
)
from tfcompat._api.control.python_calls import py_func
from tfcompat._api.image.augmentation import random_crop
from tfcompat._api.image.geometry import extract_image_patches
from tfcompat._api.math.elementwise import (
    ceil,
    floordiv,
    floormod,
    is_finite,
    is_inf,
    is_nan,
    log,
    log1p,
    logical_xor,
)
from tfcompat._api.math.elementwise import floormod as mod
from tfcompat._api.parsing.codec import parse_tensor, serialize_tensor
from tfcompat._api.parsing.csv import decode_csv_v1 as decode_csv
from tfcompat._api.parsing.files import matching_files, read_file, write_file
from tfcompat._api.parsing.raw_bytes import decode_raw_v1 as decode_raw
from tfcompat._api.random.distributions import gamma as random_gamma
from tfcompat._api.random.distributions import multinomial, truncated_normal
from tfcompat._api.random.distributions import normal as random_normal
from tfcompat._api.random.distributions import poisson_v1 as random_poisson
from tfcompat._api.random.distributions import shuffle as random_shuffle
from tfcompat._api.random.distributions import uniform as random_uniform
from tfcompat._api.random.initializers import (
    glorot_normal_initializer,
    glorot_uniform_initializer,
    truncated_normal_initializer,
    variance_scaling_initializer,
)
from tfcompat._api.sparse.arranging import reorder as sparse_reorder
from tfcompat._api.sparse.arranging import sparse_to_dense
from tfcompat._api.sparse.arranging import to_dense as sparse_tensor_to_dense
from tfcompat._api.sparse.tensor import SparseTensorValue
from tfcompat._api.state.variable_scopes import (
    AUTO_REUSE,
    get_variable,
    get_variable_scope,
    variable_scope,
)
from tfcompat._api.state.variables import disable_resource_variables, enable_resource_variables
from tfcompat._api.state.variables_v1 import (
    assign,
    assign_add,
    assign_sub,
    global_variables,
    global_variables_initializer,
    local_variables,
    local_variables_initializer,
    tables_initializer,
    trainable_variables,
    variables_initializer,
)
from tfcompat._api.state.variables_v1 import (
    global_variables_initializer as initialize_all_variables,
)
from tfcompat._api.strings.patterns import regex_replace
from tfcompat._api.strings.strings import decode_base64, encode_base64
from tfcompat._api.strings.strings import join as string_join
from tfcompat._api.strings.strings import strip as string_strip
from tfcompat._api.strings.strings import to_hash_bucket_fast as string_to_hash_bucket_fast
from tfcompat._api.strings.strings import to_hash_bucket_strong as string_to_hash_bucket_strong
from tfcompat._api.v1.strings import reduce_join, string_split, substr
from tfcompat._api.v1.strings import to_hash_bucket as string_to_hash_bucket
from tfcompat._api.v1.strings import to_number as string_to_number
from tfcompat._graph.context import get_default_session
from tfcompat._graph.graph import (
    GraphKeys,
    add_to_collection,
    disable_eager_execution,
    enable_eager_execution,
    get_collection,
    get_default_graph,
    reset_default_graph,
)
from tfcompat._graph.session import InteractiveSession, Session
from tfcompat._ops.random.seeds import get_seed
from tfcompat._ops.random.seeds import set_seed as set_random_seed
from tfcompat._records.features import (
    FixedLenFeature,
    FixedLenSequenceFeature,
    SparseFeature,
    VarLenFeature,
)
from tfcompat._records.parsing import parse_example_v1 as parse_example
from tfcompat._records.parsing import parse_single_example_v1 as parse_single_example
from tfcompat._records.parsing import parse_single_sequence_example
from tfcompat._runtime import disable_v2_behavior, enable_v2_behavior
from tfcompat._values.shape import (
    Dimension,
    dimension_value,
    disable_v2_tensorshape,
    enable_v2_tensorshape,
)
from tfcompat.version import VERSION

__all__ = [
    "AUTO_REUSE",
    "VERSION",
    "AttrValue",
    "ConfigProto",
    "Dimension",
    "Event",
    "FixedLenFeature",
    "FixedLenSequenceFeature",
    "GPUOptions",
    "GraphDef",
    "GraphKeys",
    "HistogramProto",
    "InteractiveSession",
    "MetaGraphDef",
    "NameAttrList",
    "NodeDef",
    "Session",
    "SessionLog",
    "SparseFeature",
    "SparseTensorValue",
    "Summary",
    "SummaryMetadata",
    "TensorInfo",
    "VarLenFeature",
    "add_to_collection",
    "assign",
    "assign_add",
    "assign_sub",
    "ceil",
    "decode_base64",
    "decode_csv",
    "decode_raw",
    "dimension_value",
    "disable_eager_execution",
    "disable_resource_variables",
    "disable_v2_behavior",
    "disable_v2_tensorshape",
    "enable_eager_execution",
    "enable_resource_variables",
    "enable_v2_behavior",
    "enable_v2_tensorshape",
    "encode_base64",
    "extract_image_patches",
    "floordiv",
    "floormod",
    "get_collection",
    "get_default_graph",
    "get_default_session",
    "get_seed",
    "get_variable",
    "get_variable_scope",
    "global_variables",
    "global_variables_initializer",
    "glorot_normal_initializer",
    "glorot_uniform_initializer",
    "initialize_all_variables",
    "is_finite",
    "is_inf",
    "is_nan",
    "local_variables",
    "local_variables_initializer",
    "log",
    "log1p",
    "logical_xor",
    "matching_files",
    "mod",
    "multinomial",
    "parse_example",
    "parse_single_example",
    "parse_single_sequence_example",
    "parse_tensor",
    "placeholder",
    "placeholder_with_default",
    "py_func",
    "random_crop",
    "random_gamma",
    "random_normal",
    "random_poisson",
    "random_shuffle",
    "random_uniform",
    "read_file",
    "reduce_join",
    "regex_replace",
    "reset_default_graph",
    "serialize_tensor",
    "set_random_seed",
    "sparse_placeholder",
    "sparse_reorder",
    "sparse_tensor_to_dense",
    "sparse_to_dense",
    "string_join",
    "string_split",
    "string_strip",
    "string_to_hash_bucket",
    "string_to_hash_bucket_fast",
    "string_to_hash_bucket_strong",
    "string_to_number",
    "substr",
    "tables_initializer",
    "trainable_variables",
    "truncated_normal",
    "truncated_normal_initializer",
    "variable_scope",
    "variables_initializer",
    "variance_scaling_initializer",
    "write_file",
]

if TYPE_CHECKING:
    from tfcompat._protos import (
        AttrValue,
        ConfigProto,
        Event,
        GPUOptions,
        GraphDef,
        HistogramProto,
        MetaGraphDef,
        NameAttrList,
        NodeDef,
        SessionLog,
        Summary,
        SummaryMetadata,
        TensorInfo,
    )
    from tfcompat._v1_later import *  # noqa: F403

_namespace.install(__name__, messages=True, later="_v1_later.pyi")
