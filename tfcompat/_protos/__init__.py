"""Every top-level message and enum by its short name, loaded at first access.

Importing this package does not import protobuf. Write `_protos.TensorProto` inside functions:
the first access chooses the descriptor pool, which must not happen while tfcompat is imported.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tfcompat._protos._messages import *  # noqa: F403
    from tfcompat._protos._pool import descriptor_pool as descriptor_pool
else:

    def __getattr__(name):
        from tfcompat._protos._index import FILE_OF

        if name != "descriptor_pool" and name not in FILE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from tfcompat._protos import _pool

        value = _pool.exports(FILE_OF[name])[name] if name in FILE_OF else _pool.descriptor_pool
        globals()[name] = value
        return value
