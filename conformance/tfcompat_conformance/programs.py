"""Random Python functions with nested control flow, for comparing the ways to run them."""

from __future__ import annotations

import linecache
import random
from collections.abc import Callable
from typing import Any

_NUMBERS = "abc"


class _Writer:
    """Writes a function of an int32 scalar `x`. Its numbers stay small, and its loops end."""

    def __init__(self, seed: int, returns_in_loops: bool) -> None:
        self.random, self.returns_in_loops, self.loops = random.Random(seed), returns_in_loops, 0

    def number(self) -> str:
        one, other = self.random.choices(_NUMBERS, k=2)
        return self.random.choice(
            [
                f"({one} + {other} + {self.random.randrange(9)}) % 23",
                f"({one} * {other}) % 19",
                f"tf.reduce_sum(v) % 17 + {one} % 2",
                f"({one} if {self.test(simple=True)} else {other} // 2)",
                f"helper({one}, {other})",
            ]
        )

    def test(self, simple: bool = False) -> str:
        one, other = self.random.sample(_NUMBERS, 2)
        plain = self.random.choice([f"{one} > {other}", f"{one} % {self.random.randint(2, 4)} < 1"])
        if simple or self.random.random() < 0.6:
            return plain
        return f"{plain} {self.random.choice(['and', 'or', 'and not'])} {self.test(simple=True)}"

    def block(self, depth: int, in_loop: bool) -> list[str]:
        count = self.random.randint(1, 3)
        return [f"  {line}" for _ in range(count) for line in self.statement(depth, in_loop)]

    def statement(self, depth: int, in_loop: bool) -> list[str]:
        kinds = ["number", "number", "vector", "rows"] + ["if", "if", "for", "while"] * (depth < 3)
        kinds += ["break", "continue"] * in_loop
        kinds += ["return"] * (self.returns_in_loops or depth == 0)
        kind, name = self.random.choice(kinds), self.random.choice(_NUMBERS)
        self.loops += 1
        counter = f"n{self.loops}"
        match kind:
            case "number":
                return [f"{name} = {self.number()}"]
            case "vector":
                return [f"v = (v[::-1] + {name}) % 11"]
            case "rows":
                return [f"v = tf.map_fn(lambda item, k={name}: helper(item, k), v)"]
            case "if":
                lines = [f"if {self.test()}:", *self.block(depth + 1, in_loop)]
                otherwise = ["else:", *self.block(depth + 1, in_loop)]
                return lines + otherwise * self.random.randint(0, 1)
            case "for":
                items = self.random.choice([f"tf.range({name} % 4)", "v"])
                head = [f"for {counter} in {items}:", f"  c = (c + {counter}) % 29"]
                return head + self.block(depth + 1, True)
            case "while":
                head = [f"{counter} = {name} % 4", f"while {counter} > 0:", f"  {counter} -= 1"]
                return head + self.block(depth + 1, True)
            case "return":
                return [f"if {self.test()}:", f"  return {self.number()}, v"]
        return [f"if {self.test()}:", f"  {kind}"]


def source(seed: int, returns_in_loops: bool = True) -> str:
    """The text of `function`. TensorFlow refuses a `return` inside a loop on a tensor."""
    writer = _Writer(seed, returns_in_loops)
    lines = [
        "def helper(p, q):\n  if p % 2 > 0:\n    return (p + q) % 13\n  return p // 2",
        "def function(x):\n  a, b, c, v = x, x % 5, x // 3, tf.stack([x, x + 1, 2])",
        *writer.block(0, False),
        *writer.block(0, False),
        "  return a + 100 * b + 10000 * c, v\n",
    ]
    return "\n".join(lines)


def load(tf: Any, text: str) -> Callable[..., Any]:
    """The function for a library, with its source registered as a notebook's cell is."""
    name = f"<cell {hash(text)}>"
    linecache.cache[name] = len(text), None, text.splitlines(keepends=True), name
    scope = {"tf": tf, "__name__": "__main__"}
    exec(compile(text, name, "exec"), scope)
    function: Callable[..., Any] = scope["function"]
    return function
