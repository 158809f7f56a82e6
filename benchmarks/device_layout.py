"""Prelinearize on the device backend, beside a device copy and PyTorch's permute + contiguous.

    python benchmarks/device_layout.py

Needs JAX; PyTorch is optional. Every input is on the device before the clock starts, and every
result is finished before it stops. Each figure is the best of several runs, after compilation.
"""

import importlib.util
import os
import timeit

import numpy as np

import tfcompat as tf

CASES = [
    ("float32", (4096, 4096), [0, 1]),
    ("bfloat16", (4096, 4096), [0, 1]),
    ("int64", (2000, 3000), [0, 1]),
    ("uint8", (64, 224, 224, 3), [2, 1, 3, 0]),
    ("float32", (32, 64, 56, 56), [1, 3, 2, 0]),
]


def milliseconds(work):
    work()
    return min(timeit.repeat(work, number=1, repeat=7)) * 1000


def pytorch(tensor, layout, expected):
    """PyTorch's time on the same memory, or None if it cannot reach that device."""
    if not importlib.util.find_spec("torch"):
        return None
    import torch

    on_host = tensor.__dlpack_device__()[0] == 1
    if not (on_host or torch.cuda.is_available()):
        return None
    shared = torch.from_dlpack(tensor)

    def permute():
        result = shared.permute(layout[::-1]).contiguous()
        if not on_host:
            torch.cuda.synchronize()
        return result

    assert permute().view(torch.uint8).cpu().numpy().tobytes() == expected
    return milliseconds(permute)


def measure(dtype, shape, layout):
    import jax

    array = np.random.default_rng(0).integers(100, size=shape).astype(dtype.as_numpy_dtype)
    tensor = tf.io.parse_tensor(tf.io.serialize_tensor(array), dtype)

    def prelinearize():
        result = tf.raw_ops.Prelinearize(input=tensor, shape=shape, layout=layout)
        return tf.linearized(result).buffers[0].block_until_ready()

    expected = array.transpose(layout[::-1]).tobytes()
    assert np.asarray(prelinearize()).tobytes() == expected
    same_size = jax.device_put(np.frombuffer(expected, np.uint32))
    copy = milliseconds(lambda: same_size.copy().block_until_ready())
    return milliseconds(prelinearize), copy, pytorch(tensor, layout, expected)


def main():
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # Leave PyTorch some memory.
    tf.backends.set_default("device")
    print(next(info.summary for info in tf.backends.installed() if info.name == "device"))
    print("\n| Input | Layout | Prelinearize, ms | Over a copy's | Over PyTorch's |")
    print("| --- | --- | --- | --- | --- |")
    for name, shape, layout in CASES:
        ours, copy, theirs = measure(tf.as_dtype(name), shape, layout)
        ratio = f"{ours / theirs:.2f}" if theirs else "not run"
        print(f"| {name} {list(shape)} | {layout} | {ours:.2f} | {ours / copy:.2f} | {ratio} |")


if __name__ == "__main__":
    main()
