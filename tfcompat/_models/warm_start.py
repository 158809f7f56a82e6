"""TensorFlow 1's `init_from_checkpoint`: variables whose initializers read a checkpoint."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from tfcompat._api.state.variable_scopes import stored_variables
from tfcompat._api.state.variables import Variable
from tfcompat._graph.apply import apply, build
from tfcompat._graph.operation import SymbolicTensor
from tfcompat._models.checkpoints import open_checkpoint
from tfcompat._values.tensor import EagerTensor


def _pairs(key: str, target: Any) -> Iterator[tuple[str, Variable]]:
    """The keys and variables that one entry of an assignment map stands for."""
    named = stored_variables()
    if not isinstance(target, str) or target in named:
        found = named[target] if isinstance(target, str) else target
        yield from ((key, each) for each in (found if isinstance(found, list) else [found]))
        return
    if not key.endswith("/"):
        raise ValueError(f"{target!r} is no variable of get_variable, and {key!r} is no scope.")
    scope = target[: target.rfind("/") + 1].removeprefix("/")
    for name in sorted(named):
        if name.startswith(scope):
            yield key.removeprefix("/") + name.removeprefix(scope), named[name]


def init_from_checkpoint(ckpt_dir_or_file: Any, assignment_map: Any) -> None:
    """Have variables start from a checkpoint's values: eager ones now, others when initialized.

    The map is from a key to a variable or its name, or from "scope/" to "scope/"; "/" is the root.
    """
    stored = open_checkpoint(ckpt_dir_or_file)
    entries = assignment_map.items() if isinstance(assignment_map, Mapping) else assignment_map
    for key, variable in [pair for entry in entries for pair in _pairs(*entry)]:
        if key not in stored:
            raise ValueError(f"Tensor {key} is not found in the checkpoint {stored.prefix}.")
        dtype, shape, _ = stored._entry(key)
        if not variable.shape.is_compatible_with(shape):
            raise ValueError(
                f"Shape of variable {variable.name} ({variable.shape}) doesn't match with shape "
                f"of tensor {key} ({shape})."
            )
        if not isinstance(handle := variable._handle, SymbolicTensor):
            variable.assign(EagerTensor(stored[key], dtype))
            continue
        with handle.graph.as_default(), handle.graph.control_dependencies(None):
            types, name = [variable.dtype.base_dtype], "checkpoint_initializer"
            value = apply("RestoreV2", stored.prefix, [key], [""], dtypes=types, name=name)
            value.set_shape(variable.shape)
            assign = "AssignVariableOp" if variable._is_resource else "Assign"
            variable._initializer, variable._initial_value = build(assign, handle, value), value
