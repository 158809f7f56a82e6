"""Finds the record files of a tensorflow-datasets folder and of a folder of event logs."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from tfcompat._files import gfile, system

INFO = "dataset_info.json"
_TEMPLATE = "{DATASET}-{SPLIT}.{FILEFORMAT}-{SHARD_X_OF_Y}"
_DEPTH = 4  # Enough for NAME/CONFIG/VERSION, and for EXPERIMENT/RUN/train.


def folders(top: str, depth: int = _DEPTH) -> Iterator[tuple[str, list[str]]]:
    """A folder and those in it, with the names of their files."""
    for _, inner, files in gfile.walk(top):
        yield top, files
        for name in inner if depth else ():
            yield from folders(gfile.join(top, name), depth - 1)
        return


def datasets_in(top: str) -> list[str]:
    return [
        folder for folder, files in folders(top) if INFO in files and "incomplete" not in folder
    ]


def runs_in(top: str) -> dict[str, list[str]]:
    """The event files of each run, which is named by its folder, as in TensorBoard."""
    runs = {}
    for folder, files in folders(top):
        if logs := [gfile.join(folder, name) for name in files if "tfevents" in name]:
            runs[folder.removeprefix(top).strip("/" + os.sep) or "."] = logs
    return runs


class Dataset(NamedTuple):
    name: str
    config: str
    version: str
    file_format: str
    splits: dict[str, dict[str, int]]
    """How many examples each of a split's shards should have, by its path."""


def read_dataset(folder: str) -> Dataset:
    path = gfile.join(folder, INFO)
    try:
        info = json.loads(system.read_bytes(path))
        kind = info.get("fileFormat") or "tfrecord"
        splits = {s["name"]: _shards(folder, info["name"], kind, s) for s in info.get("splits", [])}
        return Dataset(info["name"], info.get("configName", ""), info["version"], kind, splits)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise ValueError(f"{path} is damaged, or is not a dataset's: {error!r}") from None


def _shards(folder: str, name: str, kind: str, split: dict[str, Any]) -> dict[str, int]:
    lengths, shards = list(map(int, split.get("shardLengths", []))), {}
    for index, length in enumerate(lengths):
        file = split.get("filepathTemplate") or _TEMPLATE
        for field, value in {
            "DATASET": name,
            "SPLIT": split["name"],
            "FILEFORMAT": kind,
            "SHARD_X_OF_Y": f"{index:05}-of-{len(lengths):05}",
            "SHARD_INDEX": f"{index:05}",
            "NUM_SHARDS": f"{len(lengths):05}",
        }.items():
            file = file.replace(f"{{{field}}}", value)
        shards[f"{folder.rstrip('/')}/{file}"] = length
    return shards
