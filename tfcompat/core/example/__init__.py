"""Example and its features."""
