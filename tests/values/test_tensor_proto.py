import numpy as np
import pytest

import tfcompat as tf
from tfcompat.core.framework.tensor_pb2 import TensorProto

NUMBERS = [tf.as_dtype(enum) for enum in range(1, 34) if tf.as_dtype(enum).size]


def declared(dtype, dims, **values):
    shape = {"dim": [{"size": size} for size in dims]}
    return TensorProto(dtype=dtype.as_datatype_enum, tensor_shape=shape, **values)


@pytest.mark.parametrize("shape", [(), (1,), (0, 2), (2, 3), (70, 300)])
@pytest.mark.parametrize("dtype", NUMBERS, ids=repr)
def test_every_dtype_survives_each_pair_of_writer_and_reader(dtype, shape):
    numbers = np.random.default_rng(0).integers(0, 2, shape)
    array = tf.constant(numbers, dtype).numpy()
    proto = tf.make_tensor_proto(array, dtype)
    serialized = tf.io.serialize_tensor(tf.constant(array, dtype)).numpy()
    for wire in proto.SerializeToString(), serialized:
        made = tf.make_ndarray(TensorProto.FromString(wire))
        assert made.flags.writeable and made.flags.aligned
        for result in made, np.asarray(tf.io.parse_tensor(wire, dtype)):
            assert (result.shape, result.tobytes()) == (shape, array.tobytes())


def test_strings_keep_every_byte():
    values = [[b"a\0", "é"], [b"", b"\xff"]]
    wanted = [[b"a\0", "é".encode()], [b"", b"\xff"]]
    for given in values, np.array(values, object):
        assert tf.make_ndarray(tf.make_tensor_proto(given)).tolist() == wanted
    content = declared(tf.string, [2], tensor_content=b"\1\2abc")
    assert tf.make_ndarray(content).tolist() == [b"a", b"bc"]
    assert tf.make_ndarray(declared(tf.string, [1])).tolist() == [b""]


@pytest.mark.parametrize(
    ("proto", "complaint"),
    [
        (declared(tf.float32, [2**40], float_val=[1]), "limit fill_bytes"),
        (declared(tf.string, [2**20], string_val=[b"x" * 2**20]), "limit fill_bytes"),
        (declared(tf.int8, [1] * 65), "limit rank"),
        (declared(tf.int8, [-1]), "negative"),
        (declared(tf.int32, [2], tensor_content=b"1234567"), "needs 8 bytes, but has 7"),
    ],
)
def test_both_readers_refuse_with_the_cause(proto, complaint):
    with pytest.raises(ValueError, match=complaint):
        tf.make_ndarray(proto)
    with pytest.raises(tf.errors.InvalidArgumentError, match=complaint):
        tf.io.parse_tensor(proto.SerializeToString(), proto.dtype)


def test_the_fill_limit_is_exact_and_adjustable():
    proto = declared(tf.int32, [11], int_val=[7])
    with tf.limits.override(fill_bytes=40):
        assert tf.make_ndarray(proto).tolist() == [7] * 11
    with tf.limits.override(fill_bytes=39), pytest.raises(ValueError, match=r"tf\.limits\.update"):
        tf.make_ndarray(proto)
    assert tf.limits.get().fill_bytes == 1 << 30
    with pytest.raises(TypeError, match="fill_bytes"):
        tf.limits.update(fill=1)
    with pytest.raises(ValueError, match="between"):
        tf.limits.update(rank=65)


@pytest.mark.parametrize(
    ("serialized", "complaint"),
    [
        (tf.io.serialize_tensor(1.0).numpy(), r"out_type=tf\.float32"),
        (tf.io.serialize_tensor([1, 2]).numpy()[:-1], "cut short"),
        (np.arange(1, 9, dtype=np.int32).tobytes(), "decode_raw"),
        (b"\x93NUMPY\x01\x00", r"numpy\.load"),
        (b"\n\x00", "parse_single_example"),
        ([b"", b""], "scalar"),
    ],
)
def test_a_common_mistake_is_told_what_to_do(serialized, complaint):
    with pytest.raises(tf.errors.InvalidArgumentError, match=complaint):
        tf.io.parse_tensor(serialized, tf.int32)


def test_make_ndarray_names_the_function_for_other_inputs():
    with pytest.raises(TypeError, match=r"\.numpy\(\)"):
        tf.make_ndarray(tf.constant(1))
    with pytest.raises(AttributeError):
        tf.make_ndarray(tf.constant(1))


@pytest.mark.parametrize(
    ("values", "dtype"),
    [
        ([2**31 - 1, -(2**31)], "int32"),
        ([[0], [2**31]], "int64"),
        ([-(2**31) - 1], "int64"),
        ([0.5, -2.0], "float32"),
        ([1, 2.5], "float32"),
    ],
)
def test_a_list_takes_the_narrowest_default_dtype(values, dtype):
    array = tf.make_ndarray(tf.make_tensor_proto(values))
    assert (array.dtype, array.tolist()) == (dtype, values)


@pytest.mark.parametrize("name", ["bool", "uint16", "complex64", "complex128", "int4", "int64"])
def test_long_typed_fields_are_what_protobuf_itself_packs(name):
    dtype, rng = tf.as_dtype(name), np.random.default_rng(0)
    numbers = rng.integers(-(2**62), 2**62, 700) >> rng.integers(0, 63, 700)
    values = (numbers % 16 - 8 if name == "int4" else numbers).astype(dtype.as_numpy_dtype)
    proto = tf.make_tensor_proto(values, shape=[701])
    pieces = [tf.make_tensor_proto(part, shape=[701]) for part in np.split(values, 7)]
    field = pieces[0].ListFields()[-1][0].name
    assert getattr(proto, field)[:] == [x for piece in pieces for x in getattr(piece, field)]
    assert tf.make_ndarray(proto).tolist() == [*values.tolist(), values[-1].item()]
