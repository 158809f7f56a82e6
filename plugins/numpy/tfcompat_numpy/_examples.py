"""Examples and SequenceExamples, read into one column for each feature."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from tfcompat.plugin import MISSING, NO_KIND, Array, FeatureKeys, Rejected
from tfcompat_numpy._wire import FIXED32, LEN, VARINT, WIDTHS, decode_varints, read_varint

FEATURES, FEATURE_LISTS = 1, 2  # The fields of a SequenceExample. An Example has the first.
_BYTES, _FLOAT, _INT64 = 1, 2, 3
_FIRST, _SECOND = 1 << 3 | LEN, 2 << 3 | LEN
_CONTINUES = bytes(byte >> 7 for byte in range(256))


def _fields(data: bytes) -> Iterator[tuple[int, bytes]]:
    """The tag and the payload of each field of a message that has no groups."""
    pos, end = 0, len(data)
    while pos < end:
        tag, start = read_varint(data, pos, end, 5)
        tag &= 2**32 - 1
        wire_type = tag & 7
        if wire_type == LEN:
            size, start = read_varint(data, start, end, 5)
            pos = start + size
        elif wire_type == VARINT:
            pos = read_varint(data, start, end)[1]
        elif wire_type in WIDTHS:
            pos = start + WIDTHS[wire_type]
        else:
            raise Rejected("malformed")
        if pos > end or tag >> 3 == 0:
            raise Rejected("malformed")
        yield tag, data[start:pos]


def _items(data: bytes) -> Iterator[bytes]:
    """The items of a message that is nothing but a repeated field 1."""
    for tag, payload in _fields(data):
        if tag != _FIRST:
            raise Rejected("malformed")
        yield payload


def _entries(record: bytes, number: int) -> dict[bytes, bytes]:
    """The map in the record's field `number`, with its values still encoded."""
    found = {}
    for tag, payload in _fields(record):
        for entry in _items(payload) if tag == number << 3 | LEN else ():
            parts = sorted(_fields(entry))
            if len(parts) != 2 or parts[0][0] != _FIRST or parts[1][0] != _SECOND:
                raise Rejected("malformed")
            found[parts[0][1]] = parts[1][1]
    return found


class _Column:
    """One feature's values so far. Numbers stay encoded until the end."""

    def __init__(self, index: int, kind: int) -> None:
        self.index, self.kind = index, kind
        self.pieces: list[bytes] = []
        self.counts: list[int] = []
        self.steps: list[int] = []

    def add_list(self, feature_list: bytes | None) -> None:
        before = len(self.counts)
        for feature in _items(feature_list or b""):
            self.add(feature)
        self.steps.append(MISSING if feature_list is None else len(self.counts) - before)

    def add(self, feature: bytes | None) -> None:
        if not feature:
            self.counts.append(MISSING if feature is None else NO_KIND)
            return
        tag, values = next(_fields(feature))
        if tag & 7 != LEN or tag >> 3 > _INT64:
            raise Rejected("malformed")
        if tag >> 3 != self.kind:
            raise Rejected("kind", self.index, tag >> 3)
        self.counts.append(sum(self._add_run(*field) for field in _fields(values)))

    def _add_run(self, tag: int, run: bytes) -> int:
        self.pieces.append(run)
        if self.kind == _BYTES and tag == _FIRST:
            return 1
        if self.kind == _FLOAT and tag in (_FIRST, 1 << 3 | FIXED32) and len(run) % 4 == 0:
            return len(run) // 4
        if self.kind == _INT64 and tag in (_FIRST, 1 << 3 | VARINT):
            continues = run.translate(_CONTINUES)
            if not continues.endswith(b"\1") and b"\1" * 10 not in continues:
                return continues.count(0)
        raise Rejected("malformed")

    def finish(self) -> tuple[Array, Array, Array]:
        values: Array
        if self.kind == _BYTES:
            values = np.array(self.pieces, object)
        elif self.kind == _FLOAT:
            values = np.frombuffer(b"".join(self.pieces), "<f4").astype(np.float32)
        else:
            encoded = np.frombuffer(b"".join(self.pieces), np.uint8)
            values = decode_varints(encoded, len(encoded)).view(np.int64)
        return values, np.array(self.counts, np.int64), np.array(self.steps, np.int64)


def parse(
    records: list[bytes], features: FeatureKeys, number: int
) -> list[tuple[Array, Array, Array]]:
    columns = {key: _Column(index, kind) for index, (key, kind) in enumerate(features)}
    add = _Column.add if number == FEATURES else _Column.add_list
    for index, record in enumerate(records):
        try:
            entries = _entries(record, number)
            for key, column in columns.items():
                add(column, entries.get(key))
        except Rejected as rejected:
            raise Rejected(rejected.reason, index, *rejected.facts) from None
    return [column.finish() for column in columns.values()]


def sparse_indices(counts: Array) -> Array:
    counts = np.maximum(counts, 0)
    rows = np.arange(len(counts), dtype=np.int64).repeat(counts)
    starts = counts.cumsum() - counts
    return np.column_stack([rows, np.arange(len(rows)) - starts[rows]])
