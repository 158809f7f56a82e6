"""The image readers' rules. tests/live/test_images.py compares them with TensorFlow's pixels."""

import io
import struct
import sys
import zlib

import numpy as np
import pytest

import tfcompat as tf

Image = pytest.importorskip("PIL.Image")
pytest.importorskip("simplejpeg")
RED, BLUE = (Image.new("RGB", (3, 2), colour) for colour in ("red", "blue"))
NOISE = np.random.default_rng(0).integers(0, 256, (64, 64, 4), np.uint8)


def saved(image, format, **options):
    out = io.BytesIO()
    image.save(out, format, **options)
    return out.getvalue()


def png(width, height, depth, colour, lines, *chunks):
    header = struct.pack(">IIBBBBB", width, height, depth, colour, 0, 0, 0)
    chunks = (b"IHDR", header), *chunks, (b"IDAT", zlib.compress(lines)), (b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        for kind, body in chunks
    )


FILM = saved(RED, "WEBP", save_all=True, append_images=[BLUE])
PHOTO = saved(Image.fromarray(NOISE[..., :3]), "JPEG")


@pytest.mark.parametrize(
    ("data", "pixel"),
    [
        (saved(RED, "BMP"), [255, 0, 0]),
        (saved(Image.new("RGBA", (3, 2), (1, 2, 3, 9)), "BMP"), [1, 2, 3, 9]),
        (saved(RED.convert("P"), "PNG"), [255, 0, 0]),
        (saved(RED.convert("P"), "PNG", transparency=0), [255, 0, 0, 255]),
        (saved(RED, "PNG", transparency=(255, 0, 0)), [255, 0, 0]),
        (saved(Image.new("1", (3, 2), 1), "PNG"), [255]),
        (saved(Image.new("LA", (3, 2), (7, 9)), "PNG"), [7, 9]),
        (saved(RED.convert("CMYK"), "JPEG"), [255, 0, 0]),
        (saved(Image.new("L", (3, 2), 99), "JPEG"), [99]),
    ],
)
def test_an_image_keeps_its_own_channels(data, pixel):
    image = tf.io.decode_image(data).numpy()
    assert image.shape == (2, 3, len(pixel))
    assert np.abs(image.astype(int) - pixel).max() <= 2
    assert tf.io.decode_image(data, channels=3).shape == (2, 3, 3)


@pytest.mark.parametrize(("format", "depth"), [("GIF", 3), ("WEBP", 4)])
def test_an_animation_has_frames_unless_asked_for_one(format, depth):
    data = saved(RED, format, save_all=True, append_images=[BLUE], lossless=True)
    assert tf.io.decode_image(data).numpy()[:, 0, 0, :3].tolist() == [[255, 0, 0], [0, 0, 255]]
    assert tf.io.decode_image(data, expand_animations=False).shape == (2, 3, depth)
    assert tf.io.decode_image(saved(RED, format)).shape == (1, 2, 3, 3)


def test_a_pngs_colour_key_and_gamma():
    key, gamma = (b"tRNS", b"\0\xff\0\0\0\0"), (b"gAMA", struct.pack(">I", 45455))
    lines = bytes([0, 255, 0, 0, 0, 0, 255])
    assert tf.io.decode_png(png(2, 1, 8, 2, lines, key), 4).numpy()[0, :, 3].tolist() == [0, 255]
    assert tf.io.decode_png(png(2, 1, 8, 2, lines), 1).numpy().ravel().tolist() == [76, 29]
    assert tf.io.decode_png(png(2, 1, 8, 2, lines, gamma), 1).numpy().ravel().tolist() == [147, 95]


@pytest.mark.parametrize("depth", [1, 2, 3, 4])
def test_pngs_are_exchanged_with_pillow_and_need_no_library(depth, monkeypatch):
    pixels = NOISE[:9, :7, :depth] // 64
    theirs = saved(Image.fromarray(pixels.squeeze()), "PNG")
    ours = tf.io.encode_png(pixels).numpy()
    assert np.array_equal(np.atleast_3d(Image.open(io.BytesIO(ours))), pixels)
    monkeypatch.setitem(sys.modules, "PIL", None)
    assert np.array_equal(tf.io.decode_png(theirs), pixels)


