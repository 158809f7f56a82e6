"""Graphs and sessions, and the one way in which an op is applied, eagerly or in a graph."""
