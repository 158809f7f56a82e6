"""Calls with seeded random shapes, dtypes, axes and values give TensorFlow's results and errors."""

import warnings
import zlib

import numpy as np
import pytest
from tfcompat_conformance.op_results import agree, describe, failed, outcome

import tfcompat

tensorflow = pytest.importorskip("tensorflow")
FLOATS = ["float32", "float64"]
REALS = [*FLOATS, "int32", "int64"]
NUMBERS = [*REALS, "float16", "uint8", "int8", "complex64"]
ROUNDS = 40


class Draw:
    def __init__(self, seed):
        self.random = np.random.default_rng(seed)

    def int(self, low, high):
        return int(self.random.integers(low, high + 1))

    def pick(self, *choices):
        return choices[self.int(0, len(choices) - 1)]

    def flag(self):
        return self.pick(False, True)

    def shape(self, least=0, most=3):
        return [self.pick(0, 1, 1, 2, 2, 3, 3, 4, 4, 5) for _ in range(self.int(least, most))]

    def values(self, shape, dtype="float32"):
        steps = self.random.integers(-40, 41, (2, *shape))
        numbers = steps[0] + 1j * steps[1] if "complex" in dtype else steps[0]
        return np.asarray(numbers if "int" in dtype else numbers / 8).astype(dtype)

    def array(self, dtypes=REALS, least=0, most=3):
        return self.values(self.shape(least, most), self.pick(*dtypes))

    def beside(self, x):
        """An array that broadcasts with `x`."""
        shape = [self.pick(size, size, 1) for size in x.shape[self.int(0, x.ndim) :]]
        return self.values(shape, x.dtype.name)

    def axis(self, x):
        return self.int(-x.ndim, x.ndim - 1)

    def axes(self, x):
        return self.random.permutation(x.ndim)[: self.int(0, x.ndim)].tolist()

    def ids(self, shape, count):
        return self.random.integers(0, max(count, 1), shape).astype(np.int32)

    def places(self, x):
        """Coordinates in `x`, and updates for them."""
        depth, count = self.int(1, x.ndim), self.int(0, 4)
        rows = np.stack([self.ids(count, size) for size in x.shape[:depth]], 1)
        return rows, self.values([count, *x.shape[depth:]], x.dtype.name)

    def square(self):
        side = self.int(1, 5)
        return self.values([*self.shape(0, 1), side, side], "float64") + 9 * np.eye(side)

    def image(self, rank):
        return self.values([self.int(1, 2), *(self.int(4, 7) for _ in range(rank)), 2])


def pair(d, dtypes):
    return (x := d.array(dtypes)), d.beside(x)


def product(d):
    rows, inner, columns = (d.int(0, 4) for _ in range(3))
    turn_a, turn_b, dtype = d.flag(), d.flag(), d.pick(*REALS, "complex64")
    a = d.values(d.shape(0, 2) + [rows, inner][:: -1 if turn_a else 1], dtype)
    batch = list(d.beside(np.empty(a.shape[:-2])).shape)
    return a, d.values(batch + [inner, columns][:: -1 if turn_b else 1], dtype), turn_a, turn_b


def equation(d):
    sizes = {label: d.int(1, 3) for label in "abcde"}
    terms = ["".join(d.pick(*sizes) for _ in range(d.int(0, 3))) for _ in range(d.int(1, 3))]
    output = "".join(x for x in d.random.permutation(sorted({*"".join(terms)})) if d.flag())
    return f"{','.join(terms)}->{output}", *(d.values([sizes[x] for x in term]) for term in terms)


def gathered(d):
    x = d.array(least=1, most=4)
    axis = d.int(0, x.ndim - 1)
    batch = d.int(0, axis)
    return x, d.ids([*x.shape[:batch], *d.shape(0, 2)], x.shape[axis]), None, axis, batch


def band(d):
    low = d.int(-3, 3)
    align = d.pick("LEFT_RIGHT", "RIGHT_LEFT", "LEFT_LEFT", "RIGHT_RIGHT")
    return d.array(least=2), "part", (low, low + d.int(0, 2)), 7, align


