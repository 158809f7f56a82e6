"""The flags and logging of TensorFlow 1 scripts."""
