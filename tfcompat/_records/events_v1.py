"""TensorFlow 1's summaries: nodes whose values go to a FileWriter."""

from __future__ import annotations

import contextlib
import re
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any, ClassVar

from tfcompat import _protos
from tfcompat._graph import context
from tfcompat._graph.apply import apply
from tfcompat._graph.constants import constant, convert_to_tensor
from tfcompat._graph.graph import GraphKeys, get_default_graph
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._records import events, events_plugins, events_writers
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor

Keys = Iterable[str] | None


def _clean(name: str) -> str:
    return re.sub(r"[^-/\w.]", "_", name).lstrip("/")


@contextlib.contextmanager
def _tagged(name: str, family: str | None) -> Iterator[tuple[str, str]]:
    prefix = "" if family is None else f"{_clean(family)}/"
    with name_scope_v1(prefix + _clean(name)) as scope:
        yield prefix + scope.rstrip("/"), scope


def _collect(summary: Tensor, collections: Keys) -> Tensor:
    if context.state.graph is not None:
        keys = [GraphKeys.SUMMARIES] if collections is None else collections
        context.state.graph.add_to_collections(keys, summary)
    return summary


def _node(
    op_type: str, name: str, family: str | None, collections: Keys, *inputs: Any, **attrs: Any
) -> Tensor:
    with _tagged(name, family) as (tag, scope):
        return _collect(apply(op_type, tag, *inputs, name=scope, **attrs), collections)


def _forwarded(write: Callable[..., Any], name: str, family: str | None, *a: Any, **k: Any) -> bool:
    """Eagerly, with a default writer and step, these write as TensorFlow 2's functions do."""
    graph = context.state.graph
    if (graph is not None and not graph.building_function) or not events_writers.is_ready():
        return False
    outer = context.state.eager_scope if graph is None else f"{graph.get_name_scope()}/"
    parts = [family, outer.strip("/"), family, name] if family else [outer.strip("/"), name]
    with name_scope_v1(""):
        write("/".join(filter(None, parts)), *a, **k)
    return True


def scalar(name: str, tensor: Any, collections: Keys = None, family: str | None = None) -> Tensor:
    if _forwarded(events_plugins.scalar, name, family, tensor):
        return constant(b"")
    return _node("ScalarSummary", name, family, collections, tensor)


def histogram(
    name: str, values: Any, collections: Keys = None, family: str | None = None
) -> Tensor:
    if _forwarded(events_plugins.histogram, name, family, values):
        return constant(b"")
    return _node("HistogramSummary", name, family, collections, values)


def image(
    name: str,
    tensor: Any,
    max_outputs: int = 3,
    collections: Keys = None,
    family: str | None = None,
) -> Tensor:
    if _forwarded(events_plugins.image, name, family, tensor, max_outputs=max_outputs):
        return constant(b"")
    return _node("ImageSummary", name, family, collections, tensor, max_images=max_outputs)


def audio(
    name: str,
    tensor: Any,
    sample_rate: Any,
    max_outputs: int = 3,
    collections: Keys = None,
    family: str | None = None,
) -> Tensor:
    clips = convert_to_tensor(tensor)
    with_channels = clips[..., None] if clips.shape.rank == 2 else clips
    if _forwarded(
        events_plugins.audio, name, family, with_channels, sample_rate, None, max_outputs
    ):
        return constant(b"")
    rate = convert_to_tensor(sample_rate, dtypes.float32)
    return _node("AudioSummaryV2", name, family, collections, clips, rate, max_outputs=max_outputs)


def tensor_summary(
    name: str,
    tensor: Any,
    summary_description: str | None = None,
    collections: Keys = None,
    summary_metadata: Any = None,
    family: str | None = None,
    display_name: str | None = None,
) -> Tensor:
    """A summary of any tensor, for the plugin that `summary_metadata` names."""
    more = _protos.SummaryMetadata(
        summary_description=summary_description, display_name=display_name
    )
    given = b"" if summary_metadata is None else summary_metadata.SerializeToString()
    metadata = given + more.SerializeToString()
    return _node("TensorSummaryV2", name, family, collections, tensor, metadata)


def text(name: str, tensor: Any, collections: Keys = None) -> Tensor:
    if tensor.dtype is not dtypes.string:
        raise ValueError(f"Expected a tensor of strings for {name!r}, not {tensor.dtype.name}.")
    if _forwarded(events_plugins.text, name, None, tensor):
        return constant(b"")
    metadata = _protos.SummaryMetadata(plugin_data={"plugin_name": "text"})
    return tensor_summary(name, tensor, None, collections, metadata)


def _need_graph(function: str) -> None:
    if context.executing_eagerly():
        raise RuntimeError(f"{function} needs a graph. Eagerly, use tf.summary's own functions.")


def merge(inputs: Iterable[Any], collections: Keys = None, name: str | None = None) -> Tensor:
    """One summary with the values of several, whose tags must differ."""
    _need_graph("merge")
    with name_scope_v1(name and _clean(name), "Merge"):
        return _collect(apply("MergeSummary", list(inputs), name=name), collections or ())


def merge_all(
    key: str = GraphKeys.SUMMARIES, scope: str | None = None, name: str | None = None
) -> Tensor | None:
    """Merge the default graph's summaries. Return None if it has none."""
    _need_graph("merge_all")
    found = get_default_graph().get_collection(key, scope)
    return merge(found, name=name) if found else None


class FileWriterCache:
    """One FileWriter for each directory."""

    _writers: ClassVar[dict[Any, events.FileWriter]] = {}
    _lock = threading.Lock()

    @staticmethod
    def get(logdir: Any) -> events.FileWriter:
        with FileWriterCache._lock:
            if logdir not in FileWriterCache._writers:
                FileWriterCache._writers[logdir] = events.FileWriter(logdir, get_default_graph())
            return FileWriterCache._writers[logdir]

    @staticmethod
    def clear() -> None:
        with FileWriterCache._lock:
            while FileWriterCache._writers:
                FileWriterCache._writers.popitem()[1].close()
