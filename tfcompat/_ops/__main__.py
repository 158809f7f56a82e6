"""Writes index.tsv, from the ops that each module of this package defines when it is imported."""

import importlib
import pkgutil
import sys
from pathlib import Path
from typing import Any

from tfcompat import _ops
from tfcompat._graph import registry


def index() -> str:
    """The index as it should be. It leaves the process unfit for other work."""
    homes, prefix = {}, f"{_ops.__name__}."

    class Watched(dict[str, Any]):
        def __setitem__(self, op_type: str, definition: Any) -> None:
            frame: Any = sys._getframe()
            while frame.f_code.co_name != "<module>":
                frame = frame.f_back
            assert op_type not in self, f"{op_type} is defined twice"
            homes[op_type] = frame.f_globals["__name__"]
            homes[op_type] = homes[op_type].removeprefix(prefix).removeprefix("tfcompat")
            super().__setitem__(op_type, definition)

    registry.DEFINITIONS = Watched()
    for name in [name for name in sys.modules if name.startswith(prefix)]:
        del sys.modules[name]  # `import tfcompat` has loaded a few.
    for module in pkgutil.walk_packages(_ops.__path__, prefix):
        importlib.import_module(module.name)
    for name in _ops.ELSEWHERE:
        importlib.import_module(f"tfcompat.{name}")
    return "".join(f"{op_type}\t{module}\n" for op_type, module in sorted(homes.items()))


if __name__ == "__main__":
    Path(_ops.INDEX).write_text(index(), encoding="ascii")
