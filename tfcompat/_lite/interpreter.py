"""tf.lite.Interpreter: LiteRT's interpreter, taking tfcompat's tensors and paths."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from tfcompat import _protos, errors
from tfcompat._files import gfile, system
from tfcompat._lite.runtime import OpResolverType, litert
from tfcompat._models import constants, mistakes
from tfcompat._models.signature_defs import build_signature_def
from tfcompat._values import dtypes
from tfcompat._values.shape import TensorShape
from tfcompat._values.tensor import Tensor, TensorLike
from tfcompat.plugin import Array

Details = dict[str, Any]
_IDENTIFIER = b"TFL3"


def _plain(value: Any) -> Any:
    if not isinstance(value, Tensor | TensorLike):
        return value
    return np.asarray(value)


def _why_not(path: str | None, content: bytes | None) -> str | None:
    """What was given in place of a Lite model, if that can be told."""
    name = path or "`model_content`"
    if path is not None:
        if gfile.isdir(path):
            kind = "a SavedModel" if mistakes.model_file(path) else "a directory"
            return f"{path} is {kind}, not a .tflite file."
        if not gfile.exists(path):
            return None
        with system.open_binary(path) as file:
            content = file.read(64)
    if not isinstance(content, bytes):
        return None
    if content[4:8] == _IDENTIFIER:
        return f"{name} is truncated or damaged, or needs what this LiteRT lacks."
    return mistakes.of_bytes(name, content[:64]) or f"{name} is not a Lite model."


def _tensor_infos(details: Mapping[str, Details]) -> dict[str, _protos.TensorInfo]:
    return {
        key: _protos.TensorInfo(
            name=each["name"],
            dtype=dtypes.as_dtype(each["dtype"]).as_datatype_enum,
            tensor_shape=TensorShape(
                [None if size < 0 else size for size in each["shape_signature"].tolist()]
            ).as_proto(),
        )
        for key, each in details.items()
    }


class SignatureRunner:
    """Runs one signature of a model, with its inputs as keywords."""

    def __init__(
        self, interpreter: Interpreter | None = None, signature_key: str | None = None
    ) -> None:
        if interpreter is None:
            raise ValueError("None interpreter provided.")
        self._runner = interpreter._litert.get_signature_runner(signature_key)

    def __call__(self, /, **kwargs: Any) -> dict[str, Array]:
        outputs: dict[str, Array] = self._runner(**{k: _plain(v) for k, v in kwargs.items()})
        return outputs

    def get_input_details(self) -> dict[str, Details]:
        return dict(self._runner.get_input_details())

    def get_output_details(self) -> dict[str, Details]:
        return dict(self._runner.get_output_details())


class Interpreter:
    """Runs a Lite model, from a path or a URL, or from its bytes."""

    _custom_op_registerers: Sequence[Any] = ()

    def __init__(
        self,
        model_path: Any = None,
        model_content: bytes | None = None,
        experimental_delegates: Sequence[Any] | None = None,
        num_threads: int | None = None,
        experimental_op_resolver_type: OpResolverType = OpResolverType.AUTO,
        experimental_preserve_all_tensors: bool = False,
        experimental_disable_delegate_clustering: bool = False,
        experimental_default_delegate_latest_features: bool = False,
        experimental_compress_quantization_zero_points: bool = False,
        experimental_disable_delegate_node_fusion: bool = False,
        experimental_force_delegate_node_profiling: bool = False,
    ) -> None:
        runtime = litert()
        switches = {
            "preserve_all_tensors": experimental_preserve_all_tensors,
            "disable_delegate_clustering": experimental_disable_delegate_clustering,
            "default_delegate_latest_features": experimental_default_delegate_latest_features,
            "compress_quantization_zero_points": experimental_compress_quantization_zero_points,
            "disable_delegate_node_fusion": experimental_disable_delegate_node_fusion,
            "force_delegate_node_profiling": experimental_force_delegate_node_profiling,
        }
        resolver = experimental_op_resolver_type
        if isinstance(resolver, OpResolverType):
            resolver = runtime.OpResolverType[resolver.name]
        path = None if model_path is None else system.as_path(model_path)
        content = model_content.numpy() if isinstance(model_content, Tensor) else model_content
        if isinstance(content, bytearray | memoryview):
            content = bytes(content)
        if path and content is None and system.is_url(path):
            try:
                path, content = None, system.read_bytes(path)
            except errors.NotFoundError as error:
                raise ValueError(f"Could not open {error.message}") from None
        try:
            self._litert = runtime.InterpreterWithCustomOps(
                custom_op_registerers=list(self._custom_op_registerers),
                model_path=path,
                model_content=content,
                experimental_delegates=experimental_delegates,
                num_threads=num_threads,
                experimental_op_resolver_type=resolver,
                # An older LiteRT lacks the newer switches, so pass only those that are on.
                **{f"experimental_{name}": on for name, on in switches.items() if on},
            )
        except ValueError as error:
            other = (path and content) or any(w in str(error) for w in ("num_threads", "resolver"))
            cause = None if other else _why_not(path, content)
            raise ValueError(f"{cause} LiteRT says: {error}" if cause else str(error)) from None

    def __getattr__(self, name: str) -> Any:
        """The rest of LiteRT's interpreter, whose private parts accelerators' libraries use."""
        if "_litert" not in vars(self):
            raise AttributeError(name)
        return getattr(self._litert, name)

    def allocate_tensors(self) -> None:
        self._litert.allocate_tensors()

    def get_input_details(self) -> list[Details]:
        return list(self._litert.get_input_details())

    def get_output_details(self) -> list[Details]:
        return list(self._litert.get_output_details())

    def get_tensor_details(self, subgraph_index: int = 0) -> list[Details]:
        return list(self._litert.get_tensor_details(subgraph_index))

    def num_subgraphs(self) -> int:
        return int(self._litert.num_subgraphs())

    def resize_tensor_input(self, input_index: int, tensor_size: Any, strict: bool = False) -> None:
        sizes = tensor_size.as_list() if isinstance(tensor_size, TensorShape) else tensor_size
        self._litert.resize_tensor_input(input_index, _plain(sizes), strict)

    def set_tensor(self, tensor_index: int, value: Any) -> None:
        """Copy an array or a tensor, of exactly the right dtype and shape, into the model."""
        self._litert.set_tensor(tensor_index, _plain(value))

    def invoke(self) -> None:
        self._litert.invoke()

    def get_tensor(self, tensor_index: int, subgraph_index: int = 0) -> Array:
        """Return a copy of a tensor's value."""
        value: Array = self._litert.get_tensor(tensor_index, subgraph_index)
        return value

    def tensor(self, tensor_index: int) -> Callable[[], Array]:
        """Return a function that gives a view of a tensor. Let go of the view before `invoke`."""
        view: Callable[[], Array] = self._litert.tensor(tensor_index)
        return view

    def reset_all_variables(self) -> None:
        self._litert.reset_all_variables()

    def get_signature_list(self) -> dict[str, dict[str, list[str]]]:
        return dict(self._litert.get_signature_list())

    def get_signature_runner(self, signature_key: str | None = None) -> SignatureRunner:
        """Return the runner of a signature. The key may be left out if there is only one."""
        return SignatureRunner(self, signature_key)

    def get_signature_defs(self) -> dict[str, _protos.SignatureDef]:
        """Return the signatures as SignatureDefs.

        A model without any gets "serving_default", whose keys are its tensors' names.
        """
        runners = {key: self.get_signature_runner(key) for key in self.get_signature_list()}
        sides = {k: (r.get_input_details(), r.get_output_details()) for k, r in runners.items()}
        if not sides:
            inputs, outputs = map(_by_name, (self.get_input_details(), self.get_output_details()))
            sides[constants.DEFAULT_SERVING_SIGNATURE_DEF_KEY] = inputs, outputs
        return {
            key: build_signature_def(
                _tensor_infos(inputs), _tensor_infos(outputs), constants.PREDICT_METHOD_NAME
            )
            for key, (inputs, outputs) in sides.items()
        }


def _by_name(details: list[Details]) -> dict[str, Details]:
    """A name that is missing or taken gets the tensor's index."""
    found: dict[str, Details] = {}
    for each in details:
        name = each["name"]
        found[name if name and name not in found else f"{name}_{each['index']}"] = each
    return found


class InterpreterWithCustomOps(Interpreter):
    """An interpreter that first calls functions, given by symbol or as callables, to add ops."""

    def __init__(self, custom_op_registerers: Sequence[Any] | None = None, **kwargs: Any) -> None:
        self._custom_op_registerers = custom_op_registerers or ()
        super().__init__(**kwargs)
