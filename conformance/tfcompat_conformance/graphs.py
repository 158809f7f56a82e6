"""Graph tensors for build_tensor_info, each built by a function of TensorFlow or tfcompat."""


def _parsed(tf):
    return tf.raw_ops.ParseTensor(serialized=tf.compat.v1.placeholder(tf.string), out_type=tf.int64)


def _scoped(tf):
    with tf.name_scope("outer"):
        tf.compat.v1.placeholder(tf.bool, [], name="x")
        return tf.compat.v1.placeholder(tf.bool, [], name="x")


TENSORS = {
    "dense": lambda tf: tf.compat.v1.placeholder(tf.float32, [None, 3], name="x"),
    "scalar": lambda tf: tf.constant("text"),
    "empty": lambda tf: tf.compat.v1.placeholder(tf.bfloat16, [0, 2]),
    "scoped": _scoped,
    "parsed": _parsed,
    "prelinearized": lambda tf: tf.raw_ops.Prelinearize(input=[1, 2], shape=[2]),
    "variable": lambda tf: tf.Variable([[1.0, 2.0]], name="v"),
    "sparse": lambda tf: tf.SparseTensor([[0, 1]], [2.5], [2, 3]),
    "sparse-placeholder": lambda tf: tf.compat.v1.sparse_placeholder(tf.int32, [4, 5], name="s"),
    "ragged": lambda tf: tf.compat.v1.ragged.placeholder(tf.int64, 2, [3], name="r"),
}


def tensor_info(tf, name):
    """The TensorInfo of one of those, in hex."""
    with tf.Graph().as_default():
        info = tf.compat.v1.saved_model.build_tensor_info(TENSORS[name](tf))
    return info.SerializeToString(deterministic=True).hex()
