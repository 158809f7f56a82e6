"""What `tfcompat show` tells of record files."""

from __future__ import annotations

import base64
import contextlib
import math
from collections.abc import Callable, Sequence
from typing import Any

from google.protobuf import json_format, text_format
from google.protobuf.message import DecodeError

from tfcompat import _protos, errors
from tfcompat._cli import _feature_spec, _words
from tfcompat._cli._detect import Found
from tfcompat._cli._output import Report, print_line, print_table
from tfcompat._cli._scan import scan
from tfcompat._cli._weights import proto_array
from tfcompat._values import dtypes

_LINE_WIDTH = 160


def _parse(name: str, record: bytes) -> Any:
    """The message, if the bytes are exactly that. Protobuf lets much else pass for it."""
    try:
        message = getattr(_protos, name).FromString(record)
    except (DecodeError, UnicodeDecodeError):
        return None
    size = message.ByteSize()
    message.DiscardUnknownFields()
    if message.ByteSize() != size:
        return None
    if name.endswith("Example"):  # Writers pack numbers or not, and may join two Examples.
        return message if all(_is_key(key, record) for key in _bare_keys(message)) else None
    return message if size == len(record) and _IS_FILLED[name](message) else None


def _bare_keys(example: Any) -> list[str]:
    """The keys that have nothing under them."""
    is_sequence = hasattr(example, "context")
    features = (example.context if is_sequence else example.features).feature
    lists = example.feature_lists.feature_list if is_sequence else {}
    bare = [key for key in features if not features[key].WhichOneof("kind")]
    return bare + [key for key in lists if not lists[key].feature]


def _is_key(key: str, record: bytes) -> bool:
    """Or else it is a nested message, as in a list of Examples, that was taken for text."""
    with contextlib.suppress(DecodeError, UnicodeDecodeError):
        if _protos.Features.FromString(key.encode()).feature:
            return False
    return key.encode() + b"\x12\0" in record


def _is_tensor(tensor: _protos.TensorProto) -> bool:
    dtype, sizes = dtypes._BY_ENUM.get(tensor.dtype), [d.size for d in tensor.tensor_shape.dim]
    if dtype is None or not tensor.HasField("tensor_shape") or min(sizes, default=0) < 0:
        return False
    stored = len(tensor.tensor_content)
    return not (stored and dtype.size) or stored == math.prod(sizes) * dtype.size


def _is_log(log: _protos.PredictionLog) -> bool:
    kind = log.WhichOneof("log_type")
    return bool(kind and getattr(log, kind).ByteSize())


_IS_FILLED: dict[str, Callable[[Any], object]] = {
    "PredictionLog": _is_log,
    "Event": lambda event: event.WhichOneof("what") or event.wall_time,
    "TensorProto": _is_tensor,
}


def _as_tensor(data: bytes) -> Any:
    return _parse("TensorProto", data) if data.startswith(b"\x08") else None


def _message_type(record: bytes) -> str:
    """The name of the message in a record that is not empty, or "bytes"."""
    names = "PredictionLog", "SequenceExample", "Event", "TensorProto"
    return next((name for name in names if _parse(name, record) is not None), "bytes")


class _Tags:
    """What an event file holds under each tag."""

    def __init__(self) -> None:
        self.tags: dict[str, Report] = {}

    def add(self, event: _protos.Event) -> None:
        for value in event.summary.value:
            kind = value.metadata.plugin_data.plugin_name or value.WhichOneof("value")
            kind = {"simple_value": "scalars", "histo": "histograms"}.get(kind or "", kind)
            new = {"kind": kind, "count": 0, "first_step": event.step}
            tag = self.tags.setdefault(value.tag or value.node_name, new)
            tag.update(count=tag["count"] + 1, last_step=event.step, last_value=_scalar(value))


def _scalar(value: Any) -> float | str | None:
    number = value.simple_value if value.HasField("simple_value") else None
    dtype = dtypes._BY_ENUM.get(value.tensor.dtype)
    if dtype and (dtype.is_floating or dtype.is_integer) and not value.tensor.tensor_shape.dim:
        number = float(proto_array(value.tensor))
    return number if number is None or math.isfinite(number) else str(number)


