"""gRPC stubs for TensorFlow Serving, and a typed client."""
