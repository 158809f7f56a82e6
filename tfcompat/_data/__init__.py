"""Datasets.

A `Dataset` is a handle on a tree of `Node`s, each of which makes a stream. A stream yields `Block`s
of elements, so that a step costs little per element. It yields its errors too, rather than raising
them: TensorFlow's iterators go on after an error, and a generator would not.
"""
