"""Products of matrices and tensors."""

from __future__ import annotations

import itertools
import math
import re
from typing import Any

from tfcompat._api.array import creation, indexing, joining, shapes, sizes
from tfcompat._api.dispatch import dispatching
from tfcompat._api.math import reductions
from tfcompat._graph.apply import apply, apply_all
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._graph.inference import static_value
from tfcompat._graph.scopes import name_scope_v1
from tfcompat._values import dtypes
from tfcompat._values.tensor import Tensor


@dispatching
def matmul(
    a: Any,
    b: Any,
    transpose_a: bool = False,
    transpose_b: bool = False,
    adjoint_a: bool = False,
    adjoint_b: bool = False,
    a_is_sparse: bool = False,
    b_is_sparse: bool = False,
    output_type: Any = None,
    grad_a: bool = False,
    grad_b: bool = False,
    name: str | None = None,
) -> Tensor:
    """Multiply matrices. Leading axes are broadcast. `*_is_sparse` and `grad_*` are only hints."""
    if (transpose_a and adjoint_a) or (transpose_b and adjoint_b):
        raise ValueError("Only one of `transpose` and `adjoint` can be True for a matrix.")
    with name_scope_v1(name, "MatMul", [a, b]) as scope:
        a = convert_to_tensor(a, name="a")
        b = convert_to_tensor(b, dtype_hint=a.dtype.base_dtype, name="b")
        ranks = a.shape.with_rank_at_least(2).rank, b.shape.with_rank_at_least(2).rank
        turn_a, turn_b = bool(transpose_a or adjoint_a), bool(transpose_b or adjoint_b)
        typed = output_type is not None and not output_type == a.dtype == b.dtype
        plain = ranks == (2, 2) and not typed  # MatMul transposes, and the others take adjoints.
        if a.dtype.is_complex:
            a = apply("Conj", a) if (adjoint_a if plain else transpose_a) else a
            b = apply("Conj", b) if (adjoint_b if plain else transpose_b) else b
        if plain:
            mixed = {a.dtype, b.dtype} == {dtypes.bfloat16, dtypes.float32}
            op_type = "SparseMatMul" if mixed else "MatMul"
            return apply(op_type, a, b, transpose_a=turn_a, transpose_b=turn_b, name=scope)
        op_type, options = (
            ("BatchMatMulV3", {"Tout": output_type}) if typed else ("BatchMatMulV2", {})
        )
        return apply(op_type, a, b, adj_x=turn_a, adj_y=turn_b, name=scope, **options)


def matvec(
    a: Any,
    b: Any,
    transpose_a: bool = False,
    adjoint_a: bool = False,
    a_is_sparse: bool = False,
    b_is_sparse: bool = False,
    name: str | None = None,
) -> Tensor:
    """Multiply matrices by vectors."""
    with name_scope_v1(name, "MatVec", [a, b]):
        product = matmul(a, shapes.expand_dims(b, -1), transpose_a, adjoint_a=adjoint_a)
        return shapes.squeeze(product, -1)


def cross(a: Any, b: Any, name: str | None = None) -> Tensor:
    """Return the cross products of vectors of three."""
    return apply("Cross", a, b, name=name)


def _as_matrix(tensor: Tensor, axes: Any, summed_first: bool) -> tuple[Tensor, Any]:
    """The tensor with the summed axes as one and the free ones as another, and their sizes."""
    axes = shapes.reshape(convert_to_tensor(axes, dtypes.int32), [-1])
    constant, rank = static_value(axes), sizes.rank_of(tensor)
    if constant is not None and isinstance(rank, int):
        summed: Any = [range(rank)[axis] for axis in constant.tolist()]
        free: Any = [axis for axis in range(rank) if axis not in summed]
        own = [[sizes.size_at(tensor, axis) for axis in each] for each in (free, summed)]
        counts: list[Any] = [math.prod(each) for each in own]
        order = summed + free if summed_first else free + summed
    else:
        summed = axes % rank
        free = apply_all("ListDiff", creation.range(rank), summed)[0]
        own = [indexing.gather(shapes.shape(tensor), each) for each in (free, summed)]  # type: ignore[misc]
        counts = list(map(reductions.reduce_prod, own))
        order = joining.concat([summed, free] if summed_first else [free, summed], 0)
    matrix = shapes.reshape(joining.transpose(tensor, order), counts[:: -1 if summed_first else 1])
    return matrix, convert_to_tensor(own[0], dtypes.int32)


