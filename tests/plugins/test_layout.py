"""Transposes and copies against NumPy's, on shapes that reach each kind of tile."""

import itertools
import math
import random

import ml_dtypes
import numpy as np
import pytest

DTYPES = ["u1", "u2", "u4", "u8", "c16"]
EDGES = [2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 65, 129, 257]
NOISE = np.random.default_rng(0).bytes(9 << 20)


def noise(shape, dtype, offset=0):
    return np.frombuffer(NOISE, dtype, math.prod(shape), offset).reshape(shape)


def check(backend, array, layout):
    buffer = backend.tfcompat_linearize(array, layout)
    assert (buffer.dtype, buffer.ndim) == (np.uint8, 1)
    assert not np.may_share_memory(buffer, array)
    same = buffer.tobytes() == array.transpose(layout[::-1]).copy().tobytes()
    assert same, f"{array.dtype} {array.shape}, strides {array.strides}, layout {layout}"


@pytest.mark.parametrize("dtype", DTYPES)
def test_matrices_around_block_edges(simd, dtype):
    for rows in EDGES:
        for columns in EDGES:
            check(simd, noise((rows, columns), dtype, offset=rows % 4), (0, 1))


@pytest.mark.parametrize("dtype", DTYPES)
def test_channels_to_planes_and_back(simd, dtype):
    for channels in range(2, 17):
        for pixels in 16, 33, 1023, 1025, 1055, 2100:
            check(simd, noise((2, pixels, channels), dtype), (1, 2, 0))
            check(simd, noise((2, channels, pixels), dtype), (1, 2, 0))


def test_an_unmoved_inner_axis_of_any_size(simd):
    for inner in [*range(1, 70), 127, 128, 129, 257, 1023, 1024, 5000, 20_000]:
        check(simd, noise((19, 21, inner), "u1"), (2, 0, 1))


@pytest.mark.parametrize("dtype", DTYPES)
def test_batches_of_small_matrices(simd, dtype):
    for rows, columns in itertools.product([2, 3, 4, 5, 8, 9, 17, 23], repeat=2):
        for count in 2, 17, 300:
            check(simd, noise((count, rows, columns), dtype, offset=1), (1, 2, 0))
        check(simd, noise((5, 7, rows, columns), dtype)[::-1], (2, 3, 0, 1))


@pytest.mark.parametrize("dtype", DTYPES)
def test_reversed_channels(simd, dtype):
    for channels in [*range(2, 18), 33, 127, 128, 129]:
        for pixels in 15, 16, 31, 1025:
            check(simd, noise((pixels, channels), dtype)[:, ::-1], (1, 0))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("step", [0, -1, 2, 3, 4, 5, -2])
def test_a_broadcast_or_stepped_inner_axis(simd, dtype, step):
    for rows, length in [*itertools.product([7, 8, 33], EDGES), (2, 32_769)]:
        stored = noise((rows, length * abs(step) or 1), dtype, offset=1)
        array = stored[:, ::step] if step else np.broadcast_to(stored, (rows, length))
        check(simd, array, (1, 0))
        check(simd, array, (0, 1))


def test_random_views_and_layouts(simd):
    rng = random.Random(simd._native.get_simd())
    slices = [slice(None)] * 8 + [np.s_[::-1], np.s_[::2], np.s_[1:], np.s_[::-3]]
    for _ in range(600):
        shape = rng.choices([1, 2, 2, 3, *EDGES], k=rng.randint(1, 7))
        while math.prod(shape) > 30_000:
            shape.pop()
        array = noise(shape, rng.choice(DTYPES), rng.randrange(4))
        array = array[tuple(rng.choices(slices, k=array.ndim))]
        if rng.random() < 0.2:
            array = np.broadcast_to(array[..., None], (*array.shape, rng.choice([2, 20])))
        check(simd, array, tuple(rng.sample(range(array.ndim), array.ndim)))


@pytest.mark.parametrize(
    ("shape", "dtype", "layout"),
    [
        pytest.param((1088, 1930), "u4", (0, 1), id="streamed"),
        pytest.param((1031, 1019), "u8", (0, 1), id="streamed with partial lines"),
        pytest.param((129, 256), "c16", (0, 1), id="colliding elements"),
        pytest.param((2112, 4096), "u1", (0, 1), id="staged and streamed"),
        pytest.param((301, 1024), "u2", (0, 1), id="staged"),
        pytest.param((256, 256), "u4", (0, 1), id="colliding"),
        pytest.param((3, 56, 56, 230), "u4", (2, 1, 3, 0), id="streamed batch"),
        pytest.param((2,) * 17, "u1", (3, 16, 0, 9, *range(10, 16), 1, 2, *range(4, 9)), id="rank"),
    ],
)
def test_large_transposes(simd, shape, dtype, layout):
    check(simd, noise(shape, dtype, offset=1), layout)


@pytest.mark.parametrize("shape", [(1088, 1930), (1021, 2063), (3, 500), (500, 3), (9, 5)], ids=str)
def test_rotations(simd, shape):
    for turns in 1, 3:
        check(simd, np.rot90(noise(shape, "u4"), turns), (1, 0))


@pytest.mark.parametrize("shape", [(), (1, 1), (0, 3), (3, 0, 2), (5, 3)])
@pytest.mark.parametrize("dtype", [bool, "f4", "c16", ml_dtypes.bfloat16, ml_dtypes.int4])
def test_elements_keep_their_bits(backend, shape, dtype):
    array = noise(shape, dtype, offset=1).T
    expected = array.view(f"V{array.itemsize}").tobytes()
    row_major = tuple(reversed(range(array.ndim)))
    assert backend.tfcompat_linearize(array, row_major).tobytes() == expected
    copy = backend.tfcompat_copy(array)
    assert (copy.dtype, copy.shape, copy.tobytes()) == (array.dtype, array.shape, expected)
    assert copy.flags.writeable and copy.flags.aligned and copy.flags.c_contiguous
