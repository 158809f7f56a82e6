"""The file formats that TensorFlow keeps under `tf.train`."""

from typing import TYPE_CHECKING

from tfcompat import _namespace
from tfcompat._models.graph_files import write_graph

__all__ = [
    "BytesList",
    "Example",
    "Feature",
    "FeatureList",
    "FeatureLists",
    "Features",
    "FloatList",
    "Int64List",
    "SequenceExample",
    "write_graph",
]

if TYPE_CHECKING:
    from tfcompat._protos import (
        BytesList,
        Example,
        Feature,
        FeatureList,
        FeatureLists,
        Features,
        FloatList,
        Int64List,
        SequenceExample,
    )

_namespace.install(__name__, messages=True)
