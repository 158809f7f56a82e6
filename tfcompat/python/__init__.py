"""TensorFlow's internal module paths that programs commonly import."""
