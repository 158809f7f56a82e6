"""tfcompat_sparse_indices."""

import numpy as np
import pytest

COUNTS = {
    "no-rows": np.int64([]),
    "no-values": np.int64([0, -1, -2]),
    "gaps": np.int64([0, 2, -1, 1, 0]),
    "strided": np.int64([3, 9, 1, 9])[-2::-2],
    "many": np.random.default_rng(0).integers(-2, 40, 500, np.int64),
}


@pytest.mark.parametrize("counts", COUNTS.values(), ids=COUNTS)
def test_lists_each_values_row_and_place(kernel, counts):
    wanted = [[row, place] for row, count in enumerate(counts) for place in range(count)]
    indices = kernel("tfcompat_sparse_indices")(counts)
    assert (indices.dtype, indices.shape) == (np.int64, (len(wanted), 2))
    assert indices.tolist() == wanted
