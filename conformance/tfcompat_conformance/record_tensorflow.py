"""Records real TensorFlow's answers for the codec and for build_tensor_info.

python -m tfcompat_conformance.record_tensorflow
"""

import numpy as np
import tensorflow as tf
from tensorflow.core.framework import tensor_pb2

from tfcompat_conformance import graphs
from tfcompat_conformance.helpers import ELEMENTS, describe, random_array
from tfcompat_conformance.recordings import save
from tfcompat_conformance.wire import field, header, shape, tag, varint

FIXED_WIDTH_FIELDS = {5: (4, 5), 9: (4, 5), 6: (8, 1), 12: (8, 1)}  # bytes, wire type
# Signalling NaN, negative zero, the smallest subnormal and minus infinity.
FLOAT_BITS = {4: [0x7F800001, 2**31, 1, 0xFF800000], 8: [0x7FF0 << 48 | 1, 2**63, 1, 0xFFF << 52]}
INTEGERS = [0x7C01, -1, 0, 300, 2**31, -(2**63), 2**40 + 7, 1]
STRINGS = [b"a", b"", b"\0\xff\0", "né".encode(), b"x" * 130, b"last", b"7", b"8"]


def typed(element, count, packed=True):
    """The first `count` of eight edge values, in the dtype's own field."""
    number = element.field
    if element.name == "string":
        return b"".join(field(number, item) for item in STRINGS[:count])
    if number == 18:
        return field(number, b"\x7d\x80\x01\xff\x00\x7f\x38\x07"[:count])
    width, wire_type = FIXED_WIDTH_FIELDS.get(number, (0, 0))
    if width:
        parts = count * (2 if element.numpy.kind == "c" else 1)
        bits = FLOAT_BITS[width] + [index << 8 * width - 6 for index in range(12)]
        values = [value.to_bytes(width, "little") for value in bits[:parts]]
    else:
        values = [varint(value) for value in INTEGERS[:count]]
    if packed:
        return field(number, b"".join(values))
    return b"".join(tag(number, wire_type) + value for value in values)


def content(element, count):
    array = random_array(element, [count])
    if element.name == "string":
        return b"".join(varint(len(item)) for item in STRINGS[:count]) + b"".join(STRINGS[:count])
    return array.tobytes()


def valid_inputs(element):
    matrix, whole = header(element, [2, 3]), field(4, content(element, 6))
    unknown = field(99, 5) + tag(98, 3) + field(1, 7) + tag(98, 4) + tag(4, 5) + b"skip"
    return {
        "content": matrix + whole,
        "packed": matrix + typed(element, 6),
        "unpacked": matrix + typed(element, 6, packed=False),
        "runs-add-up": matrix + typed(element, 2) + typed(element, 4, packed=False),
        "last-repeats": matrix + typed(element, 2),
        "no-values": matrix,
        "extra-values": matrix + typed(element, 8),
        "content-wins": matrix + whole + typed(element, 6),
        "other-field": matrix + field(7 if element.field == 10 else 10, 9),
        "no-shape": field(1, element.enum) + typed(element, 1),
        "empty": header(element, [3, 0]) + whole,
        "merged": field(1, 21) + shape([2]) + field(4, b"old") + whole + header(element, [3]),
        "unknown-fields": unknown + matrix + whole + unknown,
    }


def invalid_inputs(element):
    """Each with the reason and facts that the contract asks for."""
    matrix, data = header(element, [2, 3]), content(element, 6)
    other = ELEMENTS["int32" if element.name == "float32" else "float32"]
    yield "cut-short", (matrix + field(4, data))[:-1], ["malformed"]
    yield "other-dtype", header(other, [1]) + field(4, b"\1\0\0\0"), ["dtype", other.enum]
    yield "negative-size", header(element, [2, -1]), ["shape", [2, -1]]
    for name, wrong in ("short", data[:-1]), ("long", data + b"\0"):
        yield f"{name}-content", matrix + field(4, wrong), ["content_size", [2, 3], len(wrong)]
    if element.name == "bool":
        yield "byte-above-one", matrix + field(4, b"\0\1\1\2\3\0"), ["bool", 3]
    if element.name != "float32":
        return
    yield "nothing", b"", ["dtype", 0]
    yield "count-overflows", header(element, [2**40, 2**40]), ["shape", [2**40, 2**40]]
    yield "rank-255", header(element, [1] * 255), ["shape", [1] * 255]
    yield "deep-groups", matrix + tag(50, 3) * 101 + tag(50, 4) * 101, ["depth_limit"]
    for name, damage in {
        "field-zero": b"\0\0",
        "wire-type-7": tag(50, 7),
        "long-varint": tag(50, 0) + b"\xff" * 10 + b"\1",
        "open-group": tag(50, 3),
        "wrong-group-end": tag(50, 3) + tag(51, 4),
        "part-of-a-float": field(5, b"\0\0\0"),
        "damage-in-unused-field": field(10, b"\x80"),
        "huge-length": tag(4, 2) + varint(2**31 - 1),
        "name-not-utf8": field(2, field(2, field(1, 1) + field(2, b"\xff"))),
    }.items():
        yield name, matrix + damage, ["malformed"]


def parse(serialized, element):
    return tf.raw_ops.ParseTensor(serialized=serialized, out_type=tf.as_dtype(element.enum))


def described(tensor):
    return describe(np.array(tensor.numpy(), object if tensor.dtype == tf.string else None))


def parse_cases(element):
    for name, serialized in valid_inputs(element).items():
        yield name, {"input": serialized.hex(), **described(parse(serialized, element))}


def refusals(element):
    for name, serialized, rejected in invalid_inputs(element):
        try:
            parse(serialized, element)
        except tf.errors.InvalidArgumentError:
            yield name, {"input": serialized.hex(), "rejected": rejected}
        else:
            raise AssertionError(f"TensorFlow accepts {element.name}-{name}")


def serialize_cases(element):
    for name, dims in {"scalar": [], "matrix": [2, 3], "empty": [2, 0, 300]}.items():
        array = random_array(element, dims)
        proto = tensor_pb2.TensorProto(dtype=element.enum)
        proto.tensor_shape.CopyFrom(tf.TensorShape(dims).as_proto())
        if element.name == "string":
            proto.string_val.extend(array.flat)
        else:
            proto.tensor_content = array.tobytes()
        serialized = proto.SerializeToString()
        tensor = parse(serialized, element)
        assert described(tensor) == describe(array)
        try:
            serialized = tf.raw_ops.SerializeTensor(tensor=tensor).numpy()
        except tf.errors.NotFoundError:  # It reads this dtype, and has no kernel to write it.
            assert element.numpy.type.__module__ != np.__name__ or element.name.startswith("q")
        yield name, {**describe(array), "output": serialized.hex()}


def for_each_dtype(cases):
    return [
        {"dtype": element.name, "id": name, **case}
        for element in ELEMENTS.values()
        for name, case in cases(element)
    ]


if __name__ == "__main__":
    save("parse_tensor", for_each_dtype(parse_cases))
    save("parse_tensor_errors", for_each_dtype(refusals))
    save("serialize_tensor", for_each_dtype(serialize_cases))
    save("tensor_info", [{"id": n, "output": graphs.tensor_info(tf, n)} for n in graphs.TENSORS])
