"""tfcompat_serialize_tensor, against TensorFlow's recorded bytes and hand-written encodings."""

import numpy as np
import pytest

from tfcompat.plugin import Rejected
from tfcompat_conformance.helpers import (
    LIMITS,
    VIEWS,
    WIDTHS,
    assert_bytes,
    assert_same,
    build,
    for_cases,
    for_elements,
    random_array,
)
from tfcompat_conformance.wire import field, header


def encoded(array, element):
    if element.name == "string":
        return header(element, array.shape) + b"".join(field(8, item) for item in array.flat)
    return header(element, array.shape) + (field(4, array.tobytes()) if array.size else b"")


def check(serialize, array, element):
    result = serialize(array, element)
    assert type(result) is bytes
    call = f"serialize_tensor({element.name}{array.shape} with strides {array.strides})"
    assert_bytes(result, encoded(array, element), call)


@for_cases("serialize_tensor")
def test_encodes_as_tensorflow_does(kernel, element, case):
    array = build(element, case)
    assert encoded(array, element).hex() == case["output"]  # So the other cases follow it too.
    check(kernel("tfcompat_serialize_tensor"), array, element)


@for_elements([*WIDTHS, "string"])
@pytest.mark.parametrize("view", VIEWS)
def test_odd_strides(kernel, element, view):
    array = VIEWS[view](random_array(element, (6, 10, 9)))
    check(kernel("tfcompat_serialize_tensor"), array, element)


@for_elements(["uint8"])
@pytest.mark.parametrize("size", [2**7, 2**14, 2**21])
def test_sizes_where_a_length_grows(kernel, element, size):
    serialize = kernel("tfcompat_serialize_tensor")
    check(serialize, random_array(element, [size - 1]), element)
    check(serialize, random_array(element, [size]), element)


@for_elements(["string"])
@pytest.mark.parametrize("item", ["text", None, 3])
def test_rejects_elements_that_are_not_bytes(kernel, element, item):
    serialize = kernel("tfcompat_serialize_tensor")
    with pytest.raises(Rejected) as caught:
        serialize(np.array([b"a", item], object), element)
    assert caught.value.reason == "not_bytes"


@for_elements()
def test_round_trip(kernel, element):
    serialize, parse = kernel("tfcompat_serialize_tensor"), kernel("tfcompat_parse_tensor")
    rng = np.random.default_rng(element.enum)
    for rank in range(6):
        array = random_array(element, rng.integers(1, 5, rank).tolist())
        assert_same(parse(serialize(array, element), element, LIMITS), array, "the round trip")
