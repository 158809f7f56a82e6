"""What a served model takes and gives, and the check of a request against that."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from tfcompat import _protos
from tfcompat._api.sparse.tensor import SparseTensorSpec
from tfcompat._models.structured import read_spec
from tfcompat._values import conversion, dtypes, nested_lists
from tfcompat._values.dtypes import DType
from tfcompat._values.shape import TensorShape
from tfcompat._values.specs import TensorSpec, TypeSpec
from tfcompat.plugin import Array

# The kinds of number that each kind of dtype takes.
_TAKES = {"b": "b", "i": "biu", "u": "biu", "q": "biuq", "f": "biuf", "c": "biufc", "S": "S"}


@dataclasses.dataclass(frozen=True)
class Signature:
    """The specs of a model's inputs and outputs, and the inputs that have defaults."""

    inputs: Mapping[str, TypeSpec]
    outputs: Mapping[str, TypeSpec]
    optional: frozenset[str]


def _spec(name: str, info: _protos.TensorInfo) -> TypeSpec:
    if info.HasField("composite_tensor"):
        return read_spec(info.composite_tensor.type_spec)
    shape = TensorShape(info.tensor_shape if info.HasField("tensor_shape") else None)
    if info.HasField("coo_sparse"):
        return SparseTensorSpec(shape, info.dtype)
    return TensorSpec(shape, dtypes.as_dtype(info.dtype).base_dtype, name)


def read_signature(proto: _protos.SignatureDef) -> Signature:
    inputs, outputs = (
        {name: _spec(name, infos[name]) for name in sorted(infos)}
        for infos in (proto.inputs, proto.outputs)
    )
    return Signature(inputs, outputs, frozenset(proto.defaults))


def _convert(value: Any, dtype: DType) -> Array:
    """Cast to `dtype`. Floats may be rounded; nothing else may change."""
    if not conversion.is_array(value):
        leaves = nested_lists.take_apart(value)
        # Python's numbers have no width, so they are read at the greatest.
        wide = dtypes.float64 if "f" in leaves.kinds else None
        if leaves.kinds == {"i"} and dtype is dtypes.uint64:
            exact = leaves.numbers(object)
            if (exact < 0).any():
                raise ValueError("it holds negative values")
            return exact.astype(np.uint64)
        value = conversion.proto_array(value, wide)[0]
    array, found = conversion.proto_array(value)
    if found is dtype:
        return array
    if not array.size:
        return np.empty(array.shape, dtype._numpy)
    if found._kind not in _TAKES.get(dtype._kind, ""):
        raise TypeError(f"it holds {found.name}")
    with np.errstate(over="ignore", invalid="ignore"):
        cast = conversion.proto_array(array, dtype)[0]
    if dtype._kind in "iuq":
        fits = int(dtype.min) <= int(array.min()) and int(array.max()) <= int(dtype.max)
    else:
        fits = np.array_equal(np.isfinite(cast), np.isfinite(array))
    if not fits:
        raise ValueError(f"it holds values beyond the range of {dtype.name}")
    return cast


def _check_input(name: str, value: Any, spec: TypeSpec) -> tuple[Array, DType]:
    if not isinstance(spec, TensorSpec):
        raise NotImplementedError(
            f"Predict carries dense tensors, but input {name!r} is a {spec}. Give the model a "
            "signature that names its components, with tf.saved_model.edit_signatures."
        )
    wanted = f"Input {name!r} must be {spec.dtype.name} of shape {spec.shape}"
    try:
        array = _convert(value, spec.dtype)
    except TypeError as error:
        raise TypeError(f"{wanted}: {error}") from None
    except (ValueError, OverflowError) as error:
        raise ValueError(f"{wanted}: {error}") from None
    if not spec.shape.is_compatible_with(array.shape):
        unbatched = spec.shape.is_compatible_with((1, *array.shape))
        hint = " Add a batch axis, as with value[None]." if unbatched else ""
        raise ValueError(f"{wanted}, not {array.shape}.{hint}")
    return array, spec.dtype


def _components(value: Any) -> list[Any]:
    """The dense parts of a sparse or ragged tensor or value, in TensorFlow's order."""
    if hasattr(value, "dense_shape"):
        return [value.indices, value.values, value.dense_shape]
    if hasattr(value, "nested_row_splits"):
        return [value.flat_values, *value.nested_row_splits]
    return [value]


def _flatten(inputs: Mapping[str, Any], signature: Signature) -> dict[str, Any]:
    """TensorFlow 2 exports a sparse or ragged input `x` as the dense ones x, x_1, x_2 and so on."""
    flat = {}
    for name, value in inputs.items():
        is_dense = isinstance(signature.inputs.get(name), TensorSpec)
        for number, part in enumerate(_components(value) if is_dense else [value]):
            key = f"{name}_{number}" if number else name
            if number and key in inputs:
                raise ValueError(f"Input {key!r} is given twice: also as a part of {name!r}.")
            flat[key] = part
    return flat


def check_request(
    signature: Signature, inputs: Any, outputs: Iterable[str]
) -> dict[str, tuple[Array, DType]]:
    """Return each input as an array of the signature's dtype, or say what is wrong."""
    names = list(signature.inputs)
    required = [name for name in names if name not in signature.optional]
    if not isinstance(inputs, Mapping):
        wanted = required or names
        if len(wanted) not in (1, len(_components(inputs))):
            raise ValueError(f"The model has the inputs {names}; pass a dict of them.")
        inputs = {wanted[0]: inputs}
    inputs = _flatten(inputs, signature)
    faults = {
        "missing": [name for name in required if name not in inputs],
        "unknown": [name for name in inputs if name not in names],
    }
    if listed := "; ".join(f"{fault}: {found}" for fault, found in faults.items() if found):
        raise ValueError(f"The model has the inputs {names}; {listed}.")
    if unknown := [name for name in outputs if name not in signature.outputs]:
        raise ValueError(f"The model has the outputs {list(signature.outputs)}, not {unknown}.")
    return {name: _check_input(name, inputs[name], signature.inputs[name]) for name in inputs}
