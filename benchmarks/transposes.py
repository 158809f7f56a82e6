"""Times Prelinearize on random shapes and layouts, beside NumPy's transpose and JAX's.

    python benchmarks/transposes.py [--cases 350] [--seed 0] [--worst 8] [--no-jax]

NumPy's side is `ascontiguousarray(x.transpose(axes))`. JAX's is a jitted transpose on its CPU
device, spared the compilation and the copies in and out. The best time of each counts.
"""

from __future__ import annotations

import argparse
import math
import os
import random
import statistics
import timeit
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

import tfcompat as tf

DTYPES = ["uint8", "uint16", "uint32", "uint64", "complex128"]
LEAST_BYTES, MOST_BYTES = 4 << 10, 64 << 20
BANDS = {"4 to 32 KB": 32 << 10, "32 KB to 2 MB": 2 << 20, "2 to 64 MB": math.inf}
KINDS = ["any", "odd", "power of two", "skinny", "images", "strided", "broadcast"]


class Case(NamedTuple):
    """The input is `broadcast_to(stored[::steps], shape)`."""

    kind: str
    dtype: str
    shape: tuple[int, ...]
    axes: tuple[int, ...]
    stored: tuple[int, ...]
    steps: tuple[int, ...]

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * np.dtype(self.dtype).itemsize

    def view(self, xp: Any, stored: Any) -> Any:
        index = tuple(slice(None, None, step) for step in self.steps)
        return xp.broadcast_to(stored[index], self.shape)

    def __str__(self) -> str:
        text = f"{self.dtype}{list(self.shape)} by {list(self.axes)}"
        if self.kind == "strided":
            return f"{text}, steps {list(self.steps)}"
        return f"{text}, from {list(self.stored)}" if self.kind == "broadcast" else text


def factors(rng: random.Random, count: float, rank: int) -> list[int]:
    """Lengths whose product is about `count`."""
    weights = [rng.uniform(0.3, 1) for _ in range(rank)]
    return [max(2, round(count ** (weight / sum(weights)))) for weight in weights]


def draw_shape(rng: random.Random, kind: str, count: float) -> list[int]:
    rank = rng.randint(2, 6)
    if kind == "images":
        channels = rng.choice([2, 3, 3, 3, 4, 8, 32, 64])
        batch = rng.choice([1, 1, 8, 32])
        side = max(2, round(math.sqrt(count / channels / batch)))
        return rng.choice([[batch, side, side, channels], [batch, channels, side, side]])
    if kind == "skinny":
        short = [rng.randint(2, 9) for _ in range(rng.randint(1, 3))]
        return rng.sample([*short, max(2, round(count / math.prod(short)))], len(short) + 1)
    shape = factors(rng, count, rank)
    if kind == "power of two":
        return [1 << round(math.log2(length)) for length in shape]
    return [length | 1 for length in shape] if kind == "odd" else shape


def draw_case(rng: random.Random, kind: str, dtype: str) -> Case:
    size = LEAST_BYTES * (MOST_BYTES / LEAST_BYTES) ** rng.random()
    shape = draw_shape(rng, kind, size / np.dtype(dtype).itemsize)
    rank = len(shape)
    axes, stored, steps = rng.sample(range(rank), rank), list(shape), [1] * rank
    if kind == "images":
        axes = rng.choice([[0, 3, 1, 2], [0, 2, 3, 1], [1, 2, 3, 0], [0, 2, 1, 3]])
    for axis in rng.sample(range(rank), rng.randint(1, min(2, rank - 1))):
        if kind == "strided":
            steps[axis] = rng.choice([-1, 2, 3])
            stored[axis] *= abs(steps[axis])
        elif kind == "broadcast":
            stored[axis] = 1
    return Case(kind, dtype, tuple(shape), tuple(axes), tuple(stored), tuple(steps))


def draw_cases(seed: int, count: int) -> Iterator[Case]:
    """Each kind with each element size in turn. Inputs that need not move are left out."""
    rng = random.Random(seed)
    for i in range(count):
        while True:
            case = draw_case(rng, KINDS[i % len(KINDS)], DTYPES[i % len(DTYPES)])
            spread = math.prod(case.stored) / math.prod(case.shape)
            fits = LEAST_BYTES <= case.nbytes <= MOST_BYTES / max(1, spread / 2)
            order = [axis for axis in case.axes if case.shape[axis] > 1]
            if fits and (order != sorted(order) or spread != 1):
                yield case
                break


