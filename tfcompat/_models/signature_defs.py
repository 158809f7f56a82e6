"""Builds and checks SignatureDefs."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from tfcompat import _protos
from tfcompat._graph.inference import static_value
from tfcompat._models import constants
from tfcompat._models.tensor_info import build_tensor_info
from tfcompat._values import dtypes
from tfcompat._values.dtypes import DType
from tfcompat._values.tensor import Tensor
from tfcompat._values.tensor_proto import make_tensor_proto


def build_signature_def(
    inputs: Mapping[str, Any] | None = None,
    outputs: Mapping[str, Any] | None = None,
    method_name: str | None = None,
    defaults: Mapping[str, Tensor] | None = None,
) -> _protos.SignatureDef:
    """Return a signature, from TensorInfos by key and constant defaults for inputs."""
    signature = _protos.SignatureDef(method_name=method_name)
    for stored, given in (signature.inputs, inputs), (signature.outputs, outputs):
        for key, info in (given or {}).items():
            if not hasattr(info, "coo_sparse"):
                raise TypeError(f"{key!r} must be a TensorInfo, from build_tensor_info: {info!r}.")
            stored[key].MergeFromString(info.SerializeToString())
    for key, tensor in (defaults or {}).items():
        value = static_value(tensor) if isinstance(tensor, Tensor) else None
        if value is None:
            raise ValueError(f"The default of {key!r} must be a constant tensor, not {tensor!r}.")
        signature.defaults[key].CopyFrom(make_tensor_proto(value, tensor.dtype))
    return signature


def predict_signature_def(
    inputs: Mapping[str, Any], outputs: Mapping[str, Any]
) -> _protos.SignatureDef:
    """Return a Predict signature, from tensors by key."""
    if not inputs or not outputs:
        raise ValueError(
            f"Prediction `{'outputs' if inputs else 'inputs'}` cannot be None or empty."
        )
    return build_signature_def(
        {key: build_tensor_info(tensor) for key, tensor in inputs.items()},
        {key: build_tensor_info(tensor) for key, tensor in outputs.items()},
        constants.PREDICT_METHOD_NAME,
    )


def _info(tensor: Any, what: str, dtype: DType) -> _protos.TensorInfo:
    if not isinstance(tensor, Tensor) or tensor.dtype is not dtype:
        raise ValueError(f"{what} must be a {dtype.name} Tensor, not {tensor!r}.")
    return build_tensor_info(tensor)


def regression_signature_def(examples: Tensor, predictions: Tensor) -> _protos.SignatureDef:
    """Return a Regress signature, from serialized Examples to float32 predictions."""
    return build_signature_def(
        {constants.REGRESS_INPUTS: _info(examples, "Regression `examples`", dtypes.string)},
        {constants.REGRESS_OUTPUTS: _info(predictions, "Regression `predictions`", dtypes.float32)},
        constants.REGRESS_METHOD_NAME,
    )


_CLASSIFY_OUTPUTS = {
    constants.CLASSIFY_OUTPUT_CLASSES: dtypes.string,
    constants.CLASSIFY_OUTPUT_SCORES: dtypes.float32,
}


def classification_signature_def(
    examples: Tensor, classes: Tensor | None, scores: Tensor | None
) -> _protos.SignatureDef:
    """Return a Classify signature, from serialized Examples to string classes or float32 scores."""
    inputs = {
        constants.CLASSIFY_INPUTS: _info(examples, "Classification `examples`", dtypes.string)
    }
    outputs = {
        key: _info(tensor, f"Classification `{key}`", dtype)
        for (key, dtype), tensor in zip(_CLASSIFY_OUTPUTS.items(), (classes, scores), strict=True)
        if tensor is not None
    }
    if not outputs:
        raise ValueError("Classification `classes` and `scores` cannot both be None.")
    return build_signature_def(inputs, outputs, constants.CLASSIFY_METHOD_NAME)


def is_valid_signature(signature_def: _protos.SignatureDef | None) -> bool:
    """Whether TensorFlow Serving can serve a signature by Predict, Classify or Regress."""
    if signature_def is None or not signature_def.inputs or not signature_def.outputs:
        return False
    if signature_def.method_name == constants.PREDICT_METHOD_NAME:
        return True
    inputs, outputs = (
        {key: info.dtype for key, info in side.items()}
        for side in (signature_def.inputs, signature_def.outputs)
    )
    allowed = {
        constants.REGRESS_METHOD_NAME: {constants.REGRESS_OUTPUTS: dtypes.float32},
        constants.CLASSIFY_METHOD_NAME: _CLASSIFY_OUTPUTS,
    }.get(signature_def.method_name, {})
    return inputs == {constants.CLASSIFY_INPUTS: dtypes.string.as_datatype_enum} and all(
        allowed.get(key) == dtype for key, dtype in outputs.items()
    )
