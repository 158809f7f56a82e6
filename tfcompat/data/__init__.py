"""Input pipelines."""

from typing import TYPE_CHECKING

from tfcompat import _namespace
from tfcompat._data.dataset import Dataset
from tfcompat._data.graph_iterators import (
    get_output_classes,
    get_output_shapes,
    get_output_types,
    make_initializable_iterator,
    make_one_shot_iterator,
)
from tfcompat._data.iterators import Iterator, NumpyIterator
from tfcompat._data.nodes import AUTOTUNE
from tfcompat._data.nodes import INFINITE as INFINITE_CARDINALITY
from tfcompat._data.nodes import UNKNOWN as UNKNOWN_CARDINALITY
from tfcompat._data.options import Options, ThreadingOptions
from tfcompat._data.readers import FixedLengthRecordDataset, TextLineDataset, TFRecordDataset
from tfcompat._data.structure import DatasetSpec

__all__ = [
    "AUTOTUNE",
    "INFINITE_CARDINALITY",
    "UNKNOWN_CARDINALITY",
    "Dataset",
    "DatasetSpec",
    "FixedLengthRecordDataset",
    "Iterator",
    "NumpyIterator",
    "Options",
    "TFRecordDataset",
    "TextLineDataset",
    "ThreadingOptions",
    "get_output_classes",
    "get_output_shapes",
    "get_output_types",
    "make_initializable_iterator",
    "make_one_shot_iterator",
]

if TYPE_CHECKING:
    import tfcompat.data.experimental
    import tfcompat.data.ray

    experimental, ray = tfcompat.data.experimental, tfcompat.data.ray

_namespace.install(__name__)
