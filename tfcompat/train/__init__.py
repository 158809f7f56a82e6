"""The file formats that TensorFlow keeps under `tf.train`."""

from typing import TYPE_CHECKING

from tfcompat import _namespace
from tfcompat._api.state.variables_v1 import get_global_step, get_or_create_global_step
from tfcompat._models.bundle_writer import write_checkpoint
from tfcompat._models.checkpoint_manager import CheckpointManager, checkpoints_iterator
from tfcompat._models.checkpoint_state import (
    checkpoint_exists,
    get_checkpoint_state,
    latest_checkpoint,
    remove_checkpoint,
    update_checkpoint_state,
)
from tfcompat._models.checkpoints import (
    CheckpointReader,
    NewCheckpointReader,
    list_variables,
    load_checkpoint,
    load_variable,
)
from tfcompat._models.graph_files import write_graph
from tfcompat._models.meta_graphs import export_meta_graph
from tfcompat._models.object_checkpoints import (
    Checkpoint,
    CheckpointOptions,
    CheckpointView,
    TrackableView,
)
from tfcompat._models.saver import Saver, import_meta_graph
from tfcompat._models.warm_start import init_from_checkpoint
from tfcompat._records.events import summary_iterator

__all__ = [
    "BytesList",
    "Checkpoint",
    "CheckpointManager",
    "CheckpointOptions",
    "CheckpointReader",
    "CheckpointView",
    "Example",
    "Feature",
    "FeatureList",
    "FeatureLists",
    "Features",
    "FloatList",
    "Int64List",
    "NewCheckpointReader",
    "Saver",
    "SaverDef",
    "SequenceExample",
    "TrackableView",
    "checkpoint_exists",
    "checkpoints_iterator",
    "export_meta_graph",
    "get_checkpoint_state",
    "get_global_step",
    "get_or_create_global_step",
    "import_meta_graph",
    "init_from_checkpoint",
    "latest_checkpoint",
    "list_variables",
    "load_checkpoint",
    "load_variable",
    "remove_checkpoint",
    "summary_iterator",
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
        SaverDef,
        SequenceExample,
    )
    from tfcompat.train import experimental as experimental

_namespace.install(__name__, messages=True)
