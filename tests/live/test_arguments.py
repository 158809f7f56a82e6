"""Array, maths, network and image functions with seeded random arguments, against TensorFlow.

Recorded cases fix a few arguments each. These go through their combinations.
"""

import random

import numpy as np
import pytest
from tfcompat_conformance.op_results import agree, describe, failed, outcome

import tfcompat

tensorflow = pytest.importorskip("tensorflow")

SEEDS = 40
# A line is a call. `n` and `k` are small numbers that stay the same within it.
CALLS = """
nn.convolution(F(2, *sizes(k, 3, 8), n), F(*sizes(k, 1, 3), n, 2), sizes(k, 1, 5), padding())
nn.convolution(F(1, *sizes(k, 5, 8), n), F(*sizes(k, 1, 2), n, 2), 1, padding(), None, sizes(k, 1, 3))
nn.conv2d(F(1, 7, 6, 2 * n), F(*sizes(2, 1, 3), 2, 2 * n), sizes(2, 1, 3), padding())
nn.conv2d(F(1, 7, 6, n), F(*sizes(2, 1, 3), n, 2), i(1, 3), [[0, 0], sizes(2, 0, 3), sizes(2, 0, 3), [0, 0]])
nn.conv_transpose(F(1, *[3] * k, 2), F(*sizes(k, 1, 4), n, 2), [1, *[3 * n - i(0, n - 1)] * k, n], n, "SAME")
nn.conv2d_transpose(F(1, 3, 3, 2), F(n, n, 1, 2), [1, 2 * k + n + i(0, k - 1), 2 * k + n, 1], k, "VALID")
nn.depthwise_conv2d(F(1, 8, 7, n), F(*sizes(2, 1, 3), n, k), [1, *[i(1, 4)] * 2, 1], padding())
nn.separable_conv2d(F(1, 8, 7, n), F(2, 3, n, k), F(1, 1, n * k, 2), [1] * 4, padding(), None, sizes(2, 1, 3))
nn.max_pool(F(2, *sizes(k, 4, 8), n), sizes(k, 1, 4), sizes(k, 1, 5), padding())
nn.avg_pool(F(2, *sizes(k, 4, 8), n), sizes(k, 1, 4), sizes(k, 1, 5), padding())
nn.pool(F(1, *sizes(k, 5, 8), 2), sizes(k, 1, 2), one("MAX", "AVG"), None, "VALID", None, sizes(k, 1, 3))
nn.max_pool_with_argmax(I(2, 6, 7, n) * F(1), sizes(2, 1, 3), sizes(2, 1, 4), padding(), include_batch_in_index=b())
nn.dilation2d(F(1, 7, 8, n), F(*sizes(2, 1, 3), n), [1, *sizes(2, 1, 4), 1], padding(), "NHWC", [1, *sizes(2, 1, 3), 1])
nn.erosion2d(F(1, 7, 8, n), F(*sizes(2, 1, 3), n), [1, *sizes(2, 1, 4), 1], padding(), "NHWC", [1, *sizes(2, 1, 3), 1])
nn.local_response_normalization(F(1, 2, 2, i(1, 9)), i(0, 5), 1.5, 0.3, one(0.5, 0.75, 1))
nn.moments(F(3, n, k), axes(3), keepdims=b()), nn.softmax(F(2, n, k), axis(3)), nn.log_softmax(F(2, n, k), axis(3))
nn.l2_normalize(F(3, n, k), axes(3)), nn.top_k(I(2, 6), i(0, 6)), nn.in_top_k(I(4) % 5, I(4, 5) * 1.0, n)
nn.depth_to_space(F(1, 2, 3, 36), one(2, 3, 6)), nn.space_to_depth(F(1, 6, 12, n), one(2, 3))
nn.ctc_greedy_decoder(F(6, 3, 4), sizes(3, 0, 6), b(), one(None, 0, 2))
nn.ctc_beam_search_decoder(F(6, 2, 4), sizes(2, 2, 6), i(3, 9), k)
nn.embedding_lookup(F(9, n), I(2, k), one(None, 0.5)), nn.crelu(F(2, n), axis(2)), nn.gelu(F(n), b())
tf.extract_volume_patches(F(1, *sizes(3, 3, 6), 1), [1, *sizes(3, 1, 3), 1], [1, *sizes(3, 1, 5), 1], padding())
tf.space_to_batch(F(2, 4, 6, 1), [2, n], [[k, 4 - k], [i(0, 1) * n, 6 * n - 6]])
tf.strided_slice(F(4, 3, 5), sizes(k, -5, 5), sizes(k, -5, 5), [one(1, 2, -1, -3) for _ in range(k)], i(0, 7), i(0, 7), one(0, 1, 2), i(0, 3))
tf.constant(F(4, 3, 5))[one(cut(), 1, None), one(cut(), ..., -1), one(cut(), None)]
tf.gather(F(2, 3, 4, 2), I(2, 3, n) % 2, axis=one(2, 3, -1), batch_dims=i(-1, 2))
tf.gather_nd(F(2, 3, 4, 2), I(2, 3, n, i(1, 2)) % 2, i(0, 2)), tf.roll(F(3, 4), sizes(k, -9, 9), sizes(k, -2, 1))
tf.pad(F(4, 5), [sizes(2, 0, 3), sizes(2, 0, 4)], one("CONSTANT", "REFLECT", "SYMMETRIC"))
tf.tile(I(*sizes(k, 0, 2)), sizes(k, 0, 3)), tf.repeat(I(2, 3), one(n, [k]), one(None, 0, 1, -1))
tf.reverse_sequence(I(3, 3, 3), sizes(3, 0, 3), *some(3, 2)), tf.sequence_mask(I(2, n), one(None, 4))
tf.one_hot(I(2, n) - 2, i(0, 6), axis=i(-1, 2)), tf.boolean_mask(F(3, 3, 3), I(*[3] * i(1, 2)) > 4, i(0, 1))
tf.cumsum(F(3, n), axis(2), b(), b()), math.cumprod(F(3, n), axis(2), b(), b()), math.cumulative_logsumexp(F(3, n), axis(2), b(), b())
tf.sort(I(3, 4), axis(2), one("ASCENDING", "DESCENDING")), tf.argsort(I(3, 4), axis(2), one("ASCENDING", "DESCENDING"), True)
tf.argmax(I(3, n, 4) % 3, axis(3)), tf.argmin(I(3, n, 4) % 3, axis(3)), tf.unique_with_counts(I(3 * n))
tf.searchsorted(np.sort(I(2, 6)), I(2, n), one("left", "right")), tf.meshgrid(*map(I, sizes(k, 1, 3)), indexing=one("xy", "ij"))
[f(A(*sizes(3, 0, 3)), one(None, axes(3)), b()) for f in (tf.reduce_sum, tf.reduce_prod, tf.reduce_max, tf.reduce_min)]
[f(F(*sizes(3, 1, 3)), axes(3), b()) for f in (tf.reduce_logsumexp, math.reduce_std, math.reduce_euclidean_norm)]
tf.reduce_mean(A(*sizes(3, 1, 4)), axes(3), b()), math.count_nonzero(I(2, 3, n) % 2, axes(3), b())
[f(*AA((2, n), (n,))) for f in (math.floordiv, math.floormod, tf.truncatediv, tf.truncatemod, math.truediv, tf.maximum)]
tf.round(I(9) / 2 - 2), math.rint(I(9) / 2 - 2), tf.cast(F(9) * 90, one("int8", "int32", "bool", "float16", "bfloat16"))
tf.saturate_cast(F(9) * 10.0 ** i(1, 12), one("int8", "uint8", "int32", "uint16", "float16"))
tf.range(i(-9, 9) / 4, 3, one(0.1, 0.25, 0.3, 1)), tf.range(i(0, 9), -3, -n), tf.linspace(F(2), F(2), i(1, 5), axis=i(-2, 1))
tf.histogram_fixed_width(I(20) / 2, [0.5, 1.0 + n], i(1, 7)), tf.histogram_fixed_width_bins(F(9), [-1.0, 1], i(1, 7))
math.bincount(I(2, 5), one(None, F(2, 5)), one(None, 12), one(None, 4), axis=one(None, 0, -1))
math.confusion_matrix(I(6) % 4, I(6) % 4, one(None, 5)), math.polyval(list(F(n)), F(3))
[f(F(6, n), np.sort(I(6))) for f in (math.segment_sum, math.segment_mean, math.segment_max, math.segment_min, math.segment_prod)]
[getattr(math, "unsorted_segment_" + f)(F(2, 3, n), I(2, 3) % 5 - 1, 5) for f in ("sum", "max", "min", "prod")]
[f(F(5, n), I(70) % 5, np.sort(I(70) % k)) for f in (tf.sparse.segment_sum, tf.sparse.segment_mean, tf.sparse.segment_sqrt_n)]
[f(F(3, 4, 2), I(n, k) % 2, F(n, *(3, 4, 2)[k:])) for f in (tf.tensor_scatter_nd_add, tf.tensor_scatter_nd_max, tf.tensor_scatter_nd_sub)]
tf.dynamic_partition(F(5, 2), I(5) % k, k), tf.dynamic_stitch([some(4, 4), I(2) % 4], [F(4, n), F(2, n)])
tf.tensordot(F(2, 2, 2), F(2, 2, 2), one(0, 1, 2, [some(3, k), some(3, k)])), tf.matmul(F(n, 1, 3, 3), F(k, 3, 3), b(), b())
tf.einsum(one("ij,jk", "ii,ij->j", "...i,i...", "ij,ij->", "ab,cd->dabc", "ij,kj->ikj"), F(3, 3), F(3, 3))
tf.norm(F(3, 3, 2), one(1, 2, np.inf, "euclidean"), one(None, 0, -1, (0, 1), (-1, 0)), b())
linalg.band_part(F(n + 1, 4), i(-1, 2), i(-1, 4)), tf.eye(n, one(None, k), one(None, [2]))
linalg.diag(F(2, n), k=i(-2, 2), padding_value=7.0), linalg.diag_part(F(2, 4, 3), k=(i(-2, 0), i(0, 2)), align=align())
linalg.diag(F(3, 3), k=(-1, 1), num_rows=one(-1, 3), align=align()), linalg.set_diag(F(3, 4), F(3, 3), k=(-1, 1), align=align())
linalg.triangular_solve(M(3), F(3, n), b(), b()), linalg.solve(M(3), F(3, n), b()), linalg.inv(M(3), b()), linalg.slogdet(M(3))
linalg.lstsq(M(4)[: n + 1, : k + 1], F(n + 1, 2), one(0.0, 0.5)), linalg.pinv(M(4)[:n]), linalg.expm(F(3, 3)), linalg.lu(M(3)[::-1])
linalg.qr(M(4)[: n + 1, : k + 1], b()), linalg.svd(M(4)[:n], compute_uv=False), linalg.matrix_rank(I(3, n) % 2 * 1.0)
signal.frame(I(2, 11, 3), i(1, 6), i(1, 7), b(), 9, one(1, -2)), signal.overlap_and_add(F(2, n, 5), i(1, 7))
signal.stft(F(2, 40), i(4, 12), i(1, 9), one(None, 16, 15), one(None, signal.hann_window, signal.hamming_window), b())
signal.inverse_stft(signal.rfft(F(n, 8)), i(4, 10), i(1, 4), 8), signal.inverse_stft_window_fn(n)(i(4, 9), tf.float32)
signal.rfft(F(2, 9), [i(1, 12)]), signal.irfft(signal.rfft(F(2, 10)), [i(2, 13)]), signal.fft(tf.complex(F(2, 6 + n), 1.0))
signal.rfft2d(F(5, 6), sizes(2, 1, 8)), signal.irfft2d(signal.rfft2d(F(4, 6)), sizes(2, 2, 8)), signal.fftshift(I(3, 4), axes(2))
signal.dct(F(2, 7), i(2, 4), one(None, 5, 9), norm=one(None, "ortho")), signal.idct(F(6), i(1, 4)), signal.mdct(F(24), 8, pad_end=b(), norm=one(None, "ortho"))
[f(i(1, 9), b()) for f in (signal.hann_window, signal.hamming_window)], signal.kaiser_window(i(1, 9), n * 2.0)
signal.linear_to_mel_weight_matrix(i(1, 8), i(4, 20), 8000, one(0.0, 125.0), one(2000.0, 4000.0))
image.resize(A(*sizes(2, 1, 9), n), sizes(2, 1, 12), method(), False, b())
image.resize(F(*sizes(2, 4, 9), n), sizes(2, 4, 12), preserve_aspect_ratio=True), image.resize_with_pad(F(*sizes(2, 4, 9), 1), *sizes(2, 4, 12))
v1.image.resize(F(1, *sizes(2, 1, 9), n), sizes(2, 1, 12), i(0, 3), b())
image.crop_and_resize(F(2, 5, 6, n), F(3, 4) * 0.7 + 0.5, I(3) % 2, sizes(2, 1, 4), one("bilinear", "nearest"), 7.0)
image.central_crop(I(*sizes(2, 3, 12), 1), i(3, 10) / 10), image.resize_with_crop_or_pad(I(*sizes(2, 1, 7), 1), *sizes(2, 1, 7))
image.extract_patches(I(1, 7, 8, n), [1, *sizes(2, 1, 3), 1], [1, *sizes(2, 1, 5), 1], [1, *sizes(2, 1, 3), 1], padding())
image.extract_glimpse(F(2, 8, 8, 1), sizes(2, 1, 4), abs(F(2, 2)) * 0.3 + 0.3, False, True, "zero"), image.rot90(I(2, 3, 1), i(-5, 5))
image.convert_image_dtype(one(U(2, 2, 3), abs(F(2, 2, 3)) % 1, np.uint16(U(4) * 257.0)), one("uint8", "uint16", "int16", "float32"), b())
image.adjust_contrast(U(3, 3, 3), n * 0.7), image.adjust_gamma(U(3, 3, 3), k / 2, n / 2), image.adjust_brightness(U(2, 2, 3), (n - 2) / 3)
image.non_max_suppression_with_scores(B(9), abs(F(9)), i(1, 9), one(0.1, 0.5, 1.0), one(0.0, 0.5), one(0.0, 0.3))
image.non_max_suppression_padded(tf.constant(B(9)), tf.abs(F(9)), i(1, 9), one(0.1, 0.5), one(0.0, 0.5), True)
image.combined_non_max_suppression(B(6 * one(1, 2)).reshape(1, 6, -1, 4), abs(F(1, 6, 2)), n, i(1, 7), 0.3, 0.2, b(), b())
image.ssim(abs(F(2, 9, 9, n)), abs(F(2, 9, 9, n)), 3, i(2, 7)), image.total_variation(tf.abs(F(2, 3, 3, n))), image.sobel_edges(tf.constant(F(1, 3, 3, n)))
tf.quantization.fake_quant_with_min_max_args(F(9) * 3, one(-2, -0.3, 0, 0.4), one(1, 6), i(2, 16), b())
tf.quantization.quantize_and_dequantize_v2(F(9), -1.0, 1.5, b(), i(2, 8), b(), one("HALF_TO_EVEN", "HALF_UP"), narrow_range=b())
tf.quantization.quantize(F(9), -n * 0.7, k * 0.9, one(tf.qint8, tf.quint8), one("MIN_COMBINED", "MIN_FIRST", "SCALED"))
tf.strings.as_string(F(4) * 10.0 ** i(-5, 8), i(-1, 5), b(), False, i(-1, 12), one("", "0")), tf.strings.as_string(F(4) * 10.0 ** i(-5, 8), shortest=True)
tf.strings.ngrams(tf.RaggedTensor.from_row_lengths(tf.as_string(I(240)), [0, n, 240 - n - k, k]), sizes(i(1, 3), 1, 4), "+")
tf.sparse.cross_hashed([tf.sparse.from_dense(I(3, n) // 5), tf.as_string(I(3, k))], i(0, 9))
[f(*AA((n,), (n,), "i")) for f in (tf.bitwise.left_shift, tf.bitwise.right_shift, tf.bitwise.bitwise_xor)]
""".strip().splitlines()  # noqa: E501


