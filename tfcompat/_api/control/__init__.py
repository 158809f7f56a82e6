"""Inputs, checks, calls, branches and loops."""
