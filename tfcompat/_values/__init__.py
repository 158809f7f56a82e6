"""Dtypes, shapes, tensors, and conversion to and from them."""
