"""The ops, by family: each one's kernel and rules. `_api` has the functions that users call.

A module loads when one of its ops is first needed. `index.tsv` says which that is, and
`python -m tfcompat._ops` writes it.
"""

import functools
import importlib
import os

from tfcompat._graph import registry

INDEX = os.path.join(os.path.dirname(__file__), "index.tsv")
ELSEWHERE = "_models.save_ops", "_records.summary_ops"
"""The modules whose ops read and write the formats of a higher layer, and so live there."""


@functools.cache
def modules() -> dict[str, str]:
    """The module that defines each op type, relative to this package."""
    with open(INDEX, encoding="ascii") as file:
        return dict(map(str.split, file))


def _load(op_type: str) -> None:
    if module := modules().get(op_type):
        importlib.import_module(f".{module}", __name__)


registry.LOADERS.append(_load)
