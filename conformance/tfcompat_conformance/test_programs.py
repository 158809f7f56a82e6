"""Eager, traced and batched runs of a function with control flow agree."""

import pytest

import tfcompat as tf
from tfcompat_conformance import programs

INPUTS = [0, 1, 4, 7, 10, 15]


def plain(results):
    return [(int(number), vector.numpy().tolist()) for number, vector in results]


@pytest.mark.operation("ops")
@pytest.mark.parametrize("seed", range(5))
def test_a_random_function_runs_alike_in_every_way(select_all, seed):
    text = programs.source(seed)
    function, tensors = programs.load(tf, text), list(map(tf.constant, INPUTS))
    wanted = plain(map(function, tensors))
    traced = tf.function(function)
    assert plain(map(traced, tensors)) == wanted, text
    batched = tf.data.Dataset.from_tensor_slices(INPUTS * 3).map(traced)
    assert plain(batched) == wanted * 3, text