def describe(files: Sequence[Found], shown: int, limit: int | None) -> Report:
    """Read the files as one dataset. Damage ends the reading, and is the report's "error"."""
    report: Report = {"kind": "records", "files": {file.path: file.compression for file in files}}
    survey, tags = _feature_spec.Survey(), _Tags()
    collectors: dict[str, Any] = {"SequenceExample": survey.add, "Event": tags.add}
    first: list[bytes] = []
    name, count, size, strays, complete = "", 0, 0, 0, True
    try:
        with contextlib.closing(scan(files)) as chunks:
            for records in chunks:
                if limit is not None and count + len(records) > limit:
                    records, complete = records[: limit - count], False
                first += records[: shown - len(first)]
                if not name and any(records):
                    name = _message_type(next(filter(None, records)))
                    for _ in range(count):  # An empty record is an Example with no features.
                        survey.add(_protos.SequenceExample())
                count, size = count + len(records), size + sum(map(len, records))
                for record in records if name not in ("", "bytes") else ():
                    if (message := _parse(name, record)) is None:
                        strays += 1
                    elif name in collectors:
                        collectors[name](message)
                if not complete:
                    break
    except errors.DataLossError as error:
        report["error"], complete = error.message, False
    if name == "SequenceExample":
        features, lists = survey.features(), survey.feature_lists()
        name = name if lists else "Example"
        report.update(features=features, feature_lists=lists)
        report["code"] = _feature_spec.code(files, features, lists)
    elif name == "Event":
        report["tags"] = dict(sorted(tags.tags.items()))
    totals = {"count": count, "bytes": size, "complete": complete, "unparsed": strays}
    return {"kind": "records", "type": name or "bytes", **totals, **report, "first": first}


def _decoded(report: Report) -> list[Any]:
    """The first records as messages, or as they are if they do not parse."""
    if report["type"] == "bytes":
        return list(report["first"])
    return [_parse(report["type"], record) or record for record in report["first"]]


def as_json(report: Report) -> Report:
    """With the first records whole, in protobuf's JSON form or else in Base64."""
    first = [
        base64.b64encode(each).decode()
        if isinstance(each, bytes)
        else json_format.MessageToDict(each, preserving_proto_field_name=True)
        for each in _decoded(report)
    ]
    return {**report, "first": first}


def _tensor(proto: _protos.TensorProto) -> str:
    dims = _words.shape(dim.size for dim in proto.tensor_shape.dim)
    return f"<serialized {dtypes.as_dtype(proto.dtype).name} tensor {dims}>"


def _feature(feature: _protos.Feature) -> str:
    kind = feature.WhichOneof("kind")
    values = getattr(feature, kind).value if kind else []
    if kind == "bytes_list" and len(values) == 1 and (tensor := _as_tensor(values[0])):
        return f"[{_tensor(tensor)}]"
    return _words.values(values)


def _steps(steps: Sequence[_protos.Feature]) -> str:
    shown = [_feature(step) for step in steps[:2]] + ["..."] * (len(steps) > 2)
    return f"{_words.count(len(steps), 'step')}: {', '.join(shown)}".removesuffix(": ")


def _print_record(record: Any, name: str) -> None:
    if isinstance(record, bytes):
        print_line(f"  {_words.string(record, 48)}")
    elif name.endswith("Example"):
        context = record.features if name == "Example" else record.context
        rows = [(key, _feature(each)) for key, each in sorted(context.feature.items())]
        if name == "SequenceExample":
            lists = record.feature_lists.feature_list
            rows += [(key, _steps(lists[key].feature)) for key in sorted(lists)]
        print_table([], rows, indent=2)
    elif name == "TensorProto" and record.dtype in dtypes._BY_ENUM:
        array = proto_array(record)
        print_line(f"  {_tensor(record)} {_words.values(array.flat[:8].tolist(), array.size)}")
    else:
        text = text_format.MessageToString(record, as_one_line=True, as_utf8=True)
        print_line(f"  {text[:_LINE_WIDTH]}{'...' * (len(text) > _LINE_WIDTH)}")


def print_report(report: Report) -> None:
    files, name = report["files"], report["type"]
    packed = ", ".join(sorted(filter(None, set(files.values()))))
    where = next(iter(files)) if len(files) == 1 else f"in {len(files)} files"
    print_line(f"TFRecords {where}" + f" ({packed})" * bool(packed))
    others = report["unparsed"]
    counted = _words.count(
        report["count"], "record" if name == "bytes" or others else f"{name} record"
    )
    start = "" if report["complete"] else "The first "
    print_line(f"{start}{counted}, {_words.size(report['bytes'])}")
    if others:
        print_line(f"Not parsable as {name}: {others:,} of them")
    if "code" in report:
        print("\n" + report["code"])
    if report.get("tags"):
        print()
        print_tags(report["tags"])
    print_records(report)


def print_tags(tags: dict[str, Report]) -> None:
    if tags:
        rows = [
            [
                tag,
                each["kind"],
                each["count"],
                f"{each['first_step']} to {each['last_step']}",
                "" if each["last_value"] is None else _words.value(each["last_value"]),
            ]
            for tag, each in tags.items()
        ]
        print_table(["tag", "kind", "count", "steps", "last value"], rows)


def print_records(report: Report) -> None:
    for number, record in enumerate(_decoded(report)):
        print(f"\nRecord {number}")
        _print_record(record, report["type"])
