"""Lite models, run by LiteRT."""
