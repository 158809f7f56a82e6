"""TensorFlow Serving's module paths."""
