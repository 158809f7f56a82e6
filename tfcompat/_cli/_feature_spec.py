"""Infers the declarations that parse a file's Examples or SequenceExamples."""

from __future__ import annotations

import collections
from collections.abc import Mapping, Sequence
from typing import Any

from tfcompat import _protos
from tfcompat._cli import _words
from tfcompat._cli._detect import Found

_DTYPES = {"bytes_list": "string", "float_list": "float32", "int64_list": "int64"}

# How often each key had each kind of list and number of values.
_Seen = collections.Counter[tuple[str, str | None, int]]
Features = dict[str, dict[str, Any]]


def _form(key: str, feature: _protos.Feature) -> tuple[str, str | None, int]:
    kind = feature.WhichOneof("kind")
    return key, kind, len(getattr(feature, kind).value) if kind else 0


class Survey:
    """What records have held. Memory grows with their variety, not with their number."""

    def __init__(self) -> None:
        self._records = 0
        self._context: _Seen = collections.Counter()
        self._steps: _Seen = collections.Counter()
        self._lists: collections.Counter[str] = collections.Counter()

    def add(self, example: _protos.SequenceExample) -> None:
        """An Example has the bytes of a SequenceExample with only a context."""
        self._records += 1
        context = example.context.feature
        self._context.update([_form(key, context[key]) for key in context])
        if example.HasField("feature_lists"):
            for key, steps in example.feature_lists.feature_list.items():
                self._lists[key] += 1
                self._steps.update([_form(key, step) for step in steps.feature])

    def features(self) -> Features:
        present: collections.Counter[str] = collections.Counter()
        for (key, _, _), times in self._context.items():
            present[key] += times
        return self._describe(self._context, present, in_lists=False)

    def feature_lists(self) -> Features:
        return self._describe(self._steps, self._lists, in_lists=True)

    def _describe(self, seen: _Seen, present: Mapping[str, int], in_lists: bool) -> Features:
        kinds, lengths = collections.defaultdict(set), collections.defaultdict(set)
        for key, kind, length in seen:
            kinds[key].update([_DTYPES[kind]] if kind else [])
            lengths[key].add(length)
        found = {}
        for key in sorted(present):
            facts: dict[str, Any] = {
                "dtypes": sorted(kinds[key]),
                "min_values": min(lengths[key], default=0),
                "max_values": max(lengths[key], default=0),
                "missing": self._records - present[key],
            }
            found[key] = {**facts, "spec": _declaration(in_lists, **facts)}
        return found


def _declaration(
    in_lists: bool, dtypes: list[str], min_values: int, max_values: int, missing: int
) -> str | None:
    if len(dtypes) > 1:
        return None
    dtype = f"tf.{dtypes[0] if dtypes else 'string'}"
    if not 0 < min_values == max_values or (missing and not in_lists):
        return f"tf.io.VarLenFeature({dtype})"
    shape = [max_values] if max_values > 1 else []
    if in_lists:
        optional = ", allow_missing=True" if missing else ""
        return f"tf.io.FixedLenSequenceFeature({shape}, {dtype}{optional})"
    return f"tf.io.FixedLenFeature({shape}, {dtype})"


def _entry(key: str, facts: Mapping[str, Any]) -> str:
    if facts["spec"] is None:
        mixed = " and ".join(facts["dtypes"])
        return f"    # {_words.literal(key)} is left out: it mixes {mixed}."
    notes = []
    if facts["min_values"] != facts["max_values"]:
        notes.append(f"{facts['min_values']} to {facts['max_values']} values")
    elif not facts["max_values"]:
        notes.append("always empty")
    if facts["missing"]:
        notes.append(f"missing from {_words.count(facts['missing'], 'record')}")
    return f"    {_words.literal(key)}: {facts['spec']}," + f"  # {'; '.join(notes)}" * bool(notes)


def _dataset(files: Sequence[Found]) -> list[str]:
    """Statements that open the files. One dataset has one compression."""
    lines: list[str] = []
    for packed in dict.fromkeys(file.compression for file in files):
        paths = [_words.literal(file.path) for file in files if file.compression == packed]
        if len(paths) > 1:
            lines += ["paths = [", *(f"    {path}," for path in paths), "]"]
        option = f', compression_type="{packed}"' if packed else ""
        opened = f"tf.data.TFRecordDataset({'paths' if len(paths) > 1 else paths[0]}{option})"
        is_first = packed == files[0].compression
        lines.append(f"dataset = {opened if is_first else f'dataset.concatenate({opened})'}")
    return lines


def code(files: Sequence[Found], features: Features, feature_lists: Features) -> str:
    """A program whose `dataset` has the parsed records."""
    groups = {"features": features}
    parse = "parse_single_example"
    if feature_lists:
        groups = {"context": features, "sequences": feature_lists}
        parse = "parse_single_sequence_example"
    lines = ["import tfcompat as tf", ""]
    for name, group in groups.items():
        lines += [f"{name} = {{", *(_entry(*item) for item in group.items()), "}"]
    lines += _dataset(files)
    if any(facts["spec"] for group in groups.values() for facts in group.values()):
        call = f"tf.io.{parse}(record, {', '.join(groups)})"
        lines.append(f"dataset = dataset.map(lambda record: {call})")
    return "\n".join(lines)
