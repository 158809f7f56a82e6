"""Nested structures: lists, tuples, named tuples and mappings, with anything else as a leaf."""

from __future__ import annotations

import collections
from collections.abc import Callable, Iterator, Mapping, MappingView, Sequence
from typing import Any

from tfcompat._values.specs import CompositeTensor, TensorSpec, TypeSpec


def is_nested(seq: Any) -> bool:
    """Whether `seq` is a structure rather than a leaf."""
    if isinstance(seq, list | tuple | dict):
        return True
    return isinstance(seq, Mapping | MappingView | Sequence) and not isinstance(
        seq, str | bytes | range
    )


def _children(structure: Any, expand: bool) -> Sequence[Any] | None:
    """What a structure holds, a mapping's values sorted by key; None for a leaf."""
    if is_nested(structure):
        if isinstance(structure, Mapping):
            return [structure[key] for key in sorted(structure)]
        return structure if isinstance(structure, list | tuple) else list(structure)
    if expand and isinstance(structure, CompositeTensor):
        return structure._components
    if expand and isinstance(structure, TypeSpec) and not isinstance(structure, TensorSpec):
        return structure._component_specs
    return None


def _rebuild(like: Any, children: list[Any]) -> Any:
    if isinstance(like, Mapping):
        by_key = dict(zip(sorted(like), children, strict=True))
        items = {key: by_key[key] for key in like}
        if isinstance(like, collections.defaultdict):
            return type(like)(like.default_factory, items)
        return type(like)(items)  # type: ignore[call-arg]
    if isinstance(like, MappingView):
        return children
    if isinstance(like, CompositeTensor):
        return like._type_spec._from_components(children)
    if isinstance(like, TypeSpec):
        return like._from_components(children)
    return type(like)(*children) if hasattr(like, "_fields") else type(like)(children)


def flatten(structure: Any, expand_composites: bool = False) -> list[Any]:
    """Return the leaves of a structure. A mapping's come in the order of its sorted keys."""
    children = _children(structure, expand_composites)
    if children is None:
        return [structure]
    return [leaf for child in children for leaf in flatten(child, expand_composites)]


def _pack(structure: Any, leaves: Iterator[Any], expand: bool) -> Any:
    children = _children(structure, expand)
    if children is None:
        return next(leaves)
    return _rebuild(structure, [_pack(child, leaves, expand) for child in children])


def pack_sequence_as(
    structure: Any, flat_sequence: Sequence[Any], expand_composites: bool = False
) -> Any:
    """Return `structure` with its leaves replaced: the inverse of `flatten`."""
    if not is_nested(flat_sequence):
        raise TypeError(f"flat_sequence must be a sequence, not {type(flat_sequence).__name__}.")
    count = len(flatten(structure, expand_composites))
    if count != len(flat_sequence):
        raise ValueError(
            f"Could not pack sequence. The structure has {count} leaves, but flat_sequence has "
            f"{len(flat_sequence)} items."
        )
    return _pack(structure, iter(flat_sequence), expand_composites)


def assert_same_structure(
    nest1: Any, nest2: Any, check_types: bool = True, expand_composites: bool = False
) -> None:
    """Raise ValueError if the nesting differs, or TypeError if the kinds of container do."""

    def differ(how: str) -> str:
        return f"The two structures don't have the same nested structure: {how}."

    ours, theirs = _children(nest1, expand_composites), _children(nest2, expand_composites)
    if ours is None and theirs is None:
        return
    names = f"{type(nest1).__name__} and {type(nest2).__name__}"
    if ours is None or theirs is None:
        raise ValueError(differ(f"only one of {names} is nested"))
    mappings = isinstance(nest1, Mapping) and isinstance(nest2, Mapping)
    containers = is_nested(nest1) or is_nested(nest2)
    kinds = [(type(each).__name__, getattr(each, "_fields", ())) for each in (nest1, nest2)]
    if check_types and containers and not mappings and kinds[0] != kinds[1]:
        raise TypeError(differ(f"the containers are {names}"))
    if mappings and set(nest1) != set(nest2):
        raise ValueError(differ(f"the keys are {sorted(nest1)} and {sorted(nest2)}"))
    if len(ours) != len(theirs):
        raise ValueError(differ(f"the lengths are {len(ours)} and {len(theirs)}"))
    for first, second in zip(ours, theirs, strict=True):
        assert_same_structure(first, second, check_types, expand_composites)


def map_structure(func: Callable[..., Any], *structure: Any, **kwargs: bool) -> Any:
    """Apply `func` to the corresponding leaves of structures that are nested alike.

    The keywords are `check_types` and `expand_composites`.
    """
    check_types, expand = kwargs.pop("check_types", True), kwargs.pop("expand_composites", False)
    if kwargs:
        raise ValueError(f"Unknown keyword arguments: {', '.join(kwargs)}.")
    if not structure:
        raise ValueError("Must provide at least one structure.")
    for other in structure[1:]:
        assert_same_structure(structure[0], other, check_types, expand)
    columns = zip(*[flatten(each, expand) for each in structure], strict=True)
    return _pack(structure[0], iter([func(*leaves) for leaves in columns]), expand)
