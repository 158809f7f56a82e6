"""The signatures that tf.saved_model.load returns, which run in a session of their model."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from tfcompat import errors
from tfcompat._graph.constants import constant, convert_to_tensor
from tfcompat._graph.context import executing_eagerly
from tfcompat._graph.graph import Graph
from tfcompat._graph.session import Session
from tfcompat._models import view
from tfcompat._models.tensor_info import get_tensor_from_tensor_info
from tfcompat._values.shape import TensorShape
from tfcompat._values.specs import TensorSpec, components_of
from tfcompat._values.tensor import Tensor
from tfcompat._values.tensor_proto import make_ndarray


def _keywords(key: str, tensor: view.SignatureTensor) -> list[str]:
    """As in TensorFlow, a sparse or ragged input is passed as its dense components."""
    if tensor.kind == "sparse":
        return [f"{key}_{part}" for part in ("indices", "values", "dense_shape")]
    return [f"{key}_component_{index}" for index in range(len(tensor.components))] or [key]


class ConcreteFunction:
    """A signature of a loaded model. It can be called if tfcompat has all its ops."""

    def __init__(self, key: str, signature: view.Signature, session: Session, v1: bool) -> None:
        self._key, self._signature, self._session, self._v1 = key, signature, session, v1
        self._dense_inputs = {
            keyword: part
            for name, each in signature.inputs.items()
            for keyword, part in zip(_keywords(name, each), each.components or [each], strict=True)
        }

    @property
    def graph(self) -> Graph:
        return self._session.graph

    def _tensors(self, side: dict[str, view.SignatureTensor]) -> dict[str, Any]:
        with self.graph.as_default():
            found = {k: get_tensor_from_tensor_info(each.proto) for k, each in side.items()}
        for key, tensor in found.items():
            if isinstance(tensor, Tensor) and tensor.shape.is_compatible_with(side[key].shape):
                tensor.set_shape(side[key].shape)
        return found

    @functools.cached_property
    def _feeds(self) -> dict[str, Any]:
        return self._tensors(self._dense_inputs)

    @functools.cached_property
    def _fetches(self) -> dict[str, Any]:
        return self._tensors(self._signature.outputs)

    @property
    def inputs(self) -> list[Tensor]:
        return list(self._feeds.values())

    @property
    def outputs(self) -> list[Tensor]:
        return [part for each in self._fetches.values() for part in components_of(each)]

    @property
    def structured_input_signature(self) -> tuple[tuple[()], dict[str, Any]]:
        feeds = self._feeds.items()
        return (), {key: TensorSpec(t.shape, t.dtype.base_dtype, key) for key, t in feeds}

    @property
    def structured_outputs(self) -> dict[str, Any]:
        """Specs; for a TensorFlow 1 model, as in TensorFlow, the graph's tensors."""
        if self._v1:
            return dict(self._fetches)
        return {key: each.spec for key, each in self._signature.outputs.items()}

    @property
    def output_dtypes(self) -> dict[str, Any]:
        return {key: each.dtype for key, each in self._signature.outputs.items()}

    @property
    def output_shapes(self) -> dict[str, TensorShape]:
        return {key: each.shape for key, each in self._signature.outputs.items()}

    def _arguments(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
        keys, defaults = list(self._feeds), self._signature.proto.defaults
        if args and (kwargs or len(args) > 1 or len(keys) != 1):
            raise TypeError(f"{self._key} takes its inputs as keywords: {', '.join(keys)}.")
        given = {key: make_ndarray(value) for key, value in defaults.items()}
        given.update(zip(keys, args, strict=False), **kwargs)
        if set(given) != set(keys):
            raise TypeError(f"{self._key} takes the inputs {keys}, but got {sorted(given)}.")
        return given

    def __call__(self, /, *args: Any, **kwargs: Any) -> dict[str, Any]:
        if not executing_eagerly():
            raise errors.OperatorNotAllowedInGraphError(
                "A loaded signature can only be called eagerly. To add a model to a graph, use "
                "tf.compat.v1.saved_model.load."
            )
        feeds = {}
        for key, value in self._arguments(args, kwargs).items():
            tensor = self._feeds[key]
            try:
                feeds[tensor] = np.asarray(convert_to_tensor(value, tensor.dtype.base_dtype))
                tensor.shape.assert_is_compatible_with(feeds[tensor].shape)
            except (TypeError, ValueError) as error:
                spec = self.structured_input_signature[1][key]
                raise TypeError(f"The input {key!r} of {self._key} is a {spec}: {error}") from None
        fetches = {key: components_of(each) for key, each in self._fetches.items()}
        results = {}
        for key, values in self._session.run(fetches, feeds).items():
            parts = [constant(v, t.dtype) for v, t in zip(values, fetches[key], strict=True)]
            spec = self._signature.outputs[key].spec
            results[key] = spec._from_components(parts) if spec else parts[0]
        return results

    def __repr__(self) -> str:
        inputs = ", ".join(f"{k}: {v}" for k, v in self.structured_input_signature[1].items())
        outputs = {key: each.spec for key, each in self._signature.outputs.items()}
        return f"<ConcreteFunction (*, {inputs}) -> {outputs}>"
