"""ParseTensor, build_tensor_info and Prelinearize, through the public API."""

import numpy as np
import pytest

import tfcompat as tf
from tfcompat_conformance import graphs
from tfcompat_conformance.helpers import (
    FIXED_SIZE,
    WIDTHS,
    assert_same,
    build,
    for_cases,
    for_elements,
    laid_out,
    load,
    random_array,
)
from tfcompat_conformance.wire import field, header


def serialized(array, element):
    return header(element, array.shape) + field(4, array.tobytes())


def assert_buffer(buffer, array, layout):
    wanted = np.frombuffer(laid_out(array, layout), np.uint8)
    assert_same(buffer, wanted, f"Prelinearize({array.dtype}{array.shape}, {layout})")


@pytest.mark.operation("ParseTensor")
class TestParseTensor:
    @for_cases("serialize_tensor")
    def test_eagerly(self, select, element, case):
        select("tfcompat_parse_tensor")
        dtype = tf.as_dtype(element.name)
        tensor = tf.raw_ops.ParseTensor(serialized=bytes.fromhex(case["output"]), out_type=dtype)
        assert (tensor.dtype, tensor.shape.as_list()) == (dtype, case["shape"])
        assert_same(tensor, build(element, case), "ParseTensor")
        assert tf.io.serialize_tensor(tensor).numpy().hex() == case["output"]

    @for_elements(["int32"])
    def test_never_converts(self, select, element):
        select("tfcompat_parse_tensor")
        data = serialized(random_array(element, [2]), element)
        for out_type in tf.int64, tf.uint32, tf.float32:
            with pytest.raises(tf.errors.InvalidArgumentError, match="Type mismatch"):
                tf.raw_ops.ParseTensor(serialized=data, out_type=out_type)

    @for_elements(["float32"])
    def test_errors_are_tensorflows(self, select, element):
        select("tfcompat_parse_tensor")
        for case in load("parse_tensor_errors"):
            if case["dtype"] == element.name:
                with pytest.raises(tf.errors.InvalidArgumentError):
                    tf.io.parse_tensor(bytes.fromhex(case["input"]), element.name)


@pytest.mark.operation("build_tensor_info")
class TestBuildTensorInfo:
    @for_elements(FIXED_SIZE)
    def test_names_a_tensor_that_a_session_can_run(self, select, element):
        select("tfcompat_parse_tensor")
        array, v1 = random_array(element, (2, 3)), tf.compat.v1
        with tf.Graph().as_default(), v1.Session() as session:
            data = v1.placeholder(tf.string, [])
            parsed = tf.raw_ops.ParseTensor(serialized=data, out_type=element.name, name="y")
            info = v1.saved_model.build_tensor_info(parsed)
            assert (info.name, info.dtype) == ("y:0", element.enum)
            assert info.tensor_shape.unknown_rank
            fetch = v1.saved_model.get_tensor_from_tensor_info(info)
            result = session.run(fetch, {data: serialized(array, element)})
        assert_same(result.view(element.numpy), array, "Session.run")

    # No kernel takes part in these, so they count for the core and for no backend.
    @pytest.mark.parametrize("case", load("tensor_info"), ids=lambda case: case["id"])
    def test_writes_tensorflows_bytes(self, case):
        assert graphs.tensor_info(tf, case["id"]) == case["output"]

    def test_needs_a_graph(self):
        with pytest.raises(RuntimeError, match="eager"):
            tf.compat.v1.saved_model.build_tensor_info(tf.constant(1))


@pytest.mark.operation("Prelinearize")
class TestPrelinearize:
    @for_elements(FIXED_SIZE)
    def test_lays_out_a_parsed_tensor_and_gives_it_back(self, select, element):
        select("tfcompat_linearize")
        array = random_array(element, (2, 3, 4))
        tensor = tf.io.parse_tensor(serialized(array, element), element.name)
        result = tf.raw_ops.Prelinearize(input=tensor, shape=[2, 3, 4], layout=[0, 2, 1])
        assert (result.dtype, result.shape.rank) == (tf.variant, 0)
        held = tf.linearized(result)
        assert (held.dtypes, held.layouts) == ((tensor.dtype,), ((0, 2, 1),))
        assert_buffer(held.buffers[0], array, (0, 2, 1))
        assert_same(held.tensors()[0], array, "the tensor given back")

    @for_elements(WIDTHS)
    def test_tuple(self, select, element):
        select("tfcompat_linearize")
        arrays = [random_array(element, shape) for shape in [(2, 3), (), (3, 2)]]
        shapes = [array.shape for array in arrays]
        result = tf.raw_ops.PrelinearizeTuple(inputs=arrays, shapes=shapes, layouts=[0, 1, -1, -1])
        buffers = tf.linearized(result).buffers
        for buffer, array, layout in zip(buffers, arrays, [(0, 1), (), (1, 0)], strict=True):
            assert_buffer(buffer, array, layout)

    @for_elements(WIDTHS)
    def test_in_a_graph(self, select, element):
        select("tfcompat_linearize")
        array = random_array(element, (2, 3))
        with tf.Graph().as_default(), tf.compat.v1.Session() as session:
            x = tf.compat.v1.placeholder(element.name)
            fetch = tf.raw_ops.Prelinearize(input=x, shape=[2, 3], layout=[0, 1])
            result = session.run(fetch, {x: array})
        assert_buffer(tf.linearized(result).buffers[0], array, (0, 1))

    @pytest.mark.parametrize(
        ("shape", "layout"),
        [
            ([], []),
            ([3, 2], []),
            ([None, 3], []),
            ([2, 3], [0]),
            ([2, 3], [-1]),
            ([2, 3], [0, 0]),
            ([2, 3], [0, -1]),
            ([2, 3], [1, 2]),
        ],
        ids=str,
    )
    def test_refuses_before_any_kernel_runs(self, shape, layout):
        with pytest.raises(tf.errors.InvalidArgumentError):
            tf.raw_ops.Prelinearize(input=np.zeros((2, 3)), shape=shape, layout=layout)
