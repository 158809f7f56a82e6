"""tf.data.Options. Only `auto_shard_policy` has an effect: the others tune TensorFlow's runtime."""

from __future__ import annotations

import copy
import enum
from typing import Any, ClassVar


class AutoShardPolicy(enum.IntEnum):
    """Whether a dataset is split among a DataLoader's workers. With AUTO, if it is the loader's."""

    OFF = -1
    AUTO = 0
    FILE = 1
    DATA = 2
    HINT = 3


class ExternalStatePolicy(enum.Enum):
    WARN = 0
    IGNORE = 1
    FAIL = 2


class AutotuneAlgorithm(enum.Enum):
    DEFAULT = 0
    HILL_CLIMB = 1
    GRADIENT_DESCENT = 2
    MAX_PARALLELISM = 3
    STAGE_BASED = 4


class _Settings:
    """Typed settings, declared in `_TYPES`. One that was never set is None."""

    _TYPES: ClassVar[dict[str, type]] = {}
    _ALIASES: ClassVar[dict[str, str]] = {}
    _DEFAULTS: ClassVar[dict[str, Any]] = {}

    def __init__(self) -> None:
        groups = {name: cls() for name, cls in self._TYPES.items() if issubclass(cls, _Settings)}
        vars(self).update(groups)

    def _known(self, name: str) -> str:
        name = self._ALIASES.get(name, name)
        if name not in self._TYPES:
            raise AttributeError(
                f"{type(self).__name__} has no setting {name!r}. It has {', '.join(self._TYPES)}."
            )
        return name

    def __getattr__(self, name: str) -> Any:
        return vars(self).get(self._known(name), self._DEFAULTS.get(name))

    def __setattr__(self, name: str, value: Any) -> None:
        cls = self._TYPES[name := self._known(name)]
        if not isinstance(value, cls):
            raise TypeError(f"The setting {name!r} must be of type {cls.__name__}, not {value!r}.")
        vars(self)[name] = value

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and vars(self) == vars(other)

    def _update(self, other: _Settings) -> None:
        for name, value in vars(other).items():
            if isinstance(value, _Settings):
                vars(self)[name]._update(value)
            else:
                vars(self)[name] = value


class ThreadingOptions(_Settings):
    _TYPES: ClassVar = {"max_intra_op_parallelism": int, "private_threadpool_size": int}


class AutotuneOptions(_Settings):
    _TYPES: ClassVar = {
        "autotune_algorithm": AutotuneAlgorithm,
        "cpu_budget": int,
        "enabled": bool,
        "initial_parallelism": int,
        "min_parallelism": int,
        "ram_budget": int,
    }


class DistributeOptions(_Settings):
    _TYPES: ClassVar = {"auto_shard_policy": AutoShardPolicy, "num_devices": int}
    _DEFAULTS: ClassVar = {"auto_shard_policy": AutoShardPolicy.AUTO}


class OptimizationOptions(_Settings):
    _TYPES: ClassVar = dict.fromkeys(
        (
            "apply_default_optimizations",
            "filter_fusion",
            "filter_parallelization",
            "inject_prefetch",
            "map_and_batch_fusion",
            "map_and_filter_fusion",
            "map_fusion",
            "map_parallelization",
            "noop_elimination",
            "parallel_batch",
            "seq_interleave_prefetch",
            "shuffle_and_repeat_fusion",
        ),
        bool,
    )


class ServiceOptions(_Settings):
    _TYPES: ClassVar = {"pinned": bool}


class Options(_Settings):
    """Settings for `Dataset.with_options`. The order of elements is always deterministic."""

    _TYPES: ClassVar = {
        "autotune": AutotuneOptions,
        "dataset_name": str,
        "deterministic": bool,
        "experimental_distribute": DistributeOptions,
        "experimental_external_state_policy": ExternalStatePolicy,
        "experimental_optimization": OptimizationOptions,
        "experimental_service": ServiceOptions,
        "experimental_slack": bool,
        "experimental_symbolic_checkpoint": bool,
        "experimental_warm_start": bool,
        "framework_type": list,
        "threading": ThreadingOptions,
    }
    _ALIASES: ClassVar = {
        "experimental_deterministic": "deterministic",
        "experimental_threading": "threading",
    }

    def merge(self, options: Options) -> Options:
        """Return these settings, overridden by those that `options` sets."""
        if not isinstance(options, Options):
            raise TypeError(f"Expected a tf.data.Options, not {options!r}.")
        merged = copy.deepcopy(self)
        merged._update(options)
        return merged
