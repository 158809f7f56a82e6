"""One module for each parser. docs/fuzzing.md describes the method.

`seeds(rng)` yields inputs to start from. `check(data)` raises if the backends disagree on an input
or fail in an undocumented way, and otherwise returns whether they accepted it.
"""

NAMES = ("tensor", "examples", "records", "index", "strings", "images", "pixels")
