"""TensorFlow's protobuf messages, at TensorFlow's module paths."""
