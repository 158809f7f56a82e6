"""Exports a tiny convolutional network as a SavedModel, then loads it and calls it."""

import tempfile

import numpy as np

import tfcompat as tf

with tempfile.TemporaryDirectory() as folder:
    with tf.Session(graph=tf.Graph()) as session:
        images = tf.placeholder(tf.float32, [None, None, None, 1], name="images")
        # Two filters: one answers to a change from left to right, and one from top to bottom.
        filters = tf.Variable([[[[1.0, 1.0]], [[-1.0, 1.0]]], [[[1.0, -1.0]], [[-1.0, -1.0]]]])
        edges = tf.nn.relu(tf.nn.conv2d(images, filters, strides=1, padding="VALID"))
        scores = tf.nn.softmax(4 * tf.reduce_mean(edges, axis=[1, 2]))
        session.run(tf.global_variables_initializer())
        tf.saved_model.simple_save(session, folder, {"images": images}, {"scores": scores})
    classify = tf.saved_model.load(folder).signatures["serving_default"]

stripes = np.tile(np.float32([1, 0]), (8, 4))
results = classify(images=np.stack([stripes, stripes.T])[..., None])["scores"].numpy()
print("\nA SavedModel tells stripes apart:")
for name, (upright, level) in zip(["upright", "level"], results, strict=True):
    print(f"  {name:7} stripes: upright {upright:.2f}, level {level:.2f}")
