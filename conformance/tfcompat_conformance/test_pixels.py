"""tfcompat_interpolate, _resample, _adjust_hue, _adjust_saturation and _unfilter_png."""

import colorsys
import itertools
import math

import numpy as np
import pytest

VIEWS = {
    "packed": lambda array: array,
    "cropped": lambda array: array[:, 1:, 2:-1],
    "mirrored": lambda array: array[:, :, ::-1],
    "planar": lambda array: np.moveaxis(np.moveaxis(array, -1, 0).copy(), 0, -1),
}
for_images = pytest.mark.parametrize(
    ("dtype", "depth", "view"),
    [
        *itertools.product([np.uint8], [1, 3], VIEWS),
        *itertools.product([np.float32], [2, 7], VIEWS),
    ],
)


def noise(*shape, most=256):
    return np.random.default_rng(0).integers(0, most, shape)


def weighed(images, rows, columns):
    """By two matrices. The weights are eighths, so every order of summing is exact."""
    return np.einsum("yh,xw,nhwc->nyxc", rows, columns, images.astype(float)).astype(np.float32)


def matrix(indices, weights, size):
    dense = np.zeros((len(indices), size))
    np.add.at(dense, (np.arange(len(indices))[:, None], np.clip(indices, 0, size - 1)), weights)
    return dense


def between(places, size):
    shares = places - np.floor(places)
    indices = np.stack([np.floor(places), np.ceil(places)], 1).astype(int)
    return matrix(indices, np.stack([1 - shares, shares], 1), size)


@for_images
def test_interpolates_at_any_places(kernel, dtype, depth, view):
    images = VIEWS[view](noise(2, 5, 9, depth).astype(dtype))
    rows, columns = (
        np.float32([-1.5, 0, 0.25, 2.5, 1, 3.75, 9]),
        np.float32([8.5, 2.125, 2, -0.5, 3]),
    )
    got = kernel("tfcompat_interpolate")(images, rows, columns)
    wanted = weighed(images, between(rows, images.shape[1]), between(columns, images.shape[2]))
    assert got.dtype == np.float32 and np.array_equal(got, wanted)


def test_interpolating_keeps_a_flat_image_flat(kernel):
    places = np.linspace(0, 6, 700, dtype=np.float32)
    assert (
        kernel("tfcompat_interpolate")(np.full((1, 7, 7, 3), 255, np.uint8), places, places) == 255
    ).all()


@for_images
def test_resamples_by_any_weights(kernel, dtype, depth, view):
    images = VIEWS[view](noise(2, 5, 9, depth).astype(dtype))
    rows = noise(4, 3, most=9) - 2, np.float32(noise(4, 3, most=7) / 8 - 0.25)
    columns = noise(6, 2, most=12) - 1, np.float32(noise(2, 6, most=5) / 8).T
    got = kernel("tfcompat_resample")(images, *rows, *columns)
    wanted = weighed(images, matrix(*rows, images.shape[1]), matrix(*columns, images.shape[2]))
    assert got.dtype == np.float32 and np.array_equal(got, wanted)


def test_a_weight_of_zero_adds_nothing(kernel):
    images, taps = (
        np.float32([[3, np.nan], [np.inf, 1]]),
        (np.int64([[0, 1]]), np.float32([[2, 0]])),
    )
    assert kernel("tfcompat_resample")(images[None, :, :, None], *taps, *taps).item() == 12


def test_an_empty_batch_is_resized(kernel):
    got = kernel("tfcompat_interpolate")(
        np.zeros((0, 2, 2, 3), np.uint8), np.float32([0]), np.float32([0, 1])
    )
    assert got.shape == (0, 1, 2, 3)


@pytest.mark.parametrize(
    ("hook", "amounts", "change"),
    [
        ("tfcompat_adjust_hue", [0, 0.3, -0.9, 1, 7.25], lambda h, s, by: ((h + by) % 1, s)),
        (
            "tfcompat_adjust_saturation",
            [1, 0.4, 2.5, 0, -1],
            lambda h, s, by: (h, min(max(s * by, 0), 1)),
        ),
    ],
    ids=["hue", "saturation"],
)
def test_adjusts_colours_as_colorsys_does(kernel, hook, amounts, change):
    pixels = np.float32([*itertools.product([0, 0.25, 0.7, 1], repeat=3)])

    def adjusted(pixel, amount):
        hue, saturation, value = colorsys.rgb_to_hsv(*pixel)
        return colorsys.hsv_to_rgb(*change(hue, saturation, amount), value)

    got = kernel(hook)(np.broadcast_to(pixels, (5, 64, 3)), np.float32(amounts))
    wanted = [[adjusted(pixel, amount) for pixel in pixels.tolist()] for amount in amounts]
    assert got.dtype == np.float32 and np.allclose(got, wanted, rtol=0, atol=1e-5)
    assert kernel(hook)(np.float32([[[math.nan, math.inf, 0]]]), np.float32([math.nan])).shape == (
        1,
        1,
        3,
    )


def filtered(rows, step):
    """By the PNG specification, with the filters in turn."""
    lines, above = [], [0] * len(rows[0])
    for number, row in enumerate(rows):
        lines.append([(number + 4) % 5])
        for here, a, b, c in zip(row, [0] * step + row, above, [0] * step + above, strict=False):
            paeth = sorted((abs(a + b - c - each), at, each) for at, each in enumerate((a, b, c)))[
                0
            ][2]
            lines[-1].append((here - [0, a, b, (a + b) // 2, paeth][lines[-1][0]]) % 256)
        above = row
    return lines


@pytest.mark.parametrize("step", [1, 2, 3, 4, 6, 8])
@pytest.mark.parametrize(("height", "width"), [(1, 1), (7, 1), (11, 9)])
def test_undoes_pngs_filters(kernel, step, height, width):
    images = (
        noise(2, height, width * step) // np.array([1, 64])[:, None, None]
    )  # The second has ties.
    lines = np.uint8([filtered(rows, step) for rows in images.tolist()])
    for given in lines, lines[::-1].copy()[::-1]:
        got = kernel("tfcompat_unfilter_png")(given, step)
        assert got.dtype == np.uint8 and np.array_equal(got, images)
