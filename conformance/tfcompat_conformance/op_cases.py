"""Reads cases/ops/*.txt, in which each line is a case, and the answers that are recorded for it.

docs/conformance.md describes the format.
"""

from __future__ import annotations

import functools
import json
import re
import zlib
from collections.abc import Iterator
from types import CodeType
from typing import Any, NamedTuple

import numpy as np

from tfcompat_conformance import recordings

FOLDER = recordings.CASES / "ops"
MODES = ("eager", "traced", "batched", "unknown_sizes", "unknown_ranks")
_PRELUDE = r"""
F = np.float32([[1.5, -2, 0], [4, 0.5, -6.25]])
V = np.int32([2, 1, 0])
B = np.array([True, False, True])
S = np.array([b"a", b"b c", b"n\xc3\xa9!"], object)
IMAGE = (np.arange(60) ** 2 % 256).astype(np.uint8).reshape(4, 5, 3)
R = tf.RaggedTensor.from_row_splits(V, [0, 2, 2, 3], validate=False)
RR = tf.RaggedTensor.from_row_splits(R, [0, 2, 3], validate=False)
"""


def noise(*shape: int, dtype: Any = np.float32, seed: int = 0) -> Any:
    """Sixteenths between -4 and 4, which all floats hold exactly; as integers, -64 to 63."""
    steps = np.random.RandomState([seed, *shape]).randint(-64, 64, (2, *shape))
    kind = np.dtype(dtype).kind
    numbers = steps[0] + 1j * steps[1] if kind == "c" else steps[0]
    return np.asarray(numbers if kind in "iu" else numbers / 16).astype(dtype)


class Case(NamedTuple):
    text: str
    key: str
    """A checksum of the text and of the definitions that it uses."""
    inputs: dict[str, Any]
    """The arrays that it uses, which it gets as tensors."""
    code: CodeType
    """Defines the other names that it uses, and then `result`."""
    modes: tuple[str, ...]
    tolerance: float
    needs: tuple[str, ...]
    exact_shapes: bool

    def __call__(self, tf: Any, tensors: dict[str, Any]) -> Any:
        scope = {"tf": tf, "np": np, "noise": noise, **tensors}
        exec(self.code, scope)
        return scope["result"]


def _expand(line: str) -> Iterator[str]:
    if loop := re.match(r"for (\w+) in (.*?): (.*)", line):
        for value in loop[2].split():
            yield from _expand(value.join(re.split(rf"\${loop[1]}(?![^\W_])", loop[3])))
    else:
        yield line


def _used(text: str, definitions: dict[str, str]) -> dict[str, str]:
    """The definitions that `text` needs, each after those that it needs itself."""
    found: dict[str, str] = {}
    for name in re.findall(r"(?<![\w.])\w+", text):
        if name in definitions and name not in found:
            others = {key: value for key, value in definitions.items() if key != name}
            found |= {**_used(definitions[name], others), name: definitions[name]}
    return found


def parse(source: str) -> Iterator[Case]:
    settings: dict[str, list[str]] = {"modes": [], "tolerance": [], "needs": [], "shapes": []}
    definitions: dict[str, str] = {}
    arrays: dict[str, Any] = {}
    for line in (_PRELUDE + source).splitlines():
        if line.startswith("!"):
            name, *words = line[1:].split()
            assert name in settings and (name != "modes" or {*words} <= {*MODES}), line
            settings[name] = words
        elif definition := re.match(r"(\w+) = (.*)", line):
            name, definitions[name] = definition.groups()
            arrays.pop(name, None)
            if name.isupper() and "tf." not in line:
                arrays[name] = np.asarray(eval(definition[2], {"np": np, "noise": noise, **arrays}))
        elif line and not line.startswith("#"):
            for text in _expand(line):
                used = _used(text, definitions)
                steps = [f"{name} = {used[name]}" for name in used if name not in arrays]
                program = "\n".join([*steps, f"result = {text}"])
                yield Case(
                    text,
                    f"{zlib.crc32(json.dumps([text, used]).encode()):08x}",
                    {n: arrays[n] for n in used if n in arrays and re.search(rf"\b{n}\b", program)},
                    compile(program, text, "exec", dont_inherit=True),
                    tuple(settings["modes"]) or MODES,
                    float(*settings["tolerance"] or ["1"]),
                    tuple(settings["needs"]),
                    settings["shapes"] != ["loose"],
                )


def groups() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.txt"))


@functools.cache
def cases(group: str) -> list[Case]:
    return list(parse((FOLDER / f"{group}.txt").read_text("utf-8")))


@functools.cache
def answers(group: str) -> dict[str, list[Any]]:
    """For each case's key, TensorFlow's eager result and its static shapes in the three graphs."""
    rows = recordings.load(f"ops/{group}") if (FOLDER / f"{group}.jsonl.gz").exists() else []
    return {key: answer for key, *answer in rows}
