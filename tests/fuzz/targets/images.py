"""Image files. An input is three bytes of options, and the file, or the parts of a PNG file."""

import io
import struct
import zlib

import numpy as np
from PIL import Image

import tfcompat as tf
from targets._compare import backends_agree, plain

COVERS = tuple(f"_ops/image/{name}.py" for name in ("codecs", "gif", "jpeg", "png"))
_EXTRAS = b"gAMA", b"sRGB", b"sBIT", b"tRNS"


def _png(parts):
    """With true checksums, from a header, one more chunk's kind and size, a palette and lines."""
    width, height, depth, colour, interlace, kind, size = parts[:7].ljust(7, b"\0")
    header = struct.pack(">IIBBBBB", width, height, depth, colour, 0, 0, interlace)
    extra, palette = (_EXTRAS[kind % 4], parts[7:][: size % 7]), (b"PLTE", parts[13:22])
    chunks = [palette, extra] if kind % 4 == 3 else [extra, palette]
    chunks = [(b"IHDR", header), *chunks, (b"IDAT", zlib.compress(parts[22:])), (b"IEND", b"")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        for kind, body in chunks
    )


def _decode(file, way, first, second):
    channels = [0, 1, 3, 4][first % 4]
    try:
        if way % 4 < 2:
            dtype = ["uint8", "uint16", "float32"][second % 3]
            return plain(tf.io.decode_image(file, channels, dtype, None, second < 128).numpy())
        options = (
            channels,
            1 << first // 4 % 4,
            first & 16 == 0,
            first & 32 > 0,
            1 - first // 64 / 3,
        )
        if way % 4 == 2:
            return plain(tf.io.decode_jpeg(file, *options).numpy())
        window = [second % 3, second // 16 * 2, 2, 1 + second // 4 % 4]
        return plain(tf.io.decode_and_crop_jpeg(file, window, *options).numpy())
    except (tf.errors.InvalidArgumentError, tf.errors.UnimplementedError) as error:
        # `bind` words these too, but they are no refusals of ours.
        assert not isinstance(error.__context__, IndexError | OverflowError), error
        return None


def check(data):
    if len(data) < 4:
        return False
    file = _png(data[3:]) if data[0] % 4 == 1 else data[3:]
    with tf.limits.override(fill_bytes=1 << 16):
        return backends_agree(_decode, file, *data[:3]) is not None


def seeds(rng):
    image = Image.fromarray(np.frombuffer(rng.randbytes(18 * 20 * 4), np.uint8).reshape(18, 20, 4))
    small, frames = (
        image.crop((0, 0, 5, 4)),
        {"save_all": True, "append_images": [image.crop((0, 1, 5, 5))]},
    )
    for way, source, format, mode, options in [
        *((way, image, "JPEG", mode, {}) for way in (2, 3) for mode in ("L", "RGB", "CMYK")),
        *((3, image, "JPEG", "RGB", {"subsampling": 1, "progressive": p}) for p in (False, True)),
        *((0, small, kind, mode, {}) for kind in ("BMP", "PNG", "WEBP") for mode in ("L", "RGBA")),
        *((0, small, kind, "RGBA", frames) for kind in ("GIF", "WEBP")),
    ]:
        source.convert(mode).save(file := io.BytesIO(), format, **options)
        yield bytes([way, 0, 0]) + file.getvalue()
        yield bytes([way]) + rng.randbytes(2) + file.getvalue()[: rng.choice([None, -9])]
    for colour, depth in (0, 1), (0, 16), (2, 8), (2, 16), (3, 2), (4, 8), (6, 16):
        for interlace in 0, 1:
            lines = bytes(rng.randrange(5) for _ in range(130))
            settings = [3, 4, depth, colour, interlace, rng.randrange(4), rng.randrange(7)]
            yield bytes([1, *rng.randbytes(2), *settings, 0, 0]) + rng.randbytes(13) + lines
