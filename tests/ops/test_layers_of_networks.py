"""What TensorFlow runs on no CPU, and so has no recorded answer, against what it must equal."""

import numpy as np
import pytest
from tfcompat_conformance.op_cases import noise

import tfcompat as tf
from tfcompat._ops.image import suppression
from tfcompat._ops.nn import convolutions

X, K = noise(2, 7, 6, 4), noise(3, 2, 4, 4)
WINDOW = {"strides": [1, 2, 1, 1], "padding": "SAME"}


@pytest.mark.parametrize(
    ("op", "others"),
    [
        ("Conv2D", {"filter": K, "dilations": [1, 1, 2, 1], **WINDOW}),
        ("DepthwiseConv2dNative", {"filter": K, **WINDOW}),
        ("MaxPool", {"ksize": [1, 3, 2, 1], **WINDOW}),
        ("DepthToSpace", {"block_size": 2}),
    ],
)
def test_channels_may_come_first(op, others):
    run = getattr(tf.raw_ops, op)
    moved = {k: [v[0], v[3], *v[1:3]] if isinstance(v, list) else v for k, v in others.items()}
    first = run(input=X.transpose(0, 3, 1, 2), data_format="NCHW", **moved)
    np.testing.assert_array_equal(first, run(input=X, **others).numpy().transpose(0, 3, 1, 2))


@pytest.mark.parametrize("filter", [K, K[:, :, :2]])
def test_a_dilated_or_grouped_transpose_is_the_adjoint(filter):
    attrs = {"filter": filter, "dilations": [1, 2, 3, 1], **WINDOW}
    forward = tf.raw_ops.Conv2D(input=X, **attrs).numpy()
    other = noise(*forward.shape)
    back = tf.raw_ops.Conv2DBackpropInput(input_sizes=X.shape, out_backprop=other, **attrs)
    assert np.vdot(forward, other) == pytest.approx(np.vdot(X, back))


def test_a_convolution_in_pieces_is_the_same(monkeypatch):
    whole = tf.raw_ops.Conv2D(input=X, filter=K, **WINDOW)
    monkeypatch.setattr(convolutions, "_PIECE_BYTES", 200)
    np.testing.assert_array_equal(tf.raw_ops.Conv2D(input=X, filter=K, **WINDOW), whole)


def test_huge_padding_is_refused():
    pads = [0, 0, 10**6, 0, 10**6, 0, 0, 0]
    with pytest.raises(tf.errors.InvalidArgumentError, match="fill_bytes"):
        tf.raw_ops.Conv2D(
            input=X, filter=K, strides=[1] * 4, padding="EXPLICIT", explicit_paddings=pads
        )


@pytest.mark.parametrize(("each", "total", "least"), [(2, 5, 0), (50, 5, 0), (9, 40, 3.5)])
def test_suppression_among_the_top_scores_is_that_among_all(monkeypatch, each, total, least):
    boxes, scores = noise(2, 300, 1, 4) / 4, noise(2, 300, 3)
    quick = tf.image.combined_non_max_suppression(boxes, scores, each, total, 0.2, least)
    monkeypatch.setattr(suppression, "_among_top", lambda *arguments: None)
    plain = tf.image.combined_non_max_suppression(boxes, scores, each, total, 0.2, least)
    np.testing.assert_equal([x.numpy() for x in quick], [x.numpy() for x in plain])
