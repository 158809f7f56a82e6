"""TensorFlow Serving's configuration messages."""
