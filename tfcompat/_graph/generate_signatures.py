"""Writes signatures.tsv.gz from the op registry of an installed TensorFlow.

Run `python -m tfcompat._graph.generate_signatures` where both packages are installed.
"""

from __future__ import annotations

import gzip
import importlib
import json
from pathlib import Path

from tfcompat._graph import signatures


def render() -> str:
    """The table's text."""
    session = importlib.import_module("tensorflow.python.client.pywrap_tf_session")
    op_def_pb2 = importlib.import_module("tensorflow.core.framework.op_def_pb2")
    ops = op_def_pb2.OpList.FromString(session.TF_GetBuffer(session.TF_GetAllOpList())).op
    return "".join(
        f"{op.name}\t{json.dumps(signatures.encode(op), separators=(',', ':'))}\n"
        for op in sorted(ops, key=lambda op: op.name)
    )


if __name__ == "__main__":
    Path(signatures.TABLE).write_bytes(gzip.compress(render().encode(), mtime=0))
