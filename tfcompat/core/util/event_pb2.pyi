# Written by tfcompat._protos.generate. Do not edit.
# ruff: noqa
# fmt: off
from google.protobuf.descriptor import FileDescriptor

from tfcompat._protos._messages import Event as Event, SourceMetadata as SourceMetadata, LogMessage as LogMessage, SessionLog as SessionLog, TaggedRunMetadata as TaggedRunMetadata, WatchdogConfig as WatchdogConfig, RequestedExitCode as RequestedExitCode, WorkerHeartbeatRequest as WorkerHeartbeatRequest, WorkerHeartbeatResponse as WorkerHeartbeatResponse, WorkerHealth as WorkerHealth, WorkerShutdownMode as WorkerShutdownMode, OK as OK, RECEIVED_SHUTDOWN_SIGNAL as RECEIVED_SHUTDOWN_SIGNAL, INTERNAL_ERROR as INTERNAL_ERROR, SHUTTING_DOWN as SHUTTING_DOWN, DEFAULT as DEFAULT, NOT_CONFIGURED as NOT_CONFIGURED, WAIT_FOR_COORDINATOR as WAIT_FOR_COORDINATOR, SHUTDOWN_AFTER_TIMEOUT as SHUTDOWN_AFTER_TIMEOUT

DESCRIPTOR: FileDescriptor
