import io

import numpy as np
import pytest

import tfcompat as tf

Image = pytest.importorskip("PIL.Image")
RED, BLUE = (Image.new("RGB", (3, 2), colour) for colour in ("red", "blue"))


def saved(image, format, **options):
    out = io.BytesIO()
    image.save(out, format, **options)
    return out.getvalue()


@pytest.mark.parametrize(
    ("data", "pixel"),
    [
        (saved(RED, "BMP"), [255, 0, 0]),
        (saved(RED.convert("P"), "PNG"), [255, 0, 0]),
        (saved(RED.convert("P"), "PNG", transparency=0), [255, 0, 0, 255]),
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


def test_a_gif_has_frames_unless_asked_for_one():
    data = saved(RED, "GIF", save_all=True, append_images=[BLUE])
    assert tf.io.decode_image(data).numpy()[:, 0, 0].tolist() == [[255, 0, 0], [0, 0, 255]]
    assert tf.io.decode_image(data, expand_animations=False).shape == (2, 3, 3)
    assert tf.io.decode_gif(saved(RED, "GIF")).shape == (1, 2, 3, 3)


def test_a_cut_image_and_another_format_are_refused():
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 255, (64, 64, 3), np.uint8))
    with pytest.raises(tf.errors.InvalidArgumentError, match="truncated"):
        tf.io.decode_jpeg(saved(noise, "JPEG")[:1000])
    with pytest.raises(tf.errors.InvalidArgumentError, match="Unknown image file format"):
        tf.io.decode_image(saved(RED, "TIFF"))
