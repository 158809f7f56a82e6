"""Times the tensor codec, the layouts and start-up, beside TensorFlow and a plain copy.

    python benchmarks/tensors.py --tf-python PATH [--chart docs/benchmarks.svg]

Each library runs in a process of its own. They take turns, and the best time of each counts.
"""

from __future__ import annotations

import argparse
import importlib
import json
import math
import os
import subprocess
import sys
import time
import timeit
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

TURNS = 3
ENVIRONMENT = {**os.environ, "TF_CPP_MIN_LOG_LEVEL": "3"}
Job = tuple[str, Callable[[], Any], Callable[[], Any] | None]
"""A name, the work, and for large data one copy of it."""


def numbers(shape: Any, dtype: str) -> Any:
    return (np.random.default_rng(0).random(shape) * 200).astype(dtype)


def codec_jobs(tf: Any) -> Iterator[Job]:
    words = np.array([b"word %d" % n for n in range(50_000)], object)
    inputs = {
        "8 floats": numbers(8, "float32"),
        "a 1 MB image": numbers((300, 300, 3), "float32"),
        "128 MB": numbers(1 << 25, "float32"),
        "50,000 strings": words,
    }
    for label, x in inputs.items():
        wire, dtype = tf.io.serialize_tensor(x).numpy(), tf.as_dtype(x.dtype)
        copy = x.copy if x.nbytes > 1 << 19 else None
        yield f"parse {label}", lambda w=wire, d=dtype: tf.io.parse_tensor(w, d).numpy(), copy
        yield f"serialize {label}", lambda x=x: tf.io.serialize_tensor(x).numpy(), copy
    ids = numbers((64, 256), "int32").tolist()
    yield "make_tensor_proto of a 64 x 256 list", lambda: tf.make_tensor_proto(ids), None
    with tf.Graph().as_default():
        images = tf.compat.v1.placeholder(tf.uint8, [None, None, None, 3])
        build = tf.compat.v1.saved_model.build_tensor_info
        yield "build_tensor_info", lambda: build(images), None


def layout_jobs(tf: Any) -> Iterator[Job]:
    """TensorFlow has no CPU kernel for Prelinearize, so its side is tf.transpose of a tensor."""
    cases = {
        "transpose 3000 x 5000 float32": (numbers((3000, 5000), "float32"), [0, 1]),
        "48 uint8 images to planes": (numbers((48, 256, 256, 3), "uint8"), [2, 1, 3, 0]),
        "48 float16 images from planes": (numbers((48, 3, 256, 256), "float16"), [1, 3, 2, 0]),
    }
    for label, (x, layout) in cases.items():
        tensor = tf.constant(x)

        def ours(tensor: Any = tensor, layout: Any = layout) -> Any:
            return tf.raw_ops.Prelinearize(input=tensor, shape=tensor.shape, layout=layout)

        def theirs(tensor: Any = tensor, layout: Any = layout) -> Any:
            return tf.transpose(tensor, layout[::-1])

        yield label, theirs if tf.__name__ == "tensorflow" else ours, x.copy


def best(call: Callable[[], Any]) -> float:
    number = max(1, int(0.002 / timeit.timeit(call, number=1)))
    return min(timeit.repeat(call, number=number, repeat=7)) / number


def work(module: str) -> None:
    tf = importlib.import_module(module)
    # Once glibc has freed a large block it reuses them, as in any long-lived process.
    bytes(31 << 20)
    for jobs in codec_jobs, layout_jobs:
        for name, call, copy in jobs(tf):
            call()
            print(json.dumps([name, best(call), best(copy) if copy else math.inf]))


def output(*command: str) -> str:
    return subprocess.run(
        command, env=ENVIRONMENT, capture_output=True, text=True, check=True
    ).stdout


def start_up(python: str, module: str) -> float:
    parse = "" if module == "numpy" else "; tf.io.parse_tensor(bytes([8, 1]), tf.float32)"
    start = time.perf_counter()
    output(python, "-c", f"import {module} as tf{parse}")
    return time.perf_counter() - start


def measure(tf_python: str) -> dict[str, list[float]]:
    """For each job: our time, TensorFlow's, and the floor's."""
    times: dict[str, list[float]] = {}

    def note(name: str, side: int, seconds: float) -> None:
        row = times.setdefault(name, [math.inf] * 3)
        row[side] = min(row[side], seconds)

    sides = [(sys.executable, "tfcompat"), (tf_python, "tensorflow"), (sys.executable, "numpy")]
    for _ in range(TURNS):
        for side, (python, module) in enumerate(sides[:2]):
            lines = output(python, __file__, "--worker", module).splitlines()
            for name, seconds, floor in map(json.loads, lines):
                note(name, side, seconds)
                note(name, 2, floor)
        for side, (python, module) in enumerate(sides):
            for _ in range(1 if module == "tensorflow" else 5):
                note("start, and parse one tensor", side, start_up(python, module))
    return times


def duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.3g} s"
    return f"{seconds * 1e6:.3g} µs" if seconds < 1e-3 else f"{seconds * 1e3:,.4g} ms"


def chart(ratios: dict[str, float]) -> str:
    """A bar chart of the ratios, on a logarithmic scale."""
    parts = [
        '<text x="10" y="20" font-weight="bold">Times as fast as TensorFlow (log scale)</text>'
    ]
    for row, (name, ratio) in enumerate(ratios.items()):
        y, width = 44 + 22 * row, max(1, round(170 * math.log10(ratio)))
        parts += [
            f'<text x="270" y="{y}" text-anchor="end">{name}</text>',
            f'<rect x="280" y="{y - 12}" width="{width}" height="16" fill="#3b6ea5"/>',
            f'<text x="{286 + width}" y="{y}">{ratio:.3g}</text>',
        ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="720" height="{40 + 22 * len(ratios)}" '
        'font-family="sans-serif" font-size="13">\n'
        '<rect width="100%" height="100%" fill="white"/>\n' + "\n".join(parts) + "\n</svg>\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tf-python", default=sys.executable, help="a Python that has TensorFlow")
    parser.add_argument("--chart", type=Path, help="write the ratios to this SVG file")
    parser.add_argument("--worker", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.worker:
        return work(args.worker)
    times = measure(args.tf_python)
    print(
        "| Job | tfcompat | TensorFlow | Times as fast | Times the floor |\n" + "| --- " * 5 + "|"
    )
    for name, (ours, theirs, floor) in times.items():
        over = f"{ours / floor:.2f}" if floor < math.inf else ""
        print(f"| {name} | {duration(ours)} | {duration(theirs)} | {theirs / ours:.3g} | {over} |")
    if args.chart:
        ratios = {name: theirs / ours for name, (ours, theirs, _) in times.items()}
        args.chart.write_text(chart(ratios), encoding="utf-8")


if __name__ == "__main__":
    main()
