import warnings

import pytest

import tfcompat as tf
import tfcompat.compat.v1 as v1

build = v1.saved_model.build_tensor_info


def test_eagerly_the_error_shows_the_graph_form():
    with pytest.raises(RuntimeError, match=r"with tf\.Graph\(\)\.as_default\(\):"):
        build(tf.constant(1))


def test_only_the_spellings_outside_compat_v1_warn():
    with tf.Graph().as_default():
        x = v1.placeholder(tf.int8, [None])
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            wanted = build(x)
            assert v1.saved_model.utils.build_tensor_info(x) == wanted
        for module in tf.saved_model, tf.saved_model.utils:
            with pytest.warns(DeprecationWarning) as caught:
                assert module.build_tensor_info(x) == wanted
            assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("make", "encoding"),
    [
        (lambda: v1.placeholder(tf.float32, [None, 2]), "name"),
        (lambda: v1.sparse_placeholder(tf.int64), "coo_sparse"),
        (lambda: v1.ragged.placeholder(tf.string, 2, [3]), "composite_tensor"),
    ],
)
def test_an_info_leads_back_to_its_tensor_also_after_an_import(make, encoding):
    with tf.Graph().as_default() as graph:
        tensor = make()
        info = build(tensor)
    assert info.WhichOneof("encoding") == encoding
    with tf.Graph().as_default():
        tf.import_graph_def(graph.as_graph_def(), name="copy")
        found = v1.saved_model.get_tensor_from_tensor_info(info, import_scope="copy")
    assert (type(found), found.dtype, found.shape) == (type(tensor), tensor.dtype, tensor.shape)
    names = [[t.name for t in tf.nest.flatten(x, expand_composites=True)] for x in (found, tensor)]
    assert names[0] == [f"copy/{name}" for name in names[1]]


def test_the_signature_builders_check_dtypes():
    saved_model = v1.saved_model
    with tf.Graph().as_default():
        text, score = v1.placeholder(tf.string), v1.placeholder(tf.float32)
        valid = [
            saved_model.predict_signature_def({"x": text}, {"y": score}),
            saved_model.regression_signature_def(text, score),
            saved_model.classification_signature_def(text, None, score),
        ]
        with pytest.raises(ValueError, match="float32"):
            saved_model.regression_signature_def(text, text)
        with pytest.raises(TypeError, match="build_tensor_info"):
            saved_model.build_signature_def({"x": text})
        defaults = saved_model.build_signature_def(defaults={"k": tf.constant(3)}).defaults
    assert tf.make_ndarray(defaults["k"]) == 3
    assert all(map(saved_model.is_valid_signature, valid))
    valid[1].outputs["outputs"].dtype = tf.int32.as_datatype_enum
    assert not saved_model.is_valid_signature(valid[1])
