"""Records real TensorFlow's signature for each of our public names, and writes the API page.

python -m tfcompat_conformance.record_signatures docs/api.md
"""

import inspect
import sys
from pathlib import Path

import tensorflow

from tfcompat_conformance import api, api_page, recordings


def tensorflows(path):
    """TensorFlow's entry for a name, from the other version of its API if this one lacks it."""
    plain = api.without_v1(path)
    for spelling in path, api.V1 + plain.removeprefix("tf"), plain:
        try:
            value = api.resolve(tensorflow, spelling)
        except AttributeError:
            continue
        # Raw ops show positional parameters, and refuse positional arguments.
        form = api.form(value, keywords_only=".raw_ops." in path)
        if inspect.ismodule(value):
            form += f" {sum(not name.startswith('_') for name in dir(value))}"
        return api.Entry("v1" if path == plain != spelling else "tf", form)
    return None


def record():
    snapshot = {}
    for path, value in sorted(api.walk(), key=lambda item: (item[0].startswith(api.V1), item[0])):
        entry = tensorflows(path) or api.Entry("ours", "module" if inspect.ismodule(value) else "-")
        plain = snapshot.get(api.without_v1(path))
        if plain is None or (plain.form != entry.form and not inspect.ismodule(value)):
            snapshot[path] = entry
    return snapshot


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    recorded = record()
    rows = (f"{path}\t{entry.origin}\t{entry.form}" for path, entry in recorded.items())
    recordings.write_lines(api.SNAPSHOT, rows)
    Path(sys.argv[1]).write_text(api_page.render(recorded), "utf-8")
    for path, mismatch in api.mismatches(recorded).items():
        if path not in api_page.DIFFERENT:
            print(mismatch)
