"""`tf.example`: a sub-package that another distribution adds to tfcompat."""

import numpy as np

import tfcompat as tf

__all__ = ["hexdump"]


def hexdump(result: tf.Tensor) -> str:
    """Show the buffers of a Prelinearize result, one to a line."""
    buffers = tf.linearized(result).buffers
    return "\n".join(np.asarray(buffer).tobytes().hex(" ") for buffer in buffers)
