"""Rewrites scripts.txt. Run it as a module, where TensorFlow is installed."""

import importlib
import textwrap

import numpy as np

from tfcompat._ops.strings.characters import SCRIPTS

if __name__ == "__main__":
    points = np.arange(0x110001, dtype=np.int32)  # The last is no code point, and gives -1.
    scripts = importlib.import_module("tensorflow").strings.unicode_script(points).numpy()
    starts = np.flatnonzero(np.diff(scripts, prepend=-1))
    with open(SCRIPTS, "w", encoding="ascii") as file:
        print(textwrap.fill(" ".join(f"{at} {scripts[at]}" for at in starts), 100), file=file)
