"""tfcompat_linearize, against XLA's recorded layouts and the definition of a layout."""

import itertools

import numpy as np
import pytest

from tfcompat_conformance.helpers import (
    FIXED_SIZE,
    VIEWS,
    WIDTHS,
    assert_same,
    build,
    for_cases,
    for_elements,
    laid_out,
    random_array,
)


def check(linearize, array, layout, wanted=None):
    wanted = laid_out(array, layout) if wanted is None else wanted
    call = f"linearize({array.dtype}{array.shape} with strides {array.strides}, {layout})"
    assert_same(linearize(array, layout), np.frombuffer(wanted, np.uint8), call)


@for_cases("xla_layouts")
def test_gives_the_bytes_that_xla_stores(kernel, element, case):
    array, wanted = build(element, case), bytes.fromhex(case["buffer"])
    assert laid_out(array, case["layout"]) == wanted  # So the other cases follow XLA too.
    check(kernel("tfcompat_linearize"), array, tuple(case["layout"]), wanted)


@for_elements(FIXED_SIZE)
def test_keeps_every_bit(kernel, element):
    check(kernel("tfcompat_linearize"), random_array(element, (33, 7, 19)), (1, 0, 2))


def check_every_permutation(linearize, array):
    for layout in itertools.permutations(range(array.ndim)):
        check(linearize, array, layout)


@for_elements(WIDTHS)
@pytest.mark.parametrize("shape", [(), (3,), (3, 5), (3, 5, 2), (3, 5, 2, 4)], ids=str)
def test_every_permutation(kernel, element, shape):
    check_every_permutation(kernel("tfcompat_linearize"), random_array(element, shape))


@for_elements(["float32"])  # A backend may compile each of the 120.
def test_every_permutation_of_rank_5(kernel, element):
    check_every_permutation(kernel("tfcompat_linearize"), random_array(element, (3, 5, 2, 4, 7)))


@for_elements(WIDTHS)
@pytest.mark.parametrize("block", [4, 8, 16, 32, 64, 256])
def test_sizes_around_a_block(kernel, element, block):
    linearize = kernel("tfcompat_linearize")
    for shape in itertools.product([block - 1, block, block + 1], repeat=2):
        check(linearize, random_array(element, shape), (0, 1))


@for_elements(WIDTHS)
@pytest.mark.parametrize("channels", [2, 3, 4, 5])
def test_channels_to_planes_and_back(kernel, element, channels):
    linearize = kernel("tfcompat_linearize")
    check(linearize, random_array(element, (2, 9, 15, channels)), (2, 1, 3, 0))
    check(linearize, random_array(element, (2, channels, 9, 15)), (1, 3, 2, 0))


@for_elements(WIDTHS)
@pytest.mark.parametrize("matrix", [(2, 2), (3, 3), (5, 3), (5, 23), (9, 17)], ids=str)
def test_a_batch_of_small_matrices(kernel, element, matrix):
    check(kernel("tfcompat_linearize"), random_array(element, (37, *matrix)), (1, 2, 0))


@for_elements(WIDTHS)
@pytest.mark.parametrize("shape", [(0, 3, 2), (2, 3, 0), (1, 1, 1), (1, 6, 1), (5, 1, 3)], ids=str)
def test_axes_of_size_zero_and_one(kernel, element, shape):
    linearize = kernel("tfcompat_linearize")
    for layout in (2, 1, 0), (0, 1, 2), (1, 0, 2):
        check(linearize, random_array(element, shape), layout)


@for_elements(["float32"])
def test_rank_32(kernel, element):
    array = random_array(element, (2, 1, 1, 1) * 8)
    check(kernel("tfcompat_linearize"), array, tuple(axis * 5 % 32 for axis in range(32)))


@for_elements(WIDTHS)
@pytest.mark.parametrize("view", VIEWS)
def test_odd_strides(kernel, element, view):
    linearize = kernel("tfcompat_linearize")
    array = VIEWS[view](random_array(element, (18, 10, 35)))
    for layout in (2, 1, 0), (0, 1, 2), (1, 0, 2):
        check(linearize, array, layout)


@for_elements(["uint8", "float32"])
def test_large_enough_for_threads(kernel, element):
    check(kernel("tfcompat_linearize"), random_array(element, (1024, 1100)), (0, 1))


@for_elements(["uint8", "float32"])
@pytest.mark.parametrize("layout", [(1, 0), (0, 1)], ids=str)
def test_result_does_not_follow_the_input(kernel, element, layout):
    # Runtimes adopt memory that is aligned this well, instead of copying it.
    memory = np.ones(4096 + 64, np.uint8)
    array = memory[-memory.ctypes.data % 64 :][:4096].view(element.numpy).reshape(32, -1)
    result = kernel("tfcompat_linearize")(array, layout)
    memory[:] = 0
    assert_same(result, np.ones(4096, np.uint8), "the result, after the input was overwritten")