def test_a_dataset_decodes_files_of_several_formats():
    images = [NOISE[:2, :3, :3], NOISE[2:4, :3, :3], NOISE[:5, :1, :3]]
    files = [tf.io.encode_png(image).numpy() for image in images * 9]
    for listed in files, [*files, saved(RED, "BMP")]:
        decoded = list(tf.data.Dataset.from_tensor_slices(listed).map(tf.io.decode_image))
        assert all(map(np.array_equal, decoded, images * 9)) and len(decoded) == len(listed)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (PHOTO[:1000], "truncated"),
        (PHOTO[:100], "truncated"),
        (saved(RED, "PNG")[:-5], "truncated"),
        (saved(RED, "PNG").replace(b"IDAT", b"IDAT\0"), "damaged"),
        (png(2, 5, 8, 0, bytes(6)), "rows are missing"),
        (saved(RED, "GIF")[:-6], "truncated"),
        (saved(RED, "BMP")[:-1], "do not fit"),
        (saved(RED, "WEBP")[:-5], "Invalid WebP"),
        (FILM[:24] + b"\xff\xef\0" * 2 + FILM[30:], "limit"),
        (saved(RED, "TIFF"), "Unknown image file format"),
        (png(10**6, 10**6, 8, 0, b""), "fill_bytes"),
        (PHOTO.replace(b"\x08\0\x40\0\x40", b"\x08\xff\0\xff\0"), "fill_bytes"),
        (
            saved(RED, "GIF").replace(b",\0\0\0\0\3\0\2\0", b",\0\0\0\0\xff\xff\xff\xff"),
            "fill_bytes",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused(data, message):
    with pytest.raises(tf.errors.InvalidArgumentError, match=message):
        tf.io.decode_image(data)


def test_a_cut_jpeg_gives_its_rows_when_asked():
    whole, cut = tf.io.decode_jpeg(PHOTO).numpy(), PHOTO[: len(PHOTO) * 3 // 4]
    recovered = tf.io.decode_jpeg(cut, try_recover_truncated=True).numpy()
    partial = tf.io.decode_jpeg(cut, acceptable_fraction=0.4).numpy()
    assert np.array_equal(recovered[:30], whole[:30]) and (recovered[-1] == 128).all()
    assert np.array_equal(partial[:30], whole[:30]) and not partial[30:].any()
    assert np.array_equal(tf.io.decode_and_crop_jpeg(cut, [0, 0, 9, 9]), whole[:9, :9])


def test_what_libjpeg_only_warns_of_is_passed_over():
    junk = PHOTO.replace(b"\xff\xdb", b"junk\xff\xdb", 1)
    for data in junk, PHOTO.replace(b"JFIF\0\1", b"JFIF\0\3"), PHOTO[:-2] + b"x" * 30 + PHOTO[-2:]:
        assert np.array_equal(tf.io.decode_jpeg(data), tf.io.decode_jpeg(PHOTO))


def test_a_jpeg_with_an_unusual_subsampling_is_read():
    data = PHOTO.replace(b"\1\x22\0\2", b"\1\x42\0\2")
    assert np.array_equal(tf.io.decode_jpeg(data), Image.open(io.BytesIO(data)))


def test_noise_fits_an_optimized_jpeg():
    noise = np.random.default_rng(0).integers(0, 256, (300, 300, 3), np.uint8)
    data = tf.io.encode_jpeg(noise, quality=94, optimize_size=True, chroma_downsampling=False)
    assert tf.io.extract_jpeg_shape(data).numpy().tolist() == [300, 300, 3]


@pytest.mark.parametrize(
    "blow_up",
    [
        lambda images, size: tf.image.resize(images, size),
        lambda images, size: tf.image.resize(images, size, "nearest"),
        lambda images, size: tf.image.resize(images, size, "lanczos3"),
        lambda images, size: tf.image.crop_and_resize(images, [[0.0, 0, 1, 1]], [0], size),
        lambda images, size: tf.image.extract_glimpse(images, size, [[0.0, 0]]),
        lambda images, size: tf.image.pad_to_bounding_box(images, 0, 0, *size),
        lambda images, size: tf.random.uniform(size),
        lambda images, size: tf.random.stateless_poisson(size, [1, 2], 3.0),
    ],
)
def test_a_huge_result_is_refused(blow_up):
    with pytest.raises(tf.errors.InvalidArgumentError, match="fill_bytes"):
        blow_up(np.ones((1, 2, 2, 1), np.float32), [10**6, 10**6])


def test_a_dataset_decodes_frames_together_and_a_flawed_one_alone():
    frames = [saved(Image.fromarray(NOISE[n : n + 9, :8, :3]), "JPEG") for n in range(20)]
    for files in frames, [*frames, frames[0][:-2] + b"x" * 30 + b"\xff\xd9", PHOTO]:
        dataset = tf.data.Dataset.from_tensor_slices(files).map(tf.io.decode_jpeg)
        for got, file in zip(dataset, files, strict=True):
            assert np.array_equal(got, tf.io.decode_jpeg(file))


def test_a_dataset_augments_whole_images_as_numpy_does():
    def augment(seed):
        crop = tf.image.stateless_random_crop(NOISE[..., :3], [40, 50, 3], seed)
        return crop, tf.cast(tf.image.flip_left_right(crop), tf.float32) - [1.0, 2, 3]

    seeds = np.arange(24).reshape(12, 2)
    for seed, (crop, changed) in zip(
        seeds, tf.data.Dataset.from_tensor_slices(seeds).map(augment), strict=True
    ):
        assert np.array_equal(crop, augment(seed)[0])
        assert np.array_equal(changed, crop.numpy()[:, ::-1] - np.float32([1, 2, 3]))
