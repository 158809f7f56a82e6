"""Parses serialized Examples and SequenceExamples into tensors."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from tfcompat._api.array import shapes
from tfcompat._graph.apply import apply_all
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._records import request
from tfcompat._records.composites import assemble
from tfcompat._records.request import Request
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor

Features: TypeAlias = Mapping[str, Any]
Parsed: TypeAlias = dict[str, Any]

_NO_NAMES = np.empty(0, object)


def _records(serialized: Any, *requests: Request) -> Tensor:
    if hasattr(serialized, "SerializeToString"):
        raise TypeError("Expected serialized bytes, not a message. Call its SerializeToString().")
    tensor = convert_to_tensor(serialized, dtype_hint="string", name="serialized")
    if tensor.dtype is not dtypes.string:
        raise ValueError(f"`serialized` must hold strings, but its dtype is {tensor.dtype.name}.")
    if tensor.shape.rank is None and any(each.ragged for each in requests):
        raise ValueError("`serialized` must have a statically known rank to parse ragged features.")
    return tensor


def _one_record(serialized: Any, batch_function: str) -> Tensor:
    tensor = _records(serialized)
    if tensor.shape.rank:
        raise ValueError(
            f"Input serialized must be a scalar, but has the shape {tensor.shape}. For a batch, "
            f"use tf.io.{batch_function}."
        )
    return shapes.ensure_shape(tensor, []) if tensor.shape.rank is None else tensor


def parse_example(
    serialized: Any, features: Features, example_names: Any = None, name: str | None = None
) -> Parsed:
    """Parse a vector of serialized Examples, or just one, to a tensor for each of `features`.

    `example_names`, one for each record, appear in errors.

    >>> import tfcompat as tf
    >>> records = [bytes.fromhex("0a0c0a0a0a016112051a030a0107"), b""]
    >>> parse_example(records, {"a": tf.io.FixedLenFeature([], tf.int64, -1)})["a"].numpy()
    array([ 7, -1])
    """
    if not features:
        raise ValueError(f"Argument `features` must name at least one feature, not {features!r}.")
    wanted = Request(features, request.IN_EXAMPLE)
    with name_scope_v1(name, "ParseExample", [serialized, example_names]):
        serialized = _records(serialized, wanted)
        outputs = iter(
            apply_all(
                "ParseExampleV2",
                serialized,
                _NO_NAMES if example_names is None else example_names,
                *wanted.keys(),
                wanted.defaults(),
                num_sparse=len(wanted.sparse),
                **wanted.attrs(""),
                name=name,
            )
        )
        stored = wanted.sparse_and_dense(outputs)
        stored |= wanted.ragged_tensors(outputs, 1, bool(serialized.shape.rank))
    return assemble(features, stored)


def parse_single_example(
    serialized: Any, features: Features, example_names: Any = None, name: str | None = None
) -> Parsed:
    """Parse one serialized Example. The tensors have no batch dimension."""
    with name_scope_v1(name, "ParseSingleExample", [serialized, example_names]):
        return parse_example(
            _one_record(serialized, "parse_example"), features, example_names, name
        )


def parse_example_v1(
    serialized: Any, features: Features, name: str | None = None, example_names: Any = None
) -> Parsed:
    """`tf.io.parse_example`, with TensorFlow 1's order of arguments."""
    return parse_example(serialized, features, example_names, name)


def parse_single_example_v1(
    serialized: Any, features: Features, name: str | None = None, example_names: Any = None
) -> Parsed:
    """`tf.io.parse_single_example`, with TensorFlow 1's order of arguments."""
    return parse_single_example(serialized, features, example_names, name)


def parse_sequence_example(
    serialized: Any,
    context_features: Features | None = None,
    sequence_features: Features | None = None,
    example_names: Any = None,
    name: str | None = None,
) -> tuple[Parsed, Parsed, Parsed]:
    """Parse a vector of serialized SequenceExamples.

    Return the context, the feature lists, and the lengths of the dense lists before padding.
    """
    with name_scope_v1(name, "ParseSequenceExample", [serialized, example_names]):
        return _parse_sequences(
            serialized, context_features, sequence_features, example_names, name
        )


def parse_single_sequence_example(
    serialized: Any,
    context_features: Features | None = None,
    sequence_features: Features | None = None,
    example_name: Any = None,
    name: str | None = None,
) -> tuple[Parsed, Parsed]:
    """Parse one serialized SequenceExample. Return its context and its feature lists."""
    with name_scope_v1(name, "ParseSingleSequenceExample", [serialized, example_name]):
        record = _one_record(serialized, "parse_sequence_example")
        return _parse_sequences(record, context_features, sequence_features, example_name, name)[:2]


def _parse_sequences(
    serialized: Any,
    context_features: Features | None,
    sequence_features: Features | None,
    names: Any,
    name: str | None,
) -> tuple[Parsed, Parsed, Parsed]:
    if not (context_features or sequence_features):
        raise ValueError("Both `context_features` and `sequence_features` are empty; give one.")
    context = Request(context_features, request.IN_CONTEXT)
    lists = Request(sequence_features, request.IN_FEATURE_LISTS)
    for key, dense in lists.dense.items():
        if dense.default is not None:
            raise ValueError(f"The feature list {key!r} can have no default_value: it pads with 0.")
    optional = [(sequence_features or {})[key].allow_missing for key in lists.dense]
    with name_scope_v1(name, "ParseSequenceExample", [serialized]):
        serialized = _records(serialized, context, lists)
        outputs = iter(
            apply_all(
                "ParseSequenceExampleV2",
                serialized,
                _NO_NAMES if names is None else names,
                *context.keys(),
                *lists.keys(),
                np.array(optional, bool),
                context.defaults(),
                Ncontext_sparse=len(context.sparse),
                Nfeature_list_sparse=len(lists.sparse),
                Nfeature_list_dense=len(lists.dense),
                feature_list_dense_types=[dense.dtype for dense in lists.dense.values()],
                **context.attrs("context_"),
                **lists.attrs("feature_list_"),
                name=name,
            )
        )
        batched = bool(serialized.shape.rank)
        in_context = context.sparse_and_dense(outputs) | context.ragged_tensors(outputs, 1, batched)
        in_lists = lists.sparse_and_dense(outputs)
        lengths = dict(zip(lists.dense, request.take(outputs, len(lists.dense)), strict=True))
        in_lists |= lists.ragged_tensors(outputs, 2, batched)
    return assemble(context_features, in_context), assemble(sequence_features, in_lists), lengths