def scope(tf, seed):
    chance, numbers = random.Random(seed), np.random.default_rng(seed)

    def floats(*shape):
        return numbers.normal(size=shape).astype(np.float32)

    def alike(*shapes):
        """Arrays of one dtype, without zeros."""
        kinds = ["int8", "int32", "int64"] + ["float32", "float64"] * (shapes[-1] != "i")
        dtype = chance.choice(kinds)
        drawn = (numbers.integers(1, 9, x) * numbers.choice([-1, 1], x) for x in shapes if x != "i")
        return [np.asarray(each, dtype) for each in drawn]

    def boxes(count):
        corners = numbers.random((count, 2), np.float32)
        return np.hstack([corners, corners + numbers.random((count, 2), np.float32)])

    def one(*options):
        return chance.choice(options)

    methods = [
        "bilinear",
        "nearest",
        "bicubic",
        "area",
        "lanczos3",
        "lanczos5",
        "gaussian",
        "mitchellcubic",
    ]
    return {
        **{name: getattr(tf, name) for name in ("nn", "math", "linalg", "signal", "image")},
        "tf": tf,
        "v1": tf.compat.v1,
        "np": np,
        "F": floats,
        "AA": alike,
        "B": boxes,
        "one": one,
        "i": chance.randint,
        "n": chance.randint(1, 3),
        "k": chance.randint(1, 3),
        "A": lambda *shape: alike(shape)[0],
        "I": lambda *shape: numbers.integers(0, 9, shape, np.int32),
        "U": lambda *shape: numbers.integers(0, 256, shape, np.uint8),
        "M": lambda size: floats(size, size) + np.eye(size, dtype=np.float32) * 5,
        "b": lambda: one(False, True),
        "sizes": lambda count, least, most: [chance.randint(least, most) for _ in range(count)],
        "some": lambda total, count: chance.sample(range(total), count),
        "axis": lambda rank: chance.randrange(-rank, rank),
        "axes": lambda rank: chance.sample(range(one(0, -rank), rank)[:rank], one(1, rank - 1)),
        "cut": lambda: slice(*chance.choices([None, -4, -1, 0, 1, 3], k=2), one(None, 2, -1, -2)),
        "padding": lambda: one("SAME", "VALID"),
        "align": lambda: one("LEFT_RIGHT", "RIGHT_LEFT", "LEFT_LEFT", "RIGHT_RIGHT"),
        "method": lambda: one(*methods),
    }


@pytest.mark.parametrize("call", CALLS, ids=lambda call: call[:50])
def test_gives_tensorflows_answers(call):
    answered = 0
    for seed in range(SEEDS):
        got, wanted = (
            outcome(lambda tf=tf, seed=seed: describe(eval(call, scope(tf, seed))))
            for tf in (tfcompat, tensorflow)
        )
        if not failed(wanted):
            assert agree(got, wanted, 10), f"seed {seed}: {got} is not {wanted}"
            answered += 1
    assert answered > SEEDS // 3, wanted
