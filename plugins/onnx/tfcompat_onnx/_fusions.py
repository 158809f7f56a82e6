"""Runs of TensorFlow's ops that are one op in ONNX."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from tfcompat.plugin import Node, Value
from tfcompat_onnx._graph import FUSIONS, Graph, listed, single
from tfcompat_onnx._layers import normalized

_ADDS = ("Add", "AddV2")
_DILATED = ("SpaceToBatchND", "ExpandDims", "Conv2D", "DepthwiseConv2dNative", "Squeeze")
_NORMS = ("FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3")


def _matches(g: Graph, value: Value, pattern: Any, found: dict[str, Value]) -> Iterator[Any]:
    """Each way in which `value` is computed as `pattern` says, as the values for its names.

    A pattern is a name, a number, or a tuple of an op and the patterns of its inputs. A
    reduction in it keeps its axes.
    """
    if isinstance(pattern, str):
        if found.get(pattern, value) is value:
            yield {**found, pattern: value}
    elif isinstance(pattern, float):
        if _scalar(value) is not None and math.isclose(_scalar(value), pattern, rel_tol=1e-6):
            yield found
    elif (node := g.sources.get(value)) and node.op.replace("AddV2", "Add") == pattern[0]:
        yield from _inputs_match(g, node, pattern, found) if node.attrs.get("keep_dims", 1) else ()


def _inputs_match(g: Graph, node: Node, pattern: Any, found: dict[str, Value]) -> Iterator[Any]:
    commutes = pattern[0] in ("Add", "Mul", "SquaredDifference")
    for first, *others in (node.inputs, node.inputs[::-1])[: 1 + commutes]:
        for more in _matches(g, first, pattern[1], found):
            yield from _matches(g, others[0], pattern[2], more) if others else [more]


def _scalar(value: Value) -> Any:
    return None if value.constant is None or value.constant.size != 1 else value.constant.item()


def _per_channel(x: Value, value: Value) -> Any:
    """A constant as a vector for the last axis of `x`, if it varies along no other."""
    array = value.constant
    if array is None or not x.shape or not x.shape[-1] or x.dtype != "float32":
        return None
    if array.ndim > len(x.shape) or math.prod(array.shape[:-1]) != 1:
        return None
    return np.broadcast_to(array.ravel(), x.shape[-1]) if array.size in (1, x.shape[-1]) else None


def _rescaled(g: Graph, x: Value, scale: Any, shift: Any) -> str | None:
    """Has the op that made `x` do the work, if nothing else needs `x` as it is."""
    if x not in g.scalable or g.uses[x] != 1 or not np.isfinite(scale).all():
        return None
    make = g.scalable[x]

    def again(more: Any, further: Any) -> str:
        return make(scale * more, shift * more + further)

    g.scalable[g.node.outputs[0]] = again
    return make(scale, shift)


def _affine(g: Graph, node: Node) -> str | None:
    if node.attrs.get("data_format") == "NCHW":
        return None
    x, other = node.inputs[:: -1 if node.inputs[0].constant is not None and node.op != "Sub" else 1]
    if (vector := _per_channel(x, other)) is None:
        return None
    ones, zeros = np.ones(len(vector), np.float32), np.zeros(len(vector), np.float32)
    if node.op != "Mul":
        return _rescaled(g, x, ones, -vector if node.op == "Sub" else vector)
    if made := _rescaled(g, x, vector, zeros):
        return made
    return (
        normalized(g, x, vector, zeros)
        if len(x.shape or ()) == 4 and _scalar(other) is None
        else None
    )


def _batch_norm(g: Graph, node: Node) -> Any:
    x, *others = node.inputs
    vectors = [_per_channel(x, value) for value in others]
    if (
        node.attrs["is_training"]
        or node.attrs["data_format"][1] == "C"
        or any(v is None for v in vectors)
    ):
        return None
    scale, offset, mean, variance = vectors
    scale = scale / np.sqrt(variance + np.float32(node.attrs["epsilon"]))
    made = _rescaled(g, x, scale, offset - mean * scale)
    return made and [made, *map(g.name, (*others[2:] * 2, 0.0))][: len(node.outputs)]


def _squeezed(g: Graph, node: Node) -> None:
    """A convolution along one axis ends in a Squeeze, through which its bias can go back."""
    (x,), axes = node.inputs, node.attrs["squeeze_dims"]
    if x in g.scalable and g.uses[x] == 1 and axes and not {-1, len(x.shape or ()) - 1} & {*axes}:
        make = g.scalable[x]
        g.scalable[node.outputs[0]] = lambda *change: g("Squeeze", make(*change), axes)


def _dilated(g: Graph, node: Node) -> str | None:
    """A convolution between SpaceToBatchND and its inverse is one with a dilated window."""
    chain, (value, block, crops) = list[Node](), node.inputs
    while (source := g.sources.get(value)) and source.op in _DILATED and len(chain) < 4:
        chain, value = [source, *chain], source.inputs[0]
    ops = [each.op.replace("DepthwiseConv2dNative", "Conv2D") for each in chain]
    is_line = ops == ["SpaceToBatchND", "ExpandDims", "Conv2D", "Squeeze"]
    if not is_line and ops[-2:] != ["SpaceToBatchND", "Conv2D"]:
        return None
    (x, same, pads), conv = chain[0 if is_line else -2].inputs, chain[-1 - is_line]
    rates, attrs = [1] * is_line + listed(block), conv.attrs
    if is_line and not {single(chain[1].inputs[1]), *chain[3].attrs["squeeze_dims"]} <= {1, -3}:
        return None
    plain = attrs["strides"] == attrs["dilations"] == [1] * 4 and attrs["padding"] == "VALID"
    if (
        not plain
        or attrs["data_format"] != "NHWC"
        or len(rates) != 2
        or listed(same) != listed(block)
    ):
        return None
    ends, explicit = g("Sub", g.longs(pads), g.longs(crops)), [0] * 4
    if (
        pads.constant is not None
        and crops.constant is not None
        and (pads.constant >= crops.constant).all()
    ):
        explicit, padded = (
            [0, 0] * is_line + (pads.constant - crops.constant).ravel().tolist(),
            g.name(x),
        )
    else:  # Negative padding crops.
        padded = g("Pad", x, g("Reshape", g("Transpose", ends), [-1]), "", [1, 2][: 2 - is_line])
    image, result = (
        Value(x.dtype, x.shape and (None, None, None, x.shape[-1])),
        Value(x.dtype, None),
    )
    g.names[image] = g("Unsqueeze", padded, [1]) if is_line else padded
    changes = {
        "dilations": [1, *rates, 1],
        "padding": "EXPLICIT",
        "explicit_paddings": [0, 0, *explicit, 0, 0],
    }
    g.add(Node(conv.op, {**attrs, **changes}, (image, conv.inputs[1]), (result,)))

    def finished(name: str) -> str:
        return g("Squeeze", name, [1]) if is_line else name

    if make := g.scalable.get(result):
        g.scalable[node.outputs[0]] = lambda *change: finished(make(*change))
    return finished(g.name(result))


def _gated(g: Graph, node: Node) -> str | None:
    found = next(_inputs_match(g, node, ("Mul", "x", ("Sigmoid", "gate")), {}), None)
    return found and g("Mul", found["x"], g("Sigmoid", found["gate"]))


_GELU = ("Mul", ("Mul", 0.5, "x"), ("Erfc", ("Mul", ("Neg", "x"), math.sqrt(0.5))))


def _gelu(g: Graph, node: Node) -> str | None:
    found = next(_inputs_match(g, node, _GELU, {}), None)
    return found and g("Gelu", found["x"])


_MEAN = ("Mean", "x", "axes")
_CENTRED = ("Sub", "x", _MEAN)


def _variance(x: Any) -> Any:
    return ("Sub", ("Mean", ("Square", x), "axes 2"), ("Square", ("Mean", x, "axes 3")))


def _layer_norms() -> Iterator[Any]:
    """The ways in which the versions of Keras, and tf.nn.batch_normalization, spell it."""
    plain = ("Mean", ("SquaredDifference", "x", _MEAN), "axes 2")
    for variance in (plain, _variance("x"), ("Maximum", _variance(_CENTRED), 0.0)):
        factor = ("Mul", ("Rsqrt", ("Add", variance, "epsilon")), "scale")
        yield ("Add", ("Mul", _CENTRED, factor), "offset")
        yield ("Add", ("Mul", "x", factor), ("Sub", "offset", ("Mul", _MEAN, factor)))
        yield ("Add", ("Mul", "x", factor), ("Add", ("Mul", ("Neg", _MEAN), factor), "offset"))


_LAYER_NORMS = list(_layer_norms())


def _layer_norm(g: Graph, node: Node) -> str | None:
    if not any(g.sources[x].op == "Mul" for x in node.inputs if x in g.sources):
        return None
    for found in (each for form in _LAYER_NORMS for each in _inputs_match(g, node, form, {})):
        x, epsilon = found["x"], _scalar(found["epsilon"])
        vectors = [_per_channel(x, found[name]) for name in ("scale", "offset")]
        axes = {_scalar(value) for name, value in found.items() if name.startswith("axes")}
        if epsilon and all(v is not None for v in vectors) and axes <= {-1, len(x.shape) - 1}:
            return g("LayerNormalization", x, *vectors, axis=-1, epsilon=epsilon)
    return None


for _op in ("Mul", "Sub", "BiasAdd", *_ADDS):
    FUSIONS[_op].append(_affine)
for _op in _ADDS:
    FUSIONS[_op].append(_layer_norm)
for _op in _NORMS:
    FUSIONS[_op].append(_batch_norm)
FUSIONS["BatchToSpaceND"].append(_dilated)
FUSIONS["Mul"] += _gelu, _gated
FUSIONS["Squeeze"].append(_squeezed)
