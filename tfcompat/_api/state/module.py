"""tf.Module."""

from __future__ import annotations

import contextlib
import functools
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from tfcompat._api.state.trackable import AutoTrackable
from tfcompat._api.state.variables import Variable
from tfcompat._graph.scopes import name_scope
from tfcompat._values import nest


def _leaves(value: Any, path: tuple[Any, ...]) -> Iterator[tuple[tuple[Any, ...], Any]]:
    if not nest.is_nested(value):
        yield path, value
        return
    keys = sorted(value) if isinstance(value, Mapping) else getattr(value, "_fields", None)
    items = map(value.__getitem__, keys) if keys and isinstance(value, Mapping) else value
    for key, item in zip(keys, items, strict=True) if keys else enumerate(items):
        yield from _leaves(item, (*path, key))


class Module(AutoTrackable):
    """A named holder of variables, functions and other modules, to checkpoint or to export."""

    _TF_MODULE_IGNORED_PROPERTIES: frozenset[str] = frozenset()

    def __init__(self, name: str | None = None) -> None:
        if name is None:
            words = r"(?<=[a-z0-9])(?=[A-Z])|(?!^)(?=[A-Z][a-z])"
            name = re.sub(words, "_", type(self).__name__).lower()
        elif not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
            raise ValueError(f"{name!r} is not a valid module name; it must be an identifier.")
        self._name = name
        with name_scope(name) as scope:
            self._scope_name = scope

    @property
    def name(self) -> str:
        return self._name

    @property
    def name_scope(self) -> contextlib.AbstractContextManager[str]:
        """The scope for the names of this module's variables and ops."""
        return name_scope(self._scope_name)

    @classmethod
    def with_name_scope(cls, method: Callable[..., Any]) -> Callable[..., Any]:
        """Decorate a method, so that it runs in its module's name scope."""

        @functools.wraps(method)
        def in_scope(self: Module, *args: Any, **kwargs: Any) -> Any:
            with self.name_scope:
                return method(self, *args, **kwargs)

        return in_scope

    @property
    def variables(self) -> tuple[Variable, ...]:
        """Its own by the names of their attributes, and then those of its submodules."""
        return tuple(self._flatten(predicate=lambda leaf: isinstance(leaf, Variable)))

    @property
    def trainable_variables(self) -> tuple[Variable, ...]:
        return tuple(each for each in self.variables if each.trainable)

    @property
    def non_trainable_variables(self) -> tuple[Variable, ...]:
        return tuple(each for each in self.variables if not each.trainable)

    @property
    def submodules(self) -> tuple[Module, ...]:
        return tuple(self._flatten(predicate=lambda leaf: isinstance(leaf, Module)))

    def _flatten(
        self,
        recursive: bool = True,
        predicate: Callable[[Any], bool] | None = None,
        attribute_traversal_key: Callable[[str], Any] | None = None,
        with_path: bool = False,
    ) -> Iterator[Any]:
        """The leaves of the attributes: each once, or else under each of its paths."""
        seen = {id(self)}

        def visit(module: Module, path: tuple[Any, ...], above: set[int]) -> Iterator[Any]:
            inner = []
            for name in sorted(vars(module), key=attribute_traversal_key):
                if name in module._TF_MODULE_IGNORED_PROPERTIES or name.startswith("_self_"):
                    continue
                for where, leaf in _leaves(vars(module)[name], (*path, name)):
                    if id(leaf) in seen and not with_path:
                        continue
                    seen.add(id(leaf))
                    if predicate is None or predicate(leaf):
                        yield (where, leaf) if with_path else leaf
                    if recursive and isinstance(leaf, Module) and id(module) not in above:
                        inner.append((leaf, where))
            for leaf, where in inner:
                yield from visit(leaf, where, above | {id(module)})

        return visit(self, (), set())