def jobs(case: Case, noise: Any, jax: Any) -> dict[str, Callable[[], Any]]:
    stored = noise.view(case.dtype)[: math.prod(case.stored)].reshape(case.stored)
    x, axes, layout = case.view(np, stored), case.axes, list(case.axes[::-1])
    calls = {
        "tfcompat": lambda: tf.linearized(
            tf.raw_ops.Prelinearize(input=x, shape=x.shape, layout=layout)
        ).buffers[0],
        "NumPy": lambda: np.ascontiguousarray(x.transpose(axes)),
    }
    if jax:
        resident = jax.device_put(stored)
        transpose = jax.jit(lambda stored: case.view(jax.numpy, stored).transpose(axes))
        calls["JAX"] = lambda: transpose(resident).block_until_ready()
    return calls


def race(calls: dict[str, Callable[[], Any]]) -> dict[str, float]:
    """The best seconds per call. The entrants take turns, and the slow ones take fewer."""
    best = {name: timeit.timeit(call, number=1) for name, call in calls.items()}
    for turn in range(3):
        for name, call in calls.items():
            if turn == 0 or best[name] < 3 * min(best.values()):
                number = max(1, int(0.0005 / best[name]))
                repeat = 4 if best[name] < 0.01 else 1
                seconds = min(timeit.repeat(call, number=number, repeat=repeat)) / number
                best[name] = min(best[name], seconds)
    return best


def measure(case: Case, noise: Any, jax: Any) -> dict[str, float]:
    calls = jobs(case, noise, jax)
    ours, *others = (np.asarray(call()).reshape(-1).view(np.uint8) for call in calls.values())
    if not all(np.array_equal(ours, other) for other in others):
        raise AssertionError(f"The results differ for {case}.")
    del ours, others
    return race(calls)


def report(times: dict[Case, dict[str, float]], peers: list[str], worst: int) -> None:
    def ratio(case: Case, peer: str) -> float:
        return times[case]["tfcompat"] / times[case][peer]

    groups: dict[str, list[Case]] = {band: [] for band in BANDS}
    for case in times:
        groups[next(band for band, most in BANDS.items() if case.nbytes < most)].append(case)
    headings = [f"Time over {peer}'s: median, worst | Slower than {peer}" for peer in peers]
    print(f"| Size | Cases | {' | '.join(headings)} |\n" + "| --- " * (2 + 2 * len(peers)) + "|")
    for band, cases in filter(lambda group: group[1], groups.items()):
        cells = [band, len(cases)]
        for peer in peers:
            ratios = [ratio(case, peer) for case in cases]
            cells.append(f"{statistics.median(ratios):.2f}, {max(ratios):.2f}")
            cells.append(sum(value > 1 for value in ratios))
        print("|", " | ".join(map(str, cells)), "|")
    for peer in peers:
        print(f"\nThe worst beside {peer}:")
        for case in sorted(times, key=lambda case: -ratio(case, peer))[:worst]:
            print(f"{ratio(case, peer):6.2f} {times[case]['tfcompat'] * 1e6:9.1f} µs  {case}")


def import_jax() -> Any:
    os.environ["JAX_PLATFORMS"] = "cpu"
    import jax

    jax.config.update("jax_enable_x64", True)
    return jax


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=350)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--worst", type=int, default=8, help="how many of the worst cases to list")
    parser.add_argument("--no-jax", action="store_true", help="compare with NumPy alone")
    args = parser.parse_args()
    jax = None if args.no_jax else import_jax()
    # Once glibc has freed a large block it reuses them, as in any long-lived process.
    bytes(31 << 20)
    # As floats these are never NaN, whose bits JAX need not keep.
    noise = np.random.default_rng(0).integers(1, 127, 2 * MOST_BYTES, np.uint8)
    times = {case: measure(case, noise, jax) for case in draw_cases(args.seed, args.cases)}
    report(times, ["NumPy", "JAX"] if jax else ["NumPy"], args.worst)


if __name__ == "__main__":
    main()
