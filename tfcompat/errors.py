"""TensorFlow's exception classes and status codes."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, ClassVar, TypeVar, cast

_Init = TypeVar("_Init", bound=Callable[..., None])

OK = 0
CANCELLED = 1
UNKNOWN = 2
INVALID_ARGUMENT = 3
DEADLINE_EXCEEDED = 4
NOT_FOUND = 5
ALREADY_EXISTS = 6
PERMISSION_DENIED = 7
RESOURCE_EXHAUSTED = 8
FAILED_PRECONDITION = 9
ABORTED = 10
OUT_OF_RANGE = 11
UNIMPLEMENTED = 12
INTERNAL = 13
UNAVAILABLE = 14
DATA_LOSS = 15
UNAUTHENTICATED = 16


class OperatorNotAllowedInGraphError(TypeError):
    """A symbolic tensor was used where Python needs its value, as in `if` or `for`."""


class OpError(Exception):
    """An operation failed. `op` and `node_def` are None unless it ran in a graph."""

    def __init__(self, node_def: Any, op: Any, message: str, error_code: int, *args: Any) -> None:
        super().__init__(message)
        self.node_def = node_def
        self.op = op
        self.message = message
        self.error_code = error_code
        self.experimental_payloads = args[0] if args else {}

    def __str__(self) -> str:
        if self.op is None:
            return self.message
        where = getattr(self.op, "_where", "")
        made = where and f", made at {where}"
        return f"{self.message} [node {self.op.name!r} of type {self.op.type}{made}]"

    def __reduce__(self) -> tuple[Any, ...]:
        code = () if isinstance(self, _CodedError) else (self.error_code,)
        return type(self), (None, None, str(self), *code, self.experimental_payloads)


def _also_from_a_message(init: _Init) -> _Init:
    """PyTorch raises a DataLoader worker's error again as `cls(message)`."""

    @functools.wraps(init)
    def either(self: Any, *args: Any, **kwargs: Any) -> None:
        alone = len(args) == 1 and not kwargs
        init(self, *((None, None, *args) if alone else args), **kwargs)

    return cast(_Init, either)


class _CodedError(OpError):
    _code: ClassVar[int]

    @_also_from_a_message
    def __init__(self, node_def: Any, op: Any, message: str, *args: Any) -> None:
        super().__init__(node_def, op, message, self._code, *args)


class CancelledError(_CodedError):
    """The operation was cancelled."""

    _code = CANCELLED


class UnknownError(_CodedError):
    """The cause fits no other class."""

    _code = UNKNOWN


class InvalidArgumentError(_CodedError):
    """An input has the wrong type, shape or content."""

    _code = INVALID_ARGUMENT


class DeadlineExceededError(_CodedError):
    """Time ran out."""

    _code = DEADLINE_EXCEEDED


class NotFoundError(_CodedError):
    """A file, variable or model does not exist."""

    _code = NOT_FOUND


class AlreadyExistsError(_CodedError):
    """What was to be created exists already."""

    _code = ALREADY_EXISTS


class PermissionDeniedError(_CodedError):
    """The caller may not do this."""

    _code = PERMISSION_DENIED


class ResourceExhaustedError(_CodedError):
    """Memory, disk space or a quota ran out."""

    _code = RESOURCE_EXHAUSTED


class FailedPreconditionError(_CodedError):
    """Something is in the wrong state, such as a variable that was never initialized."""

    _code = FAILED_PRECONDITION


class AbortedError(_CodedError):
    """The operation gave way to another."""

    _code = ABORTED


class OutOfRangeError(_CodedError):
    """The input has ended."""

    _code = OUT_OF_RANGE


class UnimplementedError(_CodedError):
    """The operation is not supported."""

    _code = UNIMPLEMENTED


class InternalError(_CodedError):
    """An invariant is broken."""

    _code = INTERNAL


class UnavailableError(_CodedError):
    """A service cannot be reached."""

    _code = UNAVAILABLE


class DataLossError(_CodedError):
    """Stored data is damaged or cut short."""

    _code = DATA_LOSS


class UnauthenticatedError(_CodedError):
    """The request has no valid credentials."""

    _code = UNAUTHENTICATED
