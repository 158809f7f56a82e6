"""tf.cond, tf.case and tf.switch_case."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from tfcompat._api.array import shapes
from tfcompat._api.control import checks
from tfcompat._graph import tracing
from tfcompat._graph.apply import apply
from tfcompat._graph.constants import constant, convert_to_tensor
from tfcompat._graph.context import state
from tfcompat._graph.operation import Operation
from tfcompat._graph.scopes import control_dependencies, name_scope_v1
from tfcompat._graph.tracing import FunctionGraph
from tfcompat._values import arrays, dtypes, nest
from tfcompat._values.specs import TensorSpec, TypeSpec, assemble, spec_of
from tfcompat._values.tensor import Tensor

UNUSED: Any = object()
"""Stands for a result of a branch that nothing will look at, if that branch is taken."""


def filler(spec: TensorSpec) -> Tensor:
    """Some tensor that fits `spec`."""
    if spec.dtype is dtypes.variant:
        return apply("OptionalNone")
    return constant(arrays.zeros([size or 0 for size in spec.shape or ()], spec.dtype), spec.dtype)


def _common_spec(values: Sequence[Any], label: str) -> TypeSpec | None:
    used = [value for value in values if value is not UNUSED]
    if all(value is None for value in used):
        return None
    if any(value is None for value in used):
        raise ValueError(f"{label} is None in one branch, so it must be None in the others too.")
    first, *others = map(spec_of, used)
    if (spec := first.most_specific_common_supertype(others)) is None:
        found = " and ".join(map(str, (first, *others)))
        raise TypeError(f"{label} must have the same type in every branch, not {found}.")
    return spec


def choose(
    selector: Tensor,
    graphs: Sequence[FunctionGraph],
    results: Sequence[Sequence[Any]],
    labels: Sequence[str],
    name: str | None = None,
    by_index: bool = False,
) -> list[Any]:
    """Add an If, or a Case. Each graph has a tensor, composite, None or UNUSED for each label."""
    specs = list(map(_common_spec, zip(*results, strict=True), labels))
    functions = []
    for graph, values in zip(graphs, results, strict=True):
        returned: list[Any] = []
        with graph.as_default():
            for spec, value in zip(specs, values, strict=True):
                if spec:
                    returned += map(filler, spec._component_specs) if value is UNUSED else [value]
        functions.append(graph.finish(returned))
    parts = [part for spec in specs if spec for part in spec._component_specs]
    branches: Any = dict(zip(("then_branch", "else_branch"), functions, strict=False))
    op = tracing.call_op(
        "Stateless" * (not any(f.stateful for f in functions)) + ("Case" if by_index else "If"),
        selector,
        tracing.share_captures(*functions),
        Tout=[part.dtype.base_dtype for part in parts],
        output_shapes=[part.shape for part in parts],
        name=name,
        **({"branches": functions} if by_index else branches),
    )
    chosen = iter(assemble([spec for spec in specs if spec], map(shapes.identity, op.outputs)))
    return [spec and next(chosen) for spec in specs]


def _as_result(leaf: Any) -> Any:
    """An op gives True once it has run."""
    if isinstance(leaf, Operation):
        with control_dependencies([leaf]):
            return constant(True)
    return tracing.as_result(leaf)


def _trace(selector: Tensor, functions: Sequence[Any], name: str, by_index: bool = False) -> Any:
    graphs, results = [], []
    for function in functions:
        graphs.append(graph := FunctionGraph("branch", inline=True))
        with graph.as_default():
            results.append(nest.map_structure(_as_result, function()))
        nest.assert_same_structure(results[0], results[-1], check_types=False)
    flat = list(map(nest.flatten, results))
    labels = [f"Result {index}" for index in range(len(flat[0]))]
    return nest.pack_sequence_as(results[0], choose(selector, graphs, flat, labels, name, by_index))


def as_predicate(value: Any) -> Tensor:
    tensor = convert_to_tensor(value)
    return tensor if tensor.shape.rank == 0 else shapes.squeeze(tensor)


def cond(pred: Any, true_fn: Any = None, false_fn: Any = None, name: str | None = None) -> Any:
    """Return what `true_fn` or `false_fn` does. A graph traces both, and runs one."""
    if not callable(true_fn) or not callable(false_fn):
        raise TypeError("cond() needs two callables, true_fn and false_fn.")
    with name_scope_v1(name, "cond", [pred]) as scope:
        if state.graph is None or isinstance(pred, bool | np.bool_):
            return true_fn() if pred else false_fn()
        return _trace(as_predicate(pred), (true_fn, false_fn), scope)


def _unpacked(result: Any, strict: bool) -> Any:
    single = isinstance(result, list | tuple) and len(result) == 1
    return result[0] if single and not strict else result


def cond_v1(
    pred: Any,
    true_fn: Any = None,
    false_fn: Any = None,
    strict: bool = False,
    name: str | None = None,
    fn1: Any = None,
    fn2: Any = None,
) -> Any:
    """Like `tf.cond`, but a list of one result gives that result, unless `strict`."""
    return _unpacked(cond(pred, true_fn or fn1, false_fn or fn2, name), strict)


def _checked_pairs(given: Any, default: Any) -> list[tuple[Any, Callable[[], Any]]]:
    pairs = list(given.items() if isinstance(given, Mapping) else given)
    for pair in pairs:
        if not isinstance(pair, tuple) or len(pair) != 2 or not callable(pair[1]):
            raise TypeError(f"Each entry must be a pair that ends in a callable, not {pair!r}.")
    if default is not None and not callable(default):
        raise TypeError("`default` must be callable.")
    return pairs


def case(
    pred_fn_pairs: Any,
    default: Any = None,
    exclusive: bool = False,
    strict: bool = False,
    name: str = "case",
) -> Any:
    """Return what the function of the first true predicate does, or else `default`."""
    if not isinstance(pred_fn_pairs, list | tuple | Mapping):
        raise TypeError("`pred_fn_pairs` must be a list, a tuple or a dictionary.")
    pairs = _checked_pairs(pred_fn_pairs, default)
    with name_scope_v1(name, "case"):
        tests = [convert_to_tensor(test) for test, _ in pairs]
        if any(test.dtype is not dtypes.bool for test in tests):
            raise TypeError("Each predicate must be a tensor of tf.bool.")
        waits = []
        if exclusive or default is None:
            count = sum((apply("Cast", test, DstT=dtypes.int32) for test in tests), constant(0))
            for needed, holds, words in (
                (exclusive, count <= 1, "more than 1 condition"),
                (default is None, count >= 1, "none of the conditions"),
            ):
                if needed:
                    waits.append(checks.Assert(holds, [f"Input error: {words} evaluated as True"]))
        if default is None:
            default = pairs.pop()[1]
        for test, (_, function) in reversed(list(zip(tests, pairs, strict=False))):
            default = functools.partial(cond_v1, test, function, default, strict)
        with control_dependencies(waits):
            return default()


def switch_case(
    branch_index: Any, branch_fns: Any, default: Any = None, name: str = "switch_case"
) -> Any:
    """Return what the function at `branch_index` does; if there is none, `default` or the last."""
    if not isinstance(branch_index, Tensor) or not branch_index.dtype.is_integer:
        raise TypeError(f"`branch_index` must be an integer tensor, not {branch_index!r}.")
    if not branch_fns:
        raise ValueError("`branch_fns` must have at least one function.")
    if not isinstance(branch_fns, Mapping) and all(map(callable, branch_fns)):
        branch_fns = list(enumerate(branch_fns))
    by_index = dict(_checked_pairs(branch_fns, default))
    if sorted(by_index) != list(range(len(branch_fns))):
        raise ValueError(f"The branches must be numbered from 0 without gaps: {sorted(by_index)}.")
    functions = [by_index[index] for index in sorted(by_index)] + [default] * (default is not None)
    with name_scope_v1(name, "case", [branch_index]) as scope:
        if state.graph is None:
            index = int(branch_index)
            return functions[index if 0 <= index < len(functions) else -1]()
        return _trace(branch_index, functions, scope, by_index=True)
