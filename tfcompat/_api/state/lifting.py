"""The first value of a variable that is made inside a traced function."""

from __future__ import annotations

from typing import Any

from tfcompat._graph import executor, tracing
from tfcompat._graph.apply import eager_value
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.function import Function, needed
from tfcompat._graph.operation import SymbolicTensor
from tfcompat._values.tensor import EagerTensor, Tensor


def _computed(tensor: Tensor) -> Tensor:
    """A tensor's value, for the arguments of the calls that are being traced."""
    if not isinstance(tensor, SymbolicTensor):
        return tensor
    inputs = [op.outputs[0] for op in needed([], [tensor]) if op.type == "Placeholder"]
    given: list[Any] = [
        (getattr(each.graph, "examples", None) or {}).get(id(each)) for each in inputs
    ]
    if any(each is None for each in given):
        raise ValueError(
            "A variable's initial value depends on a tensor that has no value yet. Call the "
            "function with tensors rather than specs, or make the variable outside it."
        )
    plan = executor.compile(Function(tensor.graph, "initial_value", inputs, [tensor], []))
    (array,) = plan.run(*(eager_value(_computed(each)) for each in given))
    return EagerTensor(array, tensor.dtype.base_dtype)


def first_value(initial_value: Any, dtype: Any) -> Any:
    """What to make the variable from, outside all functions."""
    home = tracing.home_graph()
    if not isinstance(home, tracing.FunctionGraph):  # It is in a branch or a loop of a tf.Graph.
        return initial_value
    if home.examples is None:
        raise ValueError(
            "A traced function may create a tf.Variable only on its first call, and only once: "
            "a tf.function only supports singleton tf.Variables. Create it outside the function, "
            "or only while it does not exist yet."
        )
    home.made_variables = True
    value = initial_value() if callable(initial_value) else initial_value
    return _computed(convert_to_tensor(value, dtype))
