"""The settings that programs make before they start: devices, threads, logging, behaviour."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from tfcompat import backends
from tfcompat._api.state import variables
from tfcompat._graph import graph
from tfcompat._values import shape

if TYPE_CHECKING:
    import logging


class PhysicalDevice(NamedTuple):
    name: str
    device_type: str


class LogicalDevice(NamedTuple):
    name: str
    device_type: str


class InputContext:
    """Which of several input pipelines this one is."""

    def __init__(
        self,
        num_input_pipelines: int = 1,
        input_pipeline_id: int = 0,
        num_replicas_in_sync: int = 1,
    ) -> None:
        self.num_input_pipelines = num_input_pipelines
        self.input_pipeline_id = input_pipeline_id
        self.num_replicas_in_sync = num_replicas_in_sync

    def get_per_replica_batch_size(self, global_batch_size: int) -> int:
        """Return one replica's part of a batch."""
        if global_batch_size % self.num_replicas_in_sync:
            raise ValueError(
                f"The `global_batch_size` {global_batch_size} is not divisible by "
                f"`num_replicas_in_sync` {self.num_replicas_in_sync}."
            )
        return global_batch_size // self.num_replicas_in_sync

    def __str__(self) -> str:
        place = f"input pipeline id {self.input_pipeline_id}, total: {self.num_input_pipelines}"
        return f"tf.distribute.InputContext({place})"


def has_strategy() -> bool:
    """Return False, as tfcompat has no distribution strategies."""
    return False


_CPU = PhysicalDevice("/physical_device:CPU:0", "CPU")
_inter_op_threads = 0
_logs_placement = False


def list_physical_devices(device_type: str | None = None) -> list[PhysicalDevice]:
    """List the CPU. An accelerator is used only when asked for, so none is ever looked for."""
    return [_CPU] if device_type in (None, "CPU") else []


def list_logical_devices(device_type: str | None = None) -> list[LogicalDevice]:
    """List the CPU."""
    return [LogicalDevice("/device:CPU:0", "CPU") for _ in list_physical_devices(device_type)]


def get_visible_devices(device_type: str | None = None) -> list[PhysicalDevice]:
    """List the CPU."""
    return list_physical_devices(device_type)


def set_visible_devices(devices: Any, device_type: str | None = None) -> None:
    """Accept what is true already: the CPU is visible, and no accelerator is."""
    devices = [devices] if isinstance(devices, PhysicalDevice) else list(devices)
    for device in devices:
        if device != _CPU:
            raise ValueError(f"Unrecognized device: {device!r}")
    if device_type == "CPU" and not devices:
        raise NotImplementedError("tfcompat cannot hide the CPU.")


def set_memory_growth(device: Any, enable: bool) -> None:
    """Fail as TensorFlow does for anything but a GPU from `list_physical_devices`."""
    raise ValueError(f"Cannot set memory growth on {device!r}, which is not a GPU.")


def get_intra_op_parallelism_threads() -> int:
    """Return `tf.backends.get_threads()`."""
    return backends.get_threads()


def set_intra_op_parallelism_threads(num_threads: int) -> None:
    """Call `tf.backends.set_threads`."""
    backends.set_threads(num_threads)


def get_inter_op_parallelism_threads() -> int:
    """Return the bound on how many ops run at once."""
    return _inter_op_threads


def set_inter_op_parallelism_threads(num_threads: int) -> None:
    """Bound how many ops run at once. tfcompat runs one at a time, within any bound."""
    global _inter_op_threads
    _inter_op_threads = num_threads


def get_logger() -> logging.Logger:
    """Return the logger named "tensorflow"."""
    import logging

    logger = logging.getLogger("tensorflow")
    if not logger.hasHandlers():  # Python's last resort would drop all below WARNING.
        handler = logging.StreamHandler()
        handler.setFormatter(logging.Formatter(logging.BASIC_FORMAT))
        # Once the program sets up logging, records reach its handlers instead.
        handler.addFilter(lambda record: not (logger.propagate and logging.root.handlers))
        logger.addHandler(handler)
    return logger


def disable_v2_behavior() -> None:
    """Build graphs, reference variables and shapes of Dimensions, as TensorFlow 1 does."""
    graph.disable_eager_execution()
    variables.disable_resource_variables()
    shape.disable_v2_tensorshape()


def enable_v2_behavior() -> None:
    """Run ops at once, and make resource variables. This is the default."""
    graph.enable_eager_execution()
    variables.enable_resource_variables()
    shape.enable_v2_tensorshape()


def is_gpu_available(cuda_only: bool = False, min_cuda_compute_capability: Any = None) -> bool:
    """Return False, as `list_physical_devices` lists no GPU."""
    return False


def gpu_device_name() -> str:
    """Return "", as `list_physical_devices` lists no GPU."""
    return ""


def is_built_with_cuda() -> bool:
    """Return False."""
    return False


def set_log_device_placement(enabled: bool) -> None:
    """Say once, in the log, where ops run. It is the same place for all of them."""
    global _logs_placement
    _logs_placement = enabled
    if enabled:
        get_logger().warning("Executing all ops on %s", _CPU.name)


def get_log_device_placement() -> bool:
    """Return what `set_log_device_placement` was last given."""
    return _logs_placement


def enable_op_determinism() -> None:
    """Accept what is true already: with seeds, a program gives the same values in every run."""


def enable_tensor_float_32_execution(enabled: bool) -> None:
    """Allow or forbid TensorFloat-32. Either is met, as products are always in full float32."""


def disable_traceback_filtering() -> None:
    """Accept what is true already: tracebacks are whole."""


def is_traceback_filtering_enabled() -> bool:
    """Return False."""
    return False
