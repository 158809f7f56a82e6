"""tfcompat_parse_tensor, against TensorFlow's recorded answers and hand-written encodings."""

import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tfcompat.plugin import Rejected
from tfcompat_conformance.helpers import (
    FIXED_SIZE,
    LIMITS,
    WIDTHS,
    assert_same,
    build,
    for_cases,
    for_elements,
    random_array,
)
from tfcompat_conformance.wire import field, header, tag, varint


def rejection(parse, *args):
    """The reason and the facts, as JSON would hold them."""
    with pytest.raises(Rejected) as caught:
        parse(*args)
    return json.loads(json.dumps(caught.value.args))


@for_cases("parse_tensor")
def test_decodes_as_tensorflow_does(kernel, element, case):
    result = kernel("tfcompat_parse_tensor")(bytes.fromhex(case["input"]), element, LIMITS)
    assert_same(result, build(element, case), f"parse_tensor({case['input']:.80})")
    assert not isinstance(result, np.ndarray) or result.flags.c_contiguous


@for_cases("parse_tensor_errors")
def test_rejects_what_tensorflow_rejects(kernel, element, case):
    parse = kernel("tfcompat_parse_tensor")
    assert rejection(parse, bytes.fromhex(case["input"]), element, LIMITS) == case["rejected"]


@for_elements(FIXED_SIZE)
def test_content_at_every_alignment(kernel, element):
    parse, array = kernel("tfcompat_parse_tensor"), random_array(element, (5, 7))
    for padding in range(16):
        serialized = field(99, bytes(padding)) + header(element, (5, 7)) + field(4, array.tobytes())
        assert_same(parse(serialized, element, LIMITS), array, f"after {padding} bytes of padding")


@for_elements(["int8", "uint16", "int32", "uint32", "int64", "uint64"])
def test_varints_of_every_length_around_a_block(kernel, element):
    parse, rng = kernel("tfcompat_parse_tensor"), np.random.default_rng(0)
    for count in 1, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 1000:
        values = rng.integers(2**64, size=count, dtype=np.uint64)
        values >>= rng.integers(64, size=count, dtype=np.uint64)
        packed = field(element.field, b"".join(map(varint, values.tolist())))
        result = parse(header(element, [count]) + packed, element, LIMITS)
        assert_same(result, values.astype(element.numpy), f"{count} packed varints")


@for_elements(WIDTHS)
def test_every_cut_inside_a_field_is_malformed(kernel, element):
    parse, start = kernel("tfcompat_parse_tensor"), header(element, [20])
    content = field(4, random_array(element, [20]).tobytes())
    for end in range(1, len(content)):
        assert rejection(parse, start + content[:end], element, LIMITS) == ["malformed"]


@for_elements(["float32"])
def test_fill_limit(kernel, element):
    parse, one_value = kernel("tfcompat_parse_tensor"), field(5, bytes(4))
    serialized = header(element, [11]) + one_value
    at_limit = parse(serialized, element, LIMITS._replace(fill_bytes=40))
    assert_same(at_limit, np.zeros(11, np.float32), "filling up to the limit")
    over = rejection(parse, serialized, element, LIMITS._replace(fill_bytes=39))
    assert over == ["fill_limit", [11], 40]
    huge = rejection(parse, header(element, [2**50]), element, LIMITS)
    assert huge == ["fill_limit", [2**50], 2**52]


@for_elements(["string"])
def test_fill_limit_counts_the_bytes_of_strings(kernel, element):
    serialized, limits = header(element, [3]) + field(8, b"ab"), LIMITS._replace(fill_bytes=19)
    over = rejection(kernel("tfcompat_parse_tensor"), serialized, element, limits)
    assert over == ["fill_limit", [3], 20]


@for_elements(["uint8"])
def test_rank_and_depth_limits(kernel, element):
    parse, limits = kernel("tfcompat_parse_tensor"), LIMITS._replace(rank=2, proto_depth=3)
    at_limits = header(element, [1, 1]) + tag(50, 3) * 3 + tag(50, 4) * 3
    assert_same(parse(at_limits, element, limits), np.zeros((1, 1), np.uint8), "at the limits")
    assert rejection(parse, header(element, [1] * 3), element, limits) == ["shape", [1, 1, 1]]
    deep = header(element, [1]) + tag(50, 3) * 4 + tag(50, 4) * 4
    assert rejection(parse, deep, element, limits) == ["depth_limit"]


@for_elements(["int64"])
def test_several_threads_at_once(kernel, element):
    parse = kernel("tfcompat_parse_tensor")
    arrays = [random_array(element, [20_000 + index]) for index in range(16)]
    inputs = [header(element, array.shape) + field(4, array.tobytes()) for array in arrays]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda serialized: parse(serialized, element, LIMITS), inputs))
    for result, array in zip(results, arrays, strict=True):
        assert_same(result, array, "parse_tensor on a thread")
