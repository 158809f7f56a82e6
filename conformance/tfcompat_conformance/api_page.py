"""Renders docs/api.md from the snapshot of TensorFlow's signatures."""

from __future__ import annotations

from tfcompat_conformance.api import V1, Entry, without_v1

_MADE_FOR_YOU = "not constructed directly; the constructor's arguments are private"
DIFFERENT = {
    "tf.data.Dataset": _MADE_FOR_YOU,
    "tf.data.NumpyIterator": _MADE_FOR_YOU,
    "tf.compat.v1.data.Dataset": _MADE_FOR_YOU,
    "tf.compat.v1.data.Iterator": _MADE_FOR_YOU,
    "tf.compat.v1.autograph.to_graph": "as `tf.autograph.to_graph`: no `arg_values` or `arg_types`",
}
"""The signatures that differ on purpose, and how."""

_HEAD = """\
# API coverage

The public names, with TensorFlow 2.22's signatures. The [conformance suite](conformance.md)
compares each with a recorded snapshot, from which this page is generated.

A **bold** name is tfcompat's own. A name with ¹ is one that TensorFlow 2 has only under
`tf.compat.v1`. `tf.compat.v1` and `tf.compat.v2` offer all of `tf`, so their rows list only what
differs. The `*_pb2` modules are in [protos.md](protos.md), and `tf.plugin` in
[backends.md](backends.md). `tf.data.ray` is tfcompat's own.
"""


def _label(path: str, entry: Entry, parent: Entry) -> str:
    name = f"`{path.rpartition('.')[2]}`"
    if entry.origin == parent.origin:
        return name
    return {"ours": f"**{name}**", "v1": f"{name}¹"}.get(entry.origin, name)


def render(snapshot: dict[str, Entry]) -> str:
    """The page, in Markdown."""
    children: dict[str, dict[str, Entry]] = {}
    for path, entry in snapshot.items():
        if "." in path:
            children.setdefault(path.rpartition(".")[0], {})[path] = entry
    modules = []
    classes: dict[str, list[str]] = {}
    for path, members in children.items():
        entry = snapshot.get(path) or snapshot[without_v1(path)]
        title = {"ours": f"**`{path}`**", "v1": f"`{path}`¹"}.get(entry.origin, f"`{path}`")
        names = ", ".join(_label(*member, entry) for member in members.items())
        kind, _, total = entry.form.partition(" ")
        if kind != "module":
            classes.setdefault(names, []).append(title)
            continue
        offered = sum(member.origin == entry.origin for member in members.values())
        share = f"{offered} of {total}" if total and not path.startswith(V1) else ""
        modules.append(f"| {title} | {share} | {names} |")
    lines = [
        _HEAD,
        "## Modules\n\n| Module | Of TensorFlow's | Names |\n| --- | --- | --- |",
        *modules,
        "\n## Classes\n\n| Class | Methods and properties |\n| --- | --- |",
        *(f"| {', '.join(titles)} | {names} |" for names, titles in classes.items()),
        "\n## Signatures that differ\n\n| Name | Difference |\n| --- | --- |",
        *(f"| `{path}` | {how} |" for path, how in DIFFERENT.items()),
    ]
    return "\n".join(lines) + "\n"
