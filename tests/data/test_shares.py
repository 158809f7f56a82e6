"""How a pipeline is shared out among workers. test_torch.py does it in a real DataLoader."""

import pytest

import tfcompat as tf
from tfcompat._data.iterators import NumpyIterator
from tfcompat._data.nodes import Run, Share

Range = tf.data.Dataset.range


@pytest.mark.parametrize(
    "make",
    [
        lambda: Range(50).shuffle(9).map(lambda x: x + 1).batch(4),
        lambda: Range(50).filter(lambda x: x % 3 > 0).batch(4, drop_remainder=True),
        lambda: Range(50).shuffle(50).shard(1, 0).enumerate().map(lambda i, x: x),
        lambda: Range(50).shuffle(50).take(50).cache().repeat(2),
        lambda: Range(5).shuffle(5).interleave(lambda x: Range(9 * x, 9 * x + 9), 2).batch(4),
        lambda: Range(1).flat_map(lambda x: Range(50).shuffle(50)).concatenate(Range(60, 70)),
    ],
)
def test_the_shares_hold_each_element_once(make):
    def flat(batches):
        return sorted(value for batch in batches for value in batch.ravel().tolist())

    dataset = make()
    shares = [list(NumpyIterator(make()._node.split(Share(3, i)), Run((7, 0)))) for i in range(3)]
    assert all(shares)
    elements = [element for share in shares for element in share]
    assert flat(elements) == flat(dataset.as_numpy_iterator())
    assert dataset.cardinality() in (len(elements), tf.data.UNKNOWN_CARDINALITY)
