"""tf.while_loop."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from tfcompat._api.array import shapes
from tfcompat._api.control.branches import as_predicate
from tfcompat._graph import tracing
from tfcompat._graph.apply import apply
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.context import state
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._graph.tracing import FunctionGraph
from tfcompat._values import nest
from tfcompat._values.shape import TensorShape
from tfcompat._values.specs import CompositeTensor, TypeSpec, assemble, components_of, spec_of


def as_variable(value: Any, like: TypeSpec | None = None) -> Any:
    """A leaf of a loop's variables as a tensor or a composite."""
    if isinstance(value, CompositeTensor):
        return value
    return convert_to_tensor(value, dtype_hint=like and like.dtype)


def invariant(value: Any, shape: Any = None) -> TypeSpec:
    """The spec that a variable keeps throughout a loop."""
    spec = spec_of(value)
    if shape is None:
        return spec
    wider = shape if isinstance(shape, TypeSpec) else spec._with_shape(TensorShape(shape))
    if not wider.is_compatible_with(spec):
        raise ValueError(f"The shape invariant {shape} does not fit the initial value, a {spec}.")
    return wider


def _after(spec: TypeSpec, value: Any, label: str) -> TypeSpec:
    """The spec of a variable after a loop, whose body gives it `value`."""
    found = spec_of(value)
    if (wider := spec.most_specific_common_supertype([found])) is None:
        raise TypeError(f"{label} is a {spec} before the loop, but a {found} after one iteration.")
    pairs = zip(wider._component_specs, spec._component_specs, strict=True)
    if not all(after.shape.is_subtype_of(before.shape) for after, before in pairs):
        raise ValueError(
            f"{label} has the shape {spec.shape} before the loop, but {found.shape} after one "
            "iteration. To let it vary, give a less specific shape in `shape_invariants`."
        )
    return wider


def loop(
    goes_on: Callable[..., Any],
    step: Callable[..., Sequence[Any]],
    start: Sequence[Any],
    specs: Sequence[TypeSpec],
    labels: Sequence[str],
    name: str | None = None,
    parallel_iterations: int = 10,
) -> list[Any]:
    """Add a While, which applies `step` to flat variables, from `start`, as long as `goes_on`."""
    test, body = FunctionGraph("cond", inline=True), FunctionGraph("body", inline=True)
    with test.as_default():
        verdict = as_predicate(goes_on(*map(test.parameter, specs)))
    with body.as_default():
        results = list(map(as_variable, step(*map(body.parameter, specs)), specs))
    final = list(map(_after, specs, results, labels))
    functions = {"cond": test.finish([verdict]), "body": body.finish(results)}
    carried = tracing.share_captures(*functions.values())  # They go round the loop unchanged.
    functions["body"].outputs += carried
    sizes = [part.shape for spec in specs for part in spec._component_specs]
    op = tracing.call_op(
        "While" if any(each.stateful for each in functions.values()) else "StatelessWhile",
        [*(part for value in start for part in components_of(value)), *carried],
        output_shapes=[*sizes, *(tensor.shape for tensor in carried)],
        parallel_iterations=parallel_iterations,
        name=name,
        **functions,
    )
    return assemble(final, map(shapes.identity, op.outputs[: len(sizes)]))


def _up_to(structure: Any, value: Any) -> list[Any]:
    """What `value` has where `structure` has its leaves. That may be a list, such as a shape."""
    if not nest.is_nested(structure):
        return [value]
    ours, theirs = nest._children(structure, False), nest._children(value, False)
    if ours is None or theirs is None or len(ours) != len(theirs):
        raise ValueError(f"Expected a structure like the loop's variables, not {value!r}.")
    return [leaf for pair in zip(ours, theirs, strict=True) for leaf in _up_to(*pair)]


def _as_sequence(result: Any, variables: Any) -> Any:
    """A body with one variable may return it bare."""
    if len(variables) == 1 and not (isinstance(result, list | tuple) and len(result) == 1):
        result = [result]
    nest.assert_same_structure(variables, result, check_types=False)
    return result


def _eager(cond: Any, body: Any, variables: Any, most: Any) -> Any:
    count, bare = 0, False
    while (most is None or count < most) and cond(*variables):
        result = body(*variables)
        variables, count = _as_sequence(result, variables), count + 1
        bare = variables is not result and most is None
    variables = nest.map_structure(as_variable, variables)
    return variables[0] if bare else variables


def while_loop(
    cond: Any,
    body: Any,
    loop_vars: Any,
    shape_invariants: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    maximum_iterations: Any = None,
    name: str | None = None,
) -> Any:
    """Replace `loop_vars` with what `body` returns for them, while `cond` holds for them.

    Iterations run in turn, within any `parallel_iterations`, and nothing is differentiated.
    """
    if not callable(cond) or not callable(body):
        raise TypeError("`cond` and `body` must be callable.")
    if parallel_iterations < 1:
        raise TypeError("`parallel_iterations` must be a positive integer.")
    if not nest.is_nested(loop_vars) or not loop_vars:
        raise ValueError("`loop_vars` must be a list or a tuple with at least one variable.")
    with name_scope_v1(name, "while", nest.flatten(loop_vars)) as scope:
        most = None if maximum_iterations is None else convert_to_tensor(maximum_iterations)
        if most is not None and most.shape.rank != 0:
            raise ValueError(f"`maximum_iterations` must be a scalar, not of shape {most.shape}.")
        if state.graph is None:
            return _eager(cond, body, loop_vars, most)
        start = list(map(as_variable, nest.flatten(loop_vars)))
        stated = (
            [None] * len(start) if shape_invariants is None else _up_to(loop_vars, shape_invariants)
        )
        specs, count = list(map(invariant, start, stated)), len(start)
        if most is not None:
            start.append(convert_to_tensor(0, most.dtype))
            specs.append(spec_of(start[-1]))

        def goes_on(*flat: Any) -> Any:
            verdict = as_predicate(cond(*nest.pack_sequence_as(loop_vars, flat[:count])))
            return verdict if most is None else apply("LogicalAnd", flat[-1] < most, verdict)

        def step(*flat: Any) -> list[Any]:
            result = body(*nest.pack_sequence_as(loop_vars, flat[:count]))
            return [*nest.flatten(_as_sequence(result, loop_vars)), *(n + 1 for n in flat[count:])]

        labels = [f"Loop variable {index}" for index in range(len(start))]
        results = loop(goes_on, step, start, specs, labels, scope, parallel_iterations)
        return nest.pack_sequence_as(loop_vars, results[:count])


def while_loop_v1(
    cond: Any,
    body: Any,
    loop_vars: Any,
    shape_invariants: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    name: str | None = None,
    maximum_iterations: Any = None,
    return_same_structure: bool = False,
) -> Any:
    """Like `tf.while_loop`, but a graph gives one variable bare, unless `return_same_structure`."""
    options = shape_invariants, parallel_iterations, back_prop, swap_memory, maximum_iterations
    result = while_loop(cond, body, loop_vars, *options, name)
    flat = nest.flatten(result)
    return flat[0] if len(flat) == 1 and state.graph and not return_same_structure else result
