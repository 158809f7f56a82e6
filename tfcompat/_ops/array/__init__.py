"""Shapes, slices, joins and the other ways to move elements."""
