"""The pixel kernels and Philox. An input is eight bytes of settings, then the arrays' values."""

import numpy as np

from targets._compare import kernels_agree

COVERS = (
    "tfcompat_numpy/_pixels.py",
    "tfcompat_numpy/_png.py",
    "tfcompat_numpy/_random.py",
    "pixels.c",
    "png.c",
    "philox.c",
)


def check(data):
    if len(data) < 12 or data[0] > 127:
        return False
    job, count, height, width, depth, layout, down, across = data[:8]
    count, height, width, depth = count % 3, 1 + height % 9, 1 + width % 19, 1 + depth % 8
    values = np.frombuffer(data[8:], np.uint8)

    def numbers(*shape, skip=0):
        array = np.resize(np.roll(values, -skip), shape)
        array = np.asfortranarray(array) if layout & 1 else array
        return np.flip(array, [axis for axis in range(array.ndim) if layout >> axis + 1 & 1])

    def floats(*shape, skip=0, scale=1):
        return (numbers(*shape, skip=skip) + np.float32(1 / 3) - np.float32(40)) / np.float32(scale)

    images = (floats if layout & 32 else numbers)(count, height, width, depth)
    down, across, job = down % 12, across % 12, job % 6
    if job == 0:
        kernels_agree(
            "interpolate", images, floats(down, scale=19), floats(across, skip=3, scale=9)
        )
    elif job == 1:
        taps = [
            (numbers(n, 3, skip=n).astype(np.int64) // 12 - 2, floats(n, 3) // 16 / 7)
            for n in (down, across)
        ]
        kernels_agree("resample", images, *taps[0], *taps[1])
    elif job < 4:
        hook = "adjust_hue" if job == 2 else "adjust_saturation"
        kernels_agree(
            hook, floats(count, width * height, 3, scale=99), floats(count, skip=1, scale=70)
        )
    elif job == 4:
        lines = numbers(count, height, 1 + width * depth)
        lines[:, :, 0] %= 5
        kernels_agree("unfilter_png", lines, depth)
    else:
        streams = np.resize(values, (count, 24)).view(np.uint64)
        words = kernels_agree("philox", streams[::-1] if layout & 1 else streams, width * down)
        kernels_agree("permute", words.ravel()[::-1])
    return True


def seeds(rng):
    for job in range(48):
        yield bytes([job, 1 + job % 2]) + rng.randbytes(rng.choice([10, 12, 60]))
    yield bytes([5, 1, 0, 9, 0, 0, 3, 0]) + b"\xfe" + b"\xff" * 23
