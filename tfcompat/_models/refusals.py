"""What savers, exporters and loaders refuse to do."""

from __future__ import annotations

from typing import Any

from tfcompat import errors
from tfcompat._graph.context import executing_eagerly


def refuse(function: str, **options: Any) -> None:
    """Raise for any option that was set."""
    if given := [name for name, value in options.items() if value]:
        raise NotImplementedError(f"tfcompat's {function} does not support {', '.join(given)}.")


def refuse_lost_state(keys: list[str]) -> None:
    if keys:
        raise errors.UnimplementedError(
            None,
            None,
            f"Saving this graph would lose state that is not in a variable, such as {keys[0]!r}. "
            "tf.saved_model.edit_signatures changes a model and keeps all of it.",
        )


def refuse_eager() -> None:
    if executing_eagerly():
        raise RuntimeError(
            "Exporting and importing meta graphs needs a graph: use "
            "`with tf.Graph().as_default():`, or tf.compat.v1.disable_eager_execution()."
        )
