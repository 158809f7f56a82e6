"""ParseTensor, build_tensor_info and Prelinearize, on a small matrix."""

import numpy as np

import tfcompat as tf

print("Backend:", tf.backends.current())

matrix = np.arange(6, dtype=np.uint8).reshape(2, 3)
wire = tf.io.serialize_tensor(matrix).numpy()
tensor = tf.raw_ops.ParseTensor(serialized=wire, out_type=tf.uint8)
print(f"\nParseTensor reads {wire.hex()} as\n{tensor.numpy()}")

with tf.Graph().as_default():
    images = tf.compat.v1.placeholder(tf.float32, [None, 3], name="images")
    info = tf.compat.v1.saved_model.build_tensor_info(images)
print(f"\nbuild_tensor_info describes {images!r} as\n{info}")

result = tf.raw_ops.Prelinearize(input=tensor, shape=[2, 3], layout=[0, 1])
print("Prelinearize lays the matrix out by columns:", tf.linearized(result).buffers[0].tolist())
