"""The image readers and writers beside TensorFlow's, on generated files of every mode."""

import io
import itertools
import struct
import zlib

import numpy as np
import pytest

import tfcompat

tensorflow = pytest.importorskip("tensorflow")
Image = pytest.importorskip("PIL.Image")
PASSES = [
    (0, 0, 8, 8),
    (0, 4, 8, 8),
    (4, 0, 8, 4),
    (0, 2, 4, 4),
    (2, 0, 4, 2),
    (0, 1, 2, 2),
    (1, 0, 2, 1),
]


def noise(*shape, most=256, seed=0):
    return np.random.default_rng(seed).integers(0, most, shape)


def photo(height=45, width=70, mode="RGB", seed=0):
    coarse = Image.fromarray(noise(height // 3 + 1, width // 3 + 1, 4, seed=seed).astype(np.uint8))
    return coarse.resize((width, height), 3).convert(mode)


def saved(image, format, **options):
    image.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def outcome(tf, function, arguments, options):
    try:
        return np.asarray(getattr(tf.io, function)(*arguments, **options).numpy())
    except (tf.errors.OpError, ValueError) as error:
        return type(error).__name__


def differences(function, *arguments, **choices):
    """How the two libraries differ, over every combination of the keywords' values."""
    found = []
    for values in itertools.product(*choices.values()):
        options = dict(zip(choices, values, strict=True))
        ours, theirs = (outcome(tf, function, arguments, options) for tf in (tfcompat, tensorflow))
        if isinstance(ours, str) or isinstance(theirs, str) or ours.shape != theirs.shape:
            ours, theirs = (getattr(each, "shape", each) for each in (ours, theirs))
            found += [(options, ours, theirs)] * (ours != theirs)
        elif ours.dtype != theirs.dtype or not np.array_equal(ours, theirs):
            where = np.argwhere(ours != theirs)
            found.append((options, len(where), where[:1].tolist(), where[-1:].tolist()))
    return found


def everywhere(data):
    """The differences of all the decoders on one file."""
    channels, dtypes = [0, 1, 2, 3, 4], ["uint8", "uint16", "float32", "float64"]
    return [
        *differences("decode_image", data, channels=channels, dtype=dtypes),
        *differences("decode_image", data, expand_animations=[False]),
        *differences("decode_png", data, dtype=dtypes[:2]),
        # TensorFlow ignores the window of a WebP file, which tfcompat refuses.
        *differences("decode_and_crop_jpeg", data.replace(b"WEBP", b"", 1), [0, 0, 1, 1]),
        *(
            found
            for name in ("jpeg", "bmp", "gif")
            for found in differences(f"decode_{name}", data)
        ),
        *differences("extract_jpeg_shape", data),
    ]


JPEGS = {
    **{f"subsampling-{n}": saved(photo(), "JPEG", subsampling=n, quality=90) for n in range(3)},
    "progressive": saved(photo(), "JPEG", progressive=True),
    "restarts": saved(photo(), "JPEG", restart_marker_blocks=3),
    "grey": saved(photo(mode="L"), "JPEG"),
    "cmyk": saved(photo(mode="CMYK"), "JPEG"),
    "no-adobe": saved(photo(mode="CMYK"), "JPEG").replace(b"Adobe", b"Other"),
    "rgb": saved(photo(), "JPEG", keep_rgb=True),
    "tiny": saved(photo(3, 5), "JPEG"),
    "thumbnail-inside": saved(photo(), "JPEG", comment=saved(photo(8, 8), "JPEG")),
    "version-3": saved(photo(), "JPEG").replace(b"JFIF\0\1", b"JFIF\0\3"),
    "4-4-0": saved(photo(48, 48), "JPEG", subsampling=1).replace(b"\1\x21\0\2", b"\1\x12\0\2"),
    "junk-between": saved(photo(), "JPEG").replace(b"\xff\xdb", b"junk\xff\xdb", 1) + b"more",
}


@pytest.mark.parametrize("name", JPEGS)
def test_jpeg(name):
    assert not everywhere(JPEGS[name])
    assert not differences(
        "decode_jpeg",
        JPEGS[name],
        channels=[0, 1],
        ratio=[1, 2, 3, 4, 8],
        fancy_upscaling=[True, False],
        dct_method=["", "INTEGER_ACCURATE"],
    )


@pytest.mark.parametrize("name", JPEGS)
@pytest.mark.parametrize("ratio", [1, 2, 4])
def test_jpeg_crops(name, ratio):
    windows = (noise(40, 4, most=36) // [2, 1, 1, 1] // ratio).tolist()
    windows += [
        [top, 16 // ratio, 5, width] for top in (0, 3) for width in (1, 2, 3, 4, 54 // ratio)
    ]
    options = {"ratio": [ratio], "fancy_upscaling": [True, False], "crop_window": windows}
    assert not differences("decode_and_crop_jpeg", JPEGS[name], **options)


@pytest.mark.parametrize(
    "name", ["subsampling-0", "subsampling-2", "progressive", "grey", "restarts"]
)
def test_cut_jpegs(name):
    data, found = JPEGS[name], []
    for size in [*range(3, len(data), 101), len(data) - 2, len(data) - 1]:
        found += differences("decode_jpeg", data[:size], acceptable_fraction=[1, 0.3])
    # TensorFlow also fails if the data happens to end just after a block.
    assert all(
        options["acceptable_fraction"] < 1 and isinstance(theirs, str)
        for options, _, theirs in found
    )
    assert len(found) < 3


@pytest.mark.parametrize("name", ["subsampling-0", "subsampling-2", "grey"])
def test_recovered_jpegs_agree_above_the_cut(name):
    cut = [JPEGS[name][: len(JPEGS[name]) * 3 // 5]]
    options = {"try_recover_truncated": True}
    ours, theirs = (outcome(tf, "decode_jpeg", cut, options) for tf in (tfcompat, tensorflow))
    assert ours.shape == theirs.shape and np.array_equal(ours[:14], theirs[:14])


def chunk(kind, body):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def png(colour, depth, interlaced=False, extra=b"", size=(11, 13), filters=5):
    """Random filtered bytes make a valid file."""
    samples, lines = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}[colour], b""
    for top, left, down, across in PASSES if interlaced else [(0, 0, 1, 1)]:
        height, width = len(range(top, size[0], down)), len(range(left, size[1], across))
        rows = noise(height * bool(width), 1 + -(-width * samples * depth // 8), seed=top + left)
        rows[:, 0] %= filters
        rows[:1, :9] = 0  # Grey pixels, which are also the colour key.
        rows[1:2, 0], rows[1:2, 1:7] = 0, 77
        lines += rows.astype(np.uint8).tobytes()
    head = chunk(b"IHDR", struct.pack(">IIBBBBB", *size[::-1], depth, colour, 0, 0, interlaced))
    palette = chunk(b"PLTE", bytes(noise(3 * min(2**depth, 200)).tolist())) * (colour == 3)
    before, after = (b"", extra) if b"tRNS" in extra else (extra, b"")
    stream = zlib.compress(lines)
    body = chunk(b"IDAT", stream[:9]) + chunk(b"IDAT", stream[9:]) + chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + head + before + palette + after + body


MODES = [(0, 1), (0, 2), (0, 4), (3, 1), (3, 2), (3, 4), (3, 8)]
MODES += itertools.product((0, 2, 4, 6), (8, 16))
EXTRAS = {
    "plain": b"",
    "short-key": chunk(b"tRNS", bytes(2)),
    "long-key": chunk(b"tRNS", bytes(6)),
    "gamma": chunk(b"gAMA", struct.pack(">I", 45455)),
    "high-gamma": chunk(b"gAMA", struct.pack(">I", 170000)),
    "gamma-1": chunk(b"gAMA", struct.pack(">I", 100000)),
    "srgb": chunk(b"sRGB", b"\0"),
    "bits": chunk(b"sBIT", b"\7\7\7") + chunk(b"gAMA", struct.pack(">I", 50000)),
}


@pytest.mark.parametrize("extra", EXTRAS)
@pytest.mark.parametrize(("colour", "depth"), MODES)
def test_png(colour, depth, extra):
    assert not everywhere(png(colour, depth, extra=EXTRAS[extra]))
    for size in (1, 1), (2, 9), (17, 3):
        assert not differences("decode_png", png(colour, depth, True, EXTRAS[extra], size))


def test_damaged_pngs():
    data, found = png(3, 4, extra=chunk(b"tRNS", b"ab") + chunk(b"tEXt", b"a\0b")), []
    for at in range(len(data)):
        found += [(at, "cut")] * len(differences("decode_png", data[:at]))
        flipped = data[:at] + bytes([data[at] ^ 4]) + data[at + 1 :]
        found += [(at, "flipped")] * len(differences("decode_png", flipped))
    assert not found + differences("decode_png", png(0, 8, filters=9))


def animation(format, mode, **options):
    frames = [photo(20, 30, mode)]
    for seed in 1, 2:
        frames.append(frames[-1].copy())
        frames[-1].paste(photo(6, 8, mode, seed), (4 * seed, 3 * seed))
    return saved(frames[0], format, save_all=True, append_images=frames[1:], **options)


BMP = saved(photo(5, 7), "BMP")
OTHERS = {
    **{f"bmp-{mode}": saved(photo(5, 7, mode), "BMP") for mode in ("1", "L", "P", "RGB", "RGBA")},
    "bmp-longer": BMP + b"\0\0",
    "bmp-cut": BMP[:30],
    **{f"gif-{mode}": saved(photo(mode=mode), "GIF") for mode in ("1", "L", "P", "RGBA")},
    "gif-in-order": saved(photo(), "GIF", interlace=False),
    "gif-clear": saved(photo(mode="P"), "GIF", transparency=40),
    **{f"gif-disposal-{n}": animation("GIF", "RGB", disposal=n) for n in range(4)},
    "gif-cut": animation("GIF", "RGB")[:-20],
    "gif-no-end": animation("GIF", "RGB")[:-1],
    "gif-cut-early": animation("GIF", "RGB")[:900],
    **{
        f"webp-{mode}-{lossless}": saved(photo(mode=mode), "WEBP", lossless=lossless)
        for mode in ("RGB", "RGBA")
        for lossless in (False, True)
    },
    **{f"webp-frames-{mode}": animation("WEBP", mode) for mode in ("RGB", "RGBA")},
    "webp-cut": saved(photo(), "WEBP")[:-30],
    "tiff": saved(photo(), "TIFF"),
    "empty": b"",
}


@pytest.mark.parametrize("name", OTHERS)
def test_other_formats(name):
    assert not everywhere(OTHERS[name]) + differences(
        "decode_webp", OTHERS[name], channels=[0, 3, 4]
    )


@pytest.mark.parametrize("size", [(1, 1), (1, 40), (40, 1), (9, 8), (45, 70), (300, 400)])
def test_encoders_write_the_same_bytes(size):
    pixels = np.asarray(photo(*size, "RGBA"))
    for depth in 1, 2, 3, 4:
        for image in pixels[..., :depth], pixels[..., :depth].astype(np.uint16) * np.uint16(201):
            assert not differences("encode_png", image, compression=[-1, 1, 9, 10])
        assert not differences(
            "encode_jpeg",
            pixels[..., :depth],
            quality=[0, 80, 100],
            progressive=[False, True],
            chroma_downsampling=[True, False],
        )
    assert not differences(
        "encode_jpeg",
        pixels[..., :3],
        format=["rgb", "grayscale"],
        optimize_size=[True],
        density_unit=["cm"],
        x_density=[72],
        xmp_metadata=["<x/>"],
    )
