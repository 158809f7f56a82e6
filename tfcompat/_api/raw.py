"""Makes the `tf.raw_ops` function of any op in the table, from its signature."""

from __future__ import annotations

import collections
import inspect
import keyword
from collections.abc import Callable
from typing import Any

from tfcompat import _ops
from tfcompat._graph import registry, signatures
from tfcompat._graph.apply import apply_all, perform
from tfcompat._graph.signatures import REQUIRED, Signature
from tfcompat._values.shape import TensorShape

# The arguments that TensorFlow's Python functions name otherwise than the ops do.
_RENAMED = {
    **{
        op: {"reduction_indices": "axis"}
        for op in ("All", "Any", "Max", "Mean", "Min", "Prod", "Sum", "EuclideanNorm")
    },
    "ExpandDims": {"dim": "axis"},
    "Select": {"t": "x", "e": "y"},
    "Split": {"split_dim": "axis"},
    "SplitV": {"split_dim": "axis"},
    "Squeeze": {"squeeze_dims": "axis"},
    "Where": {"input": "condition"},
}


def _python_name(op_type: str, name: str) -> str:
    name = _RENAMED.get(op_type, {}).get(name, name)
    return f"{name}_" if keyword.iskeyword(name) else name


def _shown(default: Any) -> Any:
    if isinstance(default, TensorShape):
        return default.as_list() if default else None
    if isinstance(default, list):
        return list(map(_shown, default))
    if isinstance(default, float):
        return float(f"{default:g}")  # It was stored as a float32.
    return default.decode() if isinstance(default, bytes) else default


def _python_signature(op_type: str, signature: Signature, attrs: list[str]) -> inspect.Signature:
    defaults = {key: signature.attrs[key].default for key in attrs}
    required = [a.name for a in signature.inputs] + [k for k in attrs if defaults[k] is REQUIRED]
    optional = {key: _shown(value) for key, value in defaults.items() if value is not REQUIRED}
    every = dict.fromkeys(required, inspect.Parameter.empty) | optional | {"name": None}
    return inspect.Signature(
        [
            inspect.Parameter(
                _python_name(op_type, key), inspect.Parameter.KEYWORD_ONLY, default=default
            )
            for key, default in every.items()
        ]
    )


def function_for(op_type: str) -> Callable[..., Any] | None:
    """The function for an op, or None if tfcompat cannot run it."""
    signature = signatures.find(op_type)
    if signature is None or registry.find(op_type) is None:
        return None
    inferred = {name for a in signature.inputs for name in (a.type_attr, a.count_attr)}
    attrs = [key for key in signature.attrs if key not in inferred]
    python_signature = _python_signature(op_type, signature, attrs)
    names = [argument.name for argument in signature.outputs]
    outputs = collections.namedtuple(op_type, names, rename=True)  # type: ignore[misc]

    def function(*positional: Any, **keywords: Any) -> Any:
        if positional:
            raise TypeError(f"{op_type} only takes keyword arguments: {python_signature}.")
        given = python_signature.bind(**keywords).arguments
        inputs = [given[_python_name(op_type, argument.name)] for argument in signature.inputs]
        options = {
            key: given[name]
            for key in [*attrs, "name"]
            if (name := _python_name(op_type, key)) in given
        }
        if not names:
            return perform(op_type, *inputs, **options)
        flat = apply_all(op_type, *inputs, **options)
        sizes = {
            a.count_attr or a.type_attr: v for a, v in zip(signature.inputs, inputs, strict=True)
        }
        grouped = []
        for argument in signature.outputs:
            key = argument.count_attr or argument.type_attr
            size = sizes.get(key, options.get(key, 0)) if argument.is_list else 1
            count = size if isinstance(size, int) else len(size)
            grouped.append(flat[:count] if argument.is_list else flat[0])
            flat = flat[count:]
        return outputs(*grouped) if len(names) > 1 else grouped[0]

    function.__name__ = function.__qualname__ = op_type
    function.__doc__ = f"Apply TensorFlow's op {op_type}. It takes keywords only."
    function.__signature__ = python_signature  # type: ignore[attr-defined]
    return function


def generated(name: str) -> Callable[..., Any] | None:
    """An op's function as TensorFlow's `gen_*_ops` modules have it: snake case, and positional."""
    wanted = name.replace("_", "")
    op_type = next((each for each in _ops.modules() if each.lower() == wanted), None)
    if op_type is None or (raw := function_for(op_type)) is None:
        return None
    names = inspect.signature(raw).parameters

    def function(*positional: Any, **keywords: Any) -> Any:
        if len(positional) > len(names):
            raise TypeError(f"{name} takes at most {len(names)} arguments.")
        return raw(**dict(zip(names, positional, strict=False)), **keywords)

    return function
