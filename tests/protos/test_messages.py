"""The messages behave as protoc's would, whichever pool this process chose."""

import copy
import importlib
import pickle

import pytest
from google.protobuf import any_pb2, json_format, text_format, wrappers_pb2

from tfcompat import _protos
from tfcompat._protos._index import FILE_OF
from tfcompat._protos._paths import our_module

# name "x:0", dtype DT_FLOAT, shape [-1, 3]
DENSE = bytes.fromhex("0a03783a30 1001 1a11 120b08ffffffffffffffffff01 12020803")


def dense():
    shape = _protos.TensorShapeProto(dim=[{"size": -1}, {"size": 3}])
    return _protos.TensorInfo(name="x:0", dtype="DT_FLOAT", tensor_shape=shape)


def test_wire_form():
    assert dense().SerializeToString() == DENSE
    assert _protos.TensorInfo.FromString(DENSE) == dense()


def test_one_encoding_replaces_another():
    info = dense()
    assert info.WhichOneof("encoding") == "name"
    info.coo_sparse.values_tensor_name = "v:0"
    assert (info.WhichOneof("encoding"), info.name) == ("coo_sparse", "")
    info.composite_tensor.components.add(name="c:0")
    assert info.HasField("composite_tensor")
    assert not info.HasField("coo_sparse")
    info.ClearField("encoding")
    assert info.WhichOneof("encoding") is None
    assert info.HasField("tensor_shape")


def test_an_empty_name_is_still_an_encoding():
    assert _protos.TensorInfo(name="").SerializeToString() == b"\x0a\x00"


def test_merge_replaces_the_encoding_and_appends_dimensions():
    info = dense()
    info.MergeFrom(_protos.TensorInfo(coo_sparse={}, tensor_shape={"dim": [{"size": 7}]}))
    assert info.WhichOneof("encoding") == "coo_sparse"
    assert [dim.size for dim in info.tensor_shape.dim] == [-1, 3, 7]
    assert info.dtype == _protos.DataType.DT_FLOAT
    info.Clear()
    assert info.ByteSize() == 0


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda message: pickle.loads(pickle.dumps(message))]
)
def test_copies_are_independent_and_keep_unknown_fields(clone):
    data = DENSE + bytes.fromhex("f8062a")
    info = _protos.TensorInfo.FromString(data)
    for message in (info, info.tensor_shape.dim[1]):
        cloned = clone(message)
        assert type(cloned) is type(message)
        assert cloned.SerializeToString() == message.SerializeToString()
        cloned.Clear()
    assert info.SerializeToString() == data


def test_text_form():
    text = 'name: "x:0" dtype: DT_FLOAT tensor_shape { dim { size: -1 } dim { size: 3 } }'
    assert text_format.MessageToString(dense(), as_one_line=True) == text
    assert text_format.Parse(text, _protos.TensorInfo()) == dense()


def test_json_form():
    shape = {"dim": [{"size": "-1"}, {"size": "3"}]}
    expected = {"name": "x:0", "dtype": "DT_FLOAT", "tensorShape": shape}
    assert json_format.MessageToDict(dense()) == expected
    assert json_format.ParseDict(expected, _protos.TensorInfo()) == dense()


def test_serving_status_keeps_its_snake_case_json_names():
    status = _protos.StatusProto(error_code="NOT_FOUND", error_message="gone")
    assert json_format.MessageToDict(status) == {"error_code": "NOT_FOUND", "error_message": "gone"}


def test_model_spec_takes_googles_int64_value():
    version = wrappers_pb2.Int64Value(value=7)
    copied, merged = _protos.ModelSpec(), _protos.ModelSpec()
    copied.version.CopyFrom(version)
    merged.version.MergeFrom(version)
    nested = _protos.PredictRequest(model_spec={"version": version}).model_spec
    for spec in (_protos.ModelSpec(version=version), copied, merged, nested):
        assert spec.SerializeToString().hex() == "12020807"
        assert spec.version == version
        assert (spec.version != version) is False
        assert spec.version != wrappers_pb2.Int64Value(value=8)
        assert pickle.loads(pickle.dumps(spec.version)) == spec.version


def test_version_zero_is_present():
    spec = _protos.ModelSpec()
    spec.version.CopyFrom(wrappers_pb2.Int64Value())
    assert spec.WhichOneof("version_choice") == "version"


def test_model_spec_refuses_another_wrapper():
    with pytest.raises(TypeError):
        _protos.ModelSpec().version.CopyFrom(wrappers_pb2.Int32Value(value=7))


def test_any_expands_in_json_and_text():
    signature = _protos.SignatureDef(inputs={"x": dense()})
    signatures = _protos.SignatureDefMap(signature_def={"s": signature})
    packed = any_pb2.Any()
    packed.Pack(signatures)
    response = _protos.GetModelMetadataResponse(metadata={"signature_def": packed})
    unpacked = _protos.SignatureDefMap()
    assert response.metadata["signature_def"].Unpack(unpacked)
    assert unpacked == signatures

    pool = response.DESCRIPTOR.file.pool
    assert pool is _protos.descriptor_pool()
    for write, read in [
        (json_format.MessageToJson, json_format.Parse),
        (text_format.MessageToString, text_format.Parse),
    ]:
        text = write(response, descriptor_pool=pool)
        assert "DT_FLOAT" in text
        assert read(text, type(response)(), descriptor_pool=pool) == response


def test_modules_and_short_names_agree():
    for name, file in FILE_OF.items():
        value = getattr(_protos, name)
        assert value.DESCRIPTOR.name == name
        if module := our_module(file):
            assert getattr(importlib.import_module(module), name) is value


def test_modules_expose_enums_and_public_imports():
    from tfcompat.core.framework import summary_pb2, types_pb2
    from tfcompat.core.protobuf import error_codes_pb2

    assert types_pb2.DT_HALF == types_pb2.DataType.Value("DT_HALF") == 19
    assert summary_pb2.HistogramProto is _protos.HistogramProto
    assert error_codes_pb2.DATA_LOSS == 15
    assert error_codes_pb2.xla_dot_tsl_dot_protobuf_dot_error__codes__pb2.DATA_LOSS == 15
    assert error_codes_pb2.DESCRIPTOR.name == "tensorflow/core/protobuf/error_codes.proto"


def test_an_unknown_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="TensorPhoto"):
        _ = _protos.TensorPhoto
