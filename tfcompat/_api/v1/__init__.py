"""The functions whose arguments TensorFlow 1 named or ordered otherwise."""
