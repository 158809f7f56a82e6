"""tfcompat_philox and tfcompat_permute."""

import numpy as np
import pytest

ONES = 2**64 - 1
# The known answers that Philox's authors publish with Random123.
KNOWN = {
    "zeros": ([0, 0, 0], "6627e8d5 e169c58d bc57ac4c 9b00dbd8"),
    "ones": ([ONES, ONES, ONES], "408f276d 41c83b0e a20bc7c6 6d5451fd"),
    "pi": (
        [0x85A308D3243F6A88, 0x0370734413198A2E, 0x299F31D0A4093822],
        "d16cfe09 94fdcceb 5001e420 24126ea1",
    ),
}


@pytest.mark.parametrize(("stream", "wanted"), KNOWN.values(), ids=KNOWN)
def test_gives_the_published_words(kernel, stream, wanted):
    words = kernel("tfcompat_philox")(np.array([stream], np.uint64), 1)
    assert (words.dtype, words.shape) == (np.uint32, (1, 4))
    assert " ".join(f"{word:08x}" for word in words[0]) == wanted


@pytest.mark.parametrize("count", [1, 3, 50, 70_000])
@pytest.mark.parametrize(("stream", "wanted"), KNOWN.values(), ids=KNOWN)
def test_counts_up_with_a_carry(kernel, stream, wanted, count):
    """Each row starts so far back that the known block is at another place in it."""
    low, high, key = stream
    places = [0, count // 2, count - 1]
    counters = [(low + (high << 64) - place) % 2**128 for place in places]
    streams = np.array([[key, counter >> 64, counter & ONES] for counter in counters], np.uint64)
    blocks = kernel("tfcompat_philox")(streams[:, ::-1], count).reshape(3, count, 4)
    for row, place in zip(blocks, places, strict=True):
        assert " ".join(f"{word:08x}" for word in row[place]) == wanted


@pytest.mark.parametrize(("rows", "count"), [(0, 2), (2, 0)])
def test_may_draw_nothing(kernel, rows, count):
    words = kernel("tfcompat_philox")(np.zeros((rows, 3), np.uint64), count)
    assert (words.dtype, words.shape) == (np.uint32, (rows, 4 * count))


@pytest.mark.parametrize(
    ("words", "wanted"), [([], [0]), ([1], [1, 0]), ([6, 2**32 - 2, 3], [2, 3, 1, 0])]
)
def test_permutes_by_swaps(kernel, words, wanted):
    order = kernel("tfcompat_permute")(np.array(words[::-1], np.uint32)[::-1])
    assert (order.dtype, order.tolist()) == (np.int64, wanted)
