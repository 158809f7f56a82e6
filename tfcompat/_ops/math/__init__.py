"""Arithmetic, reductions, sorting, matrices and signals."""
