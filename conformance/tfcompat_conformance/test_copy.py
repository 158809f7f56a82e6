"""tfcompat_copy."""

import numpy as np
import pytest

from tfcompat_conformance.helpers import (
    FIXED_SIZE,
    VIEWS,
    WIDTHS,
    assert_same,
    for_elements,
    random_array,
)


def check(copy, array):
    result = copy(array)
    assert type(result) is np.ndarray
    assert_same(result, array, f"copy({array.dtype}{array.shape} with strides {array.strides})")
    assert result.flags.writeable and result.flags.aligned and result.flags.c_contiguous
    assert not np.may_share_memory(result, array)


@for_elements(FIXED_SIZE)
def test_keeps_every_bit(kernel, element):
    check(
        kernel("tfcompat_copy"), random_array(element, [(256 << 10) // element.numpy.itemsize + 3])
    )


@for_elements(WIDTHS)
@pytest.mark.parametrize("view", VIEWS)
def test_odd_strides(kernel, element, view):
    check(kernel("tfcompat_copy"), VIEWS[view](random_array(element, (66, 65, 67))))


@for_elements(["float32"])
def test_large_enough_for_threads(kernel, element):
    check(kernel("tfcompat_copy"), random_array(element, (1500, 1501)))


@for_elements(["uint8", "float16", "float32"])
@pytest.mark.parametrize("width", [1, 2, 3, 65, 300])
@pytest.mark.parametrize("channels", [3, 5, 7])
def test_mirrored_pixels(kernel, element, width, channels):
    check(kernel("tfcompat_copy"), random_array(element, (40, width, channels))[:, ::-1])
