"""Reads the inputs of `tfcompat predict`, a batch at a time."""

from __future__ import annotations

import base64
import codecs
import contextlib
import io
import itertools
import json
import os
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from tfcompat import limits
from tfcompat._cli._detect import Found, expand, identify
from tfcompat._cli._output import progress
from tfcompat._cli._scan import scan
from tfcompat._files import gfile, system
from tfcompat._graph.constants import convert_to_tensor
from tfcompat._values import dtypes
from tfcompat._values.specs import TensorSpec
from tfcompat.io import FixedLenFeature, parse_example

Feeds: TypeAlias = dict[str, Any]
Specs: TypeAlias = Mapping[str, TensorSpec]

ROWS = 64
"""How many records, or lines of JSON, make a batch unless the user says otherwise."""


def _only(specs: Specs, path: str, way: str) -> str:
    if len(specs) != 1:
        raise ValueError(f"{path} holds one input, and the model takes {list(specs)}. {way}")
    return next(iter(specs))


def _chunks(items: Iterable[Any], size: int) -> Iterator[list[Any]]:
    rest = iter(items)
    return iter(lambda: list(itertools.islice(rest, size)), [])


def _binary(item: dict[str, Any]) -> Any:
    """TensorFlow Serving's form for bytes that are no text."""
    return base64.b64decode(item["b64"], validate=True) if item.keys() == {"b64"} else item


def _parsed(text: bytes, where: str) -> Any:
    try:
        return json.loads(text, object_hook=_binary)
    except (ValueError, TypeError, RecursionError) as error:
        raise ValueError(f"{where} is not JSON: {error}") from None


def _columns(rows: Any, specs: Specs, path: str) -> Feeds:
    """From rows that each have all inputs by name, or just the only one."""
    if not (isinstance(rows, list) and any(isinstance(row, dict) for row in rows)):
        return {_only(specs, path, "Make each row an object with these keys."): rows}
    if not all(isinstance(row, dict) and row.keys() == rows[0].keys() for row in rows):
        raise ValueError(f"The rows of {path} do not all have the same keys.")
    return {key: [row[key] for row in rows] for key in rows[0]}


def _json(path: str, name: str | None, specs: Specs) -> Feeds:
    value = _parsed(system.read_bytes(path), path)
    if name is not None:
        return {name: value}
    if isinstance(value, dict) and len(value) == 1 and not value.keys() <= specs.keys():
        value = value.get("inputs", value.get("instances", value))
    return value if isinstance(value, dict) else _columns(value, specs, path)


def _array(file: Any, path: str) -> Any:
    try:
        return np.lib.format.read_array(file, allow_pickle=False)
    except (ValueError, EOFError, MemoryError) as error:
        raise ValueError(f"Cannot read an array from {path}: {error}") from None


def _npz(path: str) -> Feeds:
    try:
        with zipfile.ZipFile(io.BytesIO(data := system.read_bytes(path))) as archive:
            size = sum(each.file_size for each in archive.infolist())
            limits._check_fill(f"Inflating {path}", [size], 100 * len(data), 1)
            names = archive.namelist()
            return {name.removesuffix(".npy"): _array(archive.open(name), path) for name in names}
    except (zipfile.BadZipFile, zlib.error) as error:
        raise ValueError(f"{path} is not a .npz file: {error}") from None


def _arrays(path: str, name: str | None, specs: Specs) -> Feeds:
    suffix = os.path.splitext(path)[1].lower()
    if suffix == ".json":
        return _json(path, name, specs)
    if suffix == ".npz":
        found = _npz(path)
        if name is None and (len(found) != 1 or len(specs) != 1):
            return found
        if len(found) != 1:
            raise ValueError(f"{path} holds {len(found)} arrays, and cannot be one input.")
        (array,) = found.values()
    else:
        with system.translated(path), system.open_binary(path) as file:
            array = _array(file, path)
    return {name or _only(specs, path, f"Say which it is, as in NAME={path}."): array}


def _lines(paths: Sequence[str], specs: Specs, size: int) -> Iterator[Feeds]:
    with progress(sum(gfile.stat(path).length for path in paths)) as advance:
        for path in paths:
            with system.translated(path), system.open_binary(path) as file:
                for lines in _chunks(enumerate(file, 1), size):
                    texts = ((n, line.removeprefix(codecs.BOM_UTF8)) for n, line in lines)
                    if rows := [_parsed(x, f"Line {n} of {path}") for n, x in texts if x.strip()]:
                        yield _columns(rows, specs, path)
                    advance(sum(len(line) for _, line in lines))


