"""A client of TensorFlow Serving that takes and returns NumPy arrays."""

from __future__ import annotations

import time
from collections.abc import Iterable, Mapping
from typing import Any

from tfcompat import _protos, errors
from tfcompat._serving import services
from tfcompat._serving.signatures import Signature, check_request, read_signature
from tfcompat._values.tensor_proto import make_ndarray, make_tensor_proto
from tfcompat.plugin import Array

# gRPC and TensorFlow number their statuses alike.
_ERRORS = {cls._code: cls for cls in errors._CodedError.__subclasses__()}
_DEFAULT = "serving_default"
_LARGEST = 2**31 - 1  # gRPC's arguments are C ints.
_FOREVER = 1e8  # Seconds. gRPC takes a deadline that overflows for one that has passed.


class Client:
    """Calls one signature of `model` on the gRPC server at `target`, which is "host:port".

    Threads may share a client. A failed call raises the `tf.errors` class of its status.

    Args:
        version, label: pin a version, by number or by label. The default is the server's newest.
        timeout: the seconds that a call may take, or None or infinity for no deadline.
        tls: True to trust the usual roots, or `grpc.ssl_channel_credentials(...)`.
        metadata: headers for every call, such as `{"authorization": "Bearer ..."}`.
        max_message_bytes: the largest request or response. The default is protobuf's own limit.
        options: further gRPC channel arguments.
    """

    def __init__(
        self,
        target: str,
        model: str,
        *,
        signature_name: str = _DEFAULT,
        version: int | None = None,
        label: str | None = None,
        timeout: float | None = 30.0,
        tls: Any = False,
        metadata: Mapping[str, str | bytes] | None = None,
        max_message_bytes: int = 2**31 - 1,
        options: Mapping[str, str | int] | Iterable[tuple[str, str | int]] = (),
    ) -> None:
        grpc = services.import_grpc()
        if not target or target.startswith(("http://", "https://", "grpc://", "grpcs://")):
            raise ValueError(f'`target` must be the gRPC server\'s "host:port", not {target!r}.')
        if version is not None and label is not None:
            raise ValueError("Pass `version` or `label`, not both.")
        if not isinstance(tls, bool | grpc.ChannelCredentials):
            raise TypeError("`tls` must be True, False or grpc.ssl_channel_credentials(...).")
        self._model = _protos.ModelSpec(name=model, version_label=label)
        if version is not None:
            self._model.version.value = version
        self._target, self._signature_name, self._timeout = (
            target,
            signature_name or _DEFAULT,
            timeout,
        )
        self._metadata = [(key.lower(), value) for key, value in (metadata or {}).items()]
        self._signature: Signature | None = None
        largest = min(int(max_message_bytes), _LARGEST)
        sizes = {f"grpc.max_{way}_message_length": largest for way in ("send", "receive")}
        arguments = list({**sizes, **dict(options)}.items())
        if tls is False:
            self._channel = grpc.insecure_channel(target, arguments)
        else:
            credentials = grpc.ssl_channel_credentials() if tls is True else tls
            self._channel = grpc.secure_channel(target, credentials, arguments)
        self._predictions = services.PredictionServiceStub(self._channel)
        self._models = services.ModelServiceStub(self._channel)

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connection."""
        self._channel.close()

    def signature(self, *, timeout: float | None = None) -> Signature:
        """Ask the server what the model takes and gives."""
        return self._read_signature(self._deadline(timeout))

    def versions(self, *, timeout: float | None = None) -> dict[int, str]:
        """Ask the server for the state of each version, such as `{3: "AVAILABLE"}`."""
        request = _protos.GetModelStatusRequest(model_spec=self._model)
        response = self._call(self._models.GetModelStatus, request, self._deadline(timeout))
        name = _protos.ModelVersionStatus.State.Name
        return {status.version: name(status.state) for status in response.model_version_status}

    def predict(
        self, inputs: Any, *, outputs: str | Iterable[str] = (), timeout: float | None = None
    ) -> dict[str, Array]:
        """Run the model on a dict of arrays, or on one array if it has one input.

        A sparse or ragged tensor stands for the dense inputs that TensorFlow 2 has made of it.
        Return the arrays named in `outputs`, by default all. Inputs that do not fit the signature
        raise ValueError or TypeError, and are not sent. `timeout` replaces the client's.
        """
        deadline = self._deadline(timeout)
        outputs = [outputs] if isinstance(outputs, str) else list(outputs)
        known = self._signature
        try:
            checked = check_request(known or self._read_signature(deadline), inputs, outputs)
        except (TypeError, ValueError):
            # The server may have moved on to a version that takes these.
            if known is None or (current := self._read_signature(deadline)) == known:
                raise
            checked = check_request(current, inputs, outputs)
        request = _protos.PredictRequest(model_spec=self._model, output_filter=outputs)
        request.model_spec.signature_name = self._signature_name
        for name, (array, dtype) in checked.items():
            request.inputs[name].CopyFrom(make_tensor_proto(array, dtype))
        try:
            response = self._call(self._predictions.Predict, request, deadline)
        except errors.InvalidArgumentError:
            self._signature = None  # A new version may want other dtypes for the same inputs.
            raise
        return {name: make_ndarray(response.outputs[name]) for name in sorted(response.outputs)}

    def _read_signature(self, deadline: float | None) -> Signature:
        request = _protos.GetModelMetadataRequest(
            model_spec=self._model, metadata_field=["signature_def"]
        )
        response = self._call(self._predictions.GetModelMetadata, request, deadline)
        found = _protos.SignatureDefMap.FromString(response.metadata["signature_def"].value)
        if self._signature_name not in found.signature_def:
            names = sorted(name for name in found.signature_def if not name.startswith("__"))
            raise ValueError(
                f"The model {self._model.name!r} has no signature {self._signature_name!r}. "
                f"Pass one of {names} as signature_name."
            )
        self._signature = read_signature(found.signature_def[self._signature_name])
        return self._signature

    def _deadline(self, timeout: float | None) -> float | None:
        timeout = self._timeout if timeout is None else timeout
        return None if timeout is None or timeout > _FOREVER else time.monotonic() + timeout

    def _call(self, method: Any, request: Any, deadline: float | None) -> Any:
        timeout = None if deadline is None else deadline - time.monotonic()
        try:
            return method(request, timeout=timeout, metadata=self._metadata)
        except services.import_grpc().RpcError as error:
            message = f"{error.details()} (model {self._model.name!r} at {self._target})"
            raise _ERRORS[error.code().value[0]](None, None, message) from error
