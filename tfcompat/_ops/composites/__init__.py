"""Sparse and ragged tensors, as the dense tensors that they are made of."""