def _parser(specs: Specs) -> Callable[[list[bytes]], Feeds]:
    """A model that takes one vector of strings gets the records, and any other their features."""
    (name, first), *others = specs.items()
    if not others and first.dtype is dtypes.string and first.shape.is_compatible_with([None]):
        return lambda records: {name: np.array(records, object)}
    features = {}
    for name, spec in specs.items():
        if not spec.shape.rank or not spec.shape[1:].is_fully_defined():
            raise ValueError(f"Examples cannot give the input {name!r}, of the shape {spec.shape}.")
        stored = dtypes.float32 if spec.dtype.is_floating else dtypes.int64
        features[name] = FixedLenFeature(
            spec.shape[1:].as_list(), spec.dtype if spec.dtype is dtypes.string else stored
        )
    return lambda records: {k: np.asarray(v) for k, v in parse_example(records, features).items()}


def _records(files: Sequence[Found], specs: Specs, size: int) -> Iterator[Feeds]:
    if not specs:
        raise ValueError("The signature takes no inputs.")
    with contextlib.closing(scan(files)) as lists:
        yield from map(_parser(specs), _chunks(itertools.chain.from_iterable(lists), size))


def _cut(feeds: Feeds, size: int | None) -> Iterator[Feeds]:
    """Scalars go with every batch."""
    lengths = {len(array) for array in feeds.values() if array.ndim}
    if size and len(lengths) > 1:
        raise ValueError(f"The inputs have {sorted(lengths)} rows, and cannot be cut into batches.")
    total, rows = sum(array.nbytes for array in feeds.values()), max(lengths, default=0) or 1
    with progress(total) as advance:
        for start in range(0, rows, size or rows):
            stop = min(start + (size or rows), rows)
            yield {name: x[start:stop] if x.ndim else x for name, x in feeds.items()}
            advance(total * stop // rows - total * start // rows)


def _converted(value: Any, dtype: dtypes.DType) -> Any:
    if (
        not isinstance(value, np.ndarray)
        or value.dtype.kind not in "biuf"
        or dtype is dtypes.string
    ):
        return np.asarray(convert_to_tensor(value, dtype))
    with np.errstate(all="ignore"):
        array = value.astype(dtype._numpy, copy=False)
    if array.dtype.kind in "biu" and not np.array_equal(array, value):
        raise ValueError(f"that cannot hold these {value.dtype} values.")
    return array


def typed(feeds: Feeds, specs: Specs) -> Feeds:
    """Arrays of the inputs' dtypes. Floats may be rounded; other values must stay as they are."""
    arrays = {}
    for name, value in feeds.items():
        if name not in specs:
            raise ValueError(f"The model has no input {name!r}; it takes {list(specs)}.")
        dtype = specs[name].dtype
        try:
            arrays[name] = _converted(value, dtype)
        except (TypeError, ValueError, OverflowError) as error:
            raise ValueError(f"The input {name!r} must be {dtype.name}: {error}") from None
    return arrays


def batches(sources: Sequence[str], specs: Specs, size: int | None) -> Iterator[Feeds]:
    fixed = {spec.shape[0] for spec in specs.values() if spec.shape.rank}
    size = size or (fixed.pop() if len(fixed) == 1 else None)
    whole: Feeds = {}
    rows: list[str] = []
    for source in sources:
        name, _, path = source.partition("=")
        named = bool(path) and (name in specs or not gfile.exists(source)) and "://" not in name
        for each in [system.as_path(path)] if named else expand([source]):
            if each.lower().endswith((".npy", ".npz", ".json")):
                found = _arrays(each, name if named else None, specs)
                if twice := found.keys() & whole.keys():
                    raise ValueError(f"The input {min(twice)!r} is given twice.")
                whole |= typed(found, specs)
            elif named:
                raise ValueError(f"NAME=FILE takes a .npy, .npz or .json file, not {each}.")
            else:
                rows.append(each)
    if not rows:
        return _cut(whole, size)
    rest = {name: spec for name, spec in specs.items() if name not in whole}
    if all(path.lower().endswith((".jsonl", ".ndjson")) for path in rows):
        stream = _lines(rows, rest, size or ROWS)
    else:
        files = list(map(identify, rows))
        if other := next((file.path for file in files if file.kind != "records"), None):
            raise ValueError(f"{other} holds no inputs. Name .npy, .npz, JSON or TFRecord files.")
        stream = _records(files, rest, size or ROWS)
    return (whole | typed(feeds, rest) for feeds in stream)
