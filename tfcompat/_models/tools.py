"""The functions of TensorFlow's `saved_model_utils`, which inspection scripts import."""

from __future__ import annotations

from typing import Any

from tfcompat import _protos
from tfcompat._models import view


def read_saved_model(saved_model_dir: Any) -> _protos.SavedModel:
    """Return a model's SavedModel message."""
    return view.parse_saved_model(saved_model_dir)


def get_saved_model_tag_sets(saved_model_dir: Any) -> list[list[str]]:
    """Return the tags of each of a model's graphs."""
    return [list(each.meta_info_def.tags) for each in read_saved_model(saved_model_dir).meta_graphs]


def get_meta_graph_def(saved_model_dir: Any, tag_set: str) -> _protos.MetaGraphDef:
    """Return the graph that has exactly the tags in `tag_set`, which commas separate."""
    return view.read(saved_model_dir).meta_graph(filter(None, tag_set.split(","))).proto