def convolved(d):
    rank = d.int(1, 3)
    filters = d.values([*(d.int(1, 2) for _ in range(rank)), 2, 3])
    stride, rate = d.pick((1, 1), (2, 1), (3 - rank // 3, 1), (1, 2))
    return d.image(rank), filters, stride, d.pick("SAME", "VALID"), None, rate


def bounds(d, x):
    return [[d.int(-6, 6) for _ in x.shape] for _ in range(2)]


CALLS = {
    "math.abs math.sign math.square math.negative": lambda d: [d.array(NUMBERS)],
    "math.exp math.log math.rsqrt math.tanh math.sigmoid math.erf math.erfc math.lgamma math.round "
    "math.softplus nn.gelu nn.selu nn.silu": lambda d: [d.array(FLOATS)],
    "add subtract multiply divide equal": lambda d: pair(d, NUMBERS),
    "maximum math.floordiv math.floormod math.squared_difference less pow": lambda d: pair(
        d, REALS
    ),
    "math.atan2 math.xlogy math.divide_no_nan truncatemod": lambda d: pair(d, FLOATS),
    "bitwise.left_shift bitwise.right_shift": lambda d: pair(d, ["int8", "uint8", "int32"]),
    "cast": lambda d: [abs(d.array()), d.pick(*NUMBERS)],
    "saturate_cast": lambda d: [d.array(FLOATS) * 99, d.pick(*NUMBERS)],
    "reduce_sum reduce_prod reduce_mean reduce_max reduce_min math.count_nonzero": lambda d: [
        (x := d.array()),
        d.axes(x),
        d.flag(),
    ],
    "reduce_logsumexp math.reduce_std": lambda d: [(x := d.array(FLOATS)), d.axes(x), d.flag()],
    "argmax argmin sort argsort": lambda d: [(x := d.array(least=1)), d.axis(x)],
    "nn.softmax nn.log_softmax math.l2_normalize": lambda d: [(x := d.array(FLOATS, 1)), d.axis(x)],
    "cumsum math.cumprod": lambda d: [(x := d.array(least=1)), d.axis(x), d.flag(), d.flag()],
    "math.top_k": lambda d: [d.values([*d.shape(0, 1), d.pick(3, 2000)]), d.int(0, 4)],
    "unique_with_counts": lambda d: [d.values([d.pick(0, 9, 300)], d.pick(*REALS))],
    "math.bincount": lambda d: [d.ids(d.shape(), 6), None, d.int(0, 4), d.int(4, 8)],
    "math.segment_sum math.segment_max math.segment_mean": lambda d: [
        (x := d.array(least=1)),
        np.sort(d.ids(len(x), 5)),
    ],
    "math.unsorted_segment_sum math.unsorted_segment_min math.unsorted_segment_mean": lambda d: [
        (x := d.array(least=1)),
        d.ids(x.shape[: d.int(1, x.ndim)], 5) - 1,
        4,
    ],
    "matmul": product,
    "einsum": equation,
    "gather": gathered,
    "gather_nd": lambda d: [(x := d.array(least=1)), d.places(x)[0]],
    "tensor_scatter_nd_add tensor_scatter_nd_max": lambda d: [
        (x := d.array(least=1)),
        *d.places(x),
    ],
    "scatter_nd": lambda d: [*d.places(x := d.array(least=1)), x.shape],
    "strided_slice": lambda d: [
        (x := d.array(least=1)),
        *bounds(d, x),
        [d.pick(1, 2, -1, -3) for _ in x.shape],
        d.int(0, 7),
        d.int(0, 7),
    ],
    "pad": lambda d: [
        (x := d.array(least=1)),
        d.ids([x.ndim, 2], 3),
        d.pick("CONSTANT", "REFLECT", "SYMMETRIC"),
    ],
    "roll": lambda d: [(x := d.array(least=1)), d.int(-7, 7), d.axis(x)],
    "repeat": lambda d: [(x := d.array(least=1)), d.ids(x.shape[a := d.axis(x)], 3), a],
    "one_hot": lambda d: [(x := d.ids(d.shape(), 5) - 1), d.int(0, 4), 3, 1, d.int(-1, np.ndim(x))],
    "linspace": lambda d: [*pair(d, FLOATS), d.int(1, 5)],
    "linalg.diag_part": band,
    "linalg.det linalg.inv linalg.lu linalg.qr linalg.sqrtm": lambda d: [d.square()],
    "linalg.expm": lambda d: [d.square() / 16],
    "linalg.solve linalg.triangular_solve linalg.lstsq": lambda d: [
        (x := d.square()),
        d.values([*x.shape[:-1], 2], "float64"),
    ],
    "signal.rfft signal.dct signal.fftshift": lambda d: [d.array(FLOATS, 1)],
    "signal.frame signal.stft": lambda d: [d.values([d.int(0, 40)]), d.int(1, 12), d.int(1, 9)],
    "signal.overlap_and_add": lambda d: [d.values([2, d.int(1, 4), d.int(1, 6)]), d.int(1, 7)],
    "nn.convolution": convolved,
    "nn.avg_pool nn.max_pool": lambda d: [
        d.image(d.int(1, 3)),
        d.int(1, 3),
        d.int(1, 3),
        d.pick("SAME", "VALID"),
    ],
}


def result_of(tf, name, arguments):
    function = eval(f"tf.{name}")
    given = [tf.constant(x) if isinstance(x, np.ndarray | np.generic) else x for x in arguments]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return outcome(lambda: describe(function(*given)))


@pytest.mark.parametrize(
    ("name", "draw"),
    [pytest.param(n, f, id=n) for names, f in CALLS.items() for n in names.split()],
)
def test_a_random_call(name, draw):
    answered = 0
    for seed in range(ROUNDS):
        arguments = draw(Draw([zlib.crc32(name.encode()), seed]))
        got, wanted = (result_of(tf, name, arguments) for tf in (tfcompat, tensorflow))
        empty = (
            isinstance(got, dict) and next(iter(got.values()))[1] == []
        )  # TensorFlow refuses some.
        assert agree(got, wanted, 10) or (empty and failed(wanted)), (arguments, got, wanted)
        answered += not failed(wanted)
    assert answered >= ROUNDS // 4