def tensordot(a: Any, b: Any, axes: Any, name: str | None = None) -> Tensor:
    """Sum products over two lists of axes, or over the last `axes` of `a` and the first of `b`."""
    with name_scope_v1(name, "Tensordot", [a, b]) as scope:
        a, b = convert_to_tensor(a, name="a"), convert_to_tensor(b, name="b")
        if not isinstance(axes, list | tuple) and convert_to_tensor(axes).shape.rank == 0:
            count = sizes.known(axes)
            if not 0 <= count <= (a.shape.rank if a.shape else count):
                raise ValueError(f"Cannot sum over {count} axes of the shape {a.shape}.")
            axes = list(range(-count, 0)), list(range(count))
        counts = {convert_to_tensor(axes[i]).shape.num_elements() for i in (0, -1)} - {None}
        if len(counts) > 1 or (isinstance(axes, list | tuple) and len(axes) != 2):
            raise ValueError(f"`axes` must be a number, or two lists of one length; got {axes}.")
        (left, rows), (right, columns) = _as_matrix(a, axes[0], False), _as_matrix(b, axes[1], True)
        return shapes.reshape(matmul(left, right), joining.concat([rows, columns], 0), scope)


def _pairing_cost(terms: list[str], lengths: dict[str, int], output: str, pair: Any) -> Any:
    """The size and the labels of the product of two terms."""
    needed = output + "".join(term for at, term in enumerate(terms) if at not in pair)
    kept = [label for label in dict.fromkeys(terms[pair[0]] + terms[pair[1]]) if label in needed]
    return math.prod(lengths.get(label, 8) for label in kept), "".join(kept), pair


def einsum(equation: str, *inputs: Any, **kwargs: Any) -> Tensor:
    """Sum products as an equation such as "ij,jk->ik" says. The keywords are name and optimize.

    Several inputs are multiplied in pairs, the smallest result first, whatever `optimize` is.
    """
    if unknown := kwargs.keys() - {"name", "optimize"}:
        raise TypeError(f"Invalid keyword arguments for einsum: {', '.join(sorted(unknown))}.")
    short = equation.replace(" ", "").replace("...", "_")
    if not re.fullmatch(r"[a-zA-Z,_]*(->[a-zA-Z_]*)?", short) or "_" in equation:
        raise ValueError(f"Indices have incorrect format: {equation!r}.")
    given, arrow, output = short.partition("->")
    terms = given.split(",")
    if not arrow:  # The labels that come once, in alphabetical order.
        output = "_" * ("_" in given) + "".join(
            sorted(x for x in given if given.count(x) == 1 and x.isalpha())
        )
    if len(terms) != len(inputs):
        raise ValueError(f"Got {len(inputs)} arguments for {equation!r}, expecting {len(terms)}.")
    if len({*output} & {*given, "_"}) < len(output):
        raise ValueError(f"Each output label of {equation!r} must be an input's, and come once.")

    def step(labels: list[str], result: str, operands: list[Any]) -> Tensor:
        text = f"{','.join(labels)}->{result}".replace("_", "...")
        return apply("Einsum", operands, equation=text)

    with name_scope_v1(kwargs.get("name"), "einsum", inputs):
        tensors = list(inputs) if len(inputs) < 3 else list(map(convert_to_tensor, inputs))
        while len(tensors) > 2:
            lengths = {
                label: size
                for term, tensor in zip(terms, tensors, strict=True)
                if tensor.shape.rank == len(term)
                for label, size in zip(term, tensor.shape, strict=True)
                if size
            }
            pairs = itertools.combinations(range(len(terms)), 2)
            _, kept, (i, j) = min(_pairing_cost(terms, lengths, output, pair) for pair in pairs)
            tensors.append(
                step([terms.pop(j), terms.pop(i)], kept, [tensors.pop(j), tensors.pop(i)])
            )
            terms.append(kept)
        return step(terms, output, tensors)
