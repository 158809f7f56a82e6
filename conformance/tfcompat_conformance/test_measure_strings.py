"""tfcompat_measure_strings."""

import numpy as np
import pytest

STRINGS = np.array([b"", b"\0\0", "é".encode(), b"a" * 70_000, b"b"], object)


@pytest.mark.parametrize(
    ("strings", "expected"),
    [
        pytest.param(STRINGS, [0, 2, 2, 70_000, 1], id="packed"),
        pytest.param(STRINGS[::-2], [1, 2, 0], id="strided"),
        pytest.param(np.broadcast_to(STRINGS[1:2], 3), [2, 2, 2], id="repeated"),
        pytest.param(STRINGS[:0], [], id="none"),
    ],
)
def test_counts_the_bytes_of_each(kernel, strings, expected):
    lengths = kernel("tfcompat_measure_strings")(strings)
    assert (lengths.dtype, lengths.tolist()) == (np.int64, expected)
