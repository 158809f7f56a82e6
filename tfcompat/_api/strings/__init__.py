"""Strings, which are bytes."""
