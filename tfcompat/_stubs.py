"""TensorFlow's classes that are outside tfcompat's scope, but that libraries mention.

Each can be a base class, an annotation or the second argument of `isinstance`, and nothing more.
"""

from __future__ import annotations

import functools
from typing import Any

NAMES = {
    "": "GradientTape IndexedSlices IndexedSlicesSpec",
    "compat.v1.train": "Optimizer SessionRunHook",
    "distribute": "MirroredStrategy ReplicaContext Strategy TPUStrategy DistributedValues",
    "keras": "Layer Model Sequential",
    "keras.callbacks": "Callback EarlyStopping History ModelCheckpoint TensorBoard",
    "keras.constraints": "Constraint",
    "keras.initializers": "Initializer",
    "keras.layers": "Dense InputSpec Layer Wrapper",
    "keras.losses": "Loss",
    "keras.metrics": "AUC Mean Metric",
    "keras.models": "Model Sequential",
    "keras.optimizers": "Optimizer",
    "keras.optimizers.schedules": "LearningRateSchedule",
    "keras.regularizers": "Regularizer",
    "keras.utils": "PyDataset Sequence",
    "python.framework.tensor_spec": "BoundedTensorSpec",
}
"""By the module that has them."""


class Stub:
    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        base = next(each for each in cls.__mro__ if Stub in each.__bases__)
        own = "" if cls is base else f", the base of {cls.__name__},"
        raise NotImplementedError(
            f"TensorFlow's {base.__name__}{own} is outside tfcompat's scope, which leaves out "
            "Keras, training and distribution. It exists only so that libraries can mention it."
        )


@functools.cache
def _made(name: str) -> type:
    return type(name, (Stub,), {"__doc__": "Exists only to be mentioned."})


def find(module: str, name: str) -> type | None:
    """The class that a module of tfcompat has under a name, if any."""
    return _made(name) if name in NAMES.get(module.partition(".")[2], "").split() else None
