# Written by tfcompat._protos.generate. Do not edit.
# ruff: noqa
# fmt: off
from google.protobuf.descriptor import FileDescriptor

from tfcompat._protos._messages import Event as Event, SourceMetadata as SourceMetadata, LogMessage as LogMessage, SessionLog as SessionLog, TaggedRunMetadata as TaggedRunMetadata, WatchdogConfig as WatchdogConfig, RequestedExitCode as RequestedExitCode, WorkerHeartbeatRequest as WorkerHeartbeatRequest, WorkerHeartbeatResponse as WorkerHeartbeatResponse, WorkerHealth as WorkerHealth, WorkerShutdownMode as WorkerShutdownMode

DESCRIPTOR: FileDescriptor
OK: int
RECEIVED_SHUTDOWN_SIGNAL: int
INTERNAL_ERROR: int
SHUTTING_DOWN: int
DEFAULT: int
NOT_CONFIGURED: int
WAIT_FOR_COORDINATOR: int
SHUTDOWN_AFTER_TIMEOUT: int
