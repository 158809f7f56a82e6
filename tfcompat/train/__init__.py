"""The file formats that TensorFlow keeps under `tf.train`."""

from typing import TYPE_CHECKING

from tfcompat import _namespace
from tfcompat._models.bundle_writer import write_checkpoint
from tfcompat._models.checkpoint_state import (
    checkpoint_exists,
    get_checkpoint_state,
    latest_checkpoint,
    update_checkpoint_state,
)
from tfcompat._models.checkpoints import (
    NewCheckpointReader,
    list_variables,
    load_checkpoint,
    load_variable,
)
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
    "NewCheckpointReader",
    "SequenceExample",
    "checkpoint_exists",
    "get_checkpoint_state",
    "latest_checkpoint",
    "list_variables",
    "load_checkpoint",
    "load_variable",
    "update_checkpoint_state",
    "write_checkpoint",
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
