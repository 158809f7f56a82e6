"""TensorFlow Serving's requests and responses."""
