"""Kernels load on first use, through a generated index."""

from pathlib import Path

from tfcompat import _ops


def test_the_index_is_current(run_python):
    done = run_python("-c", "from tfcompat._ops.__main__ import index; print(index(), end='')")
    listed = set(Path(_ops.INDEX).read_text(encoding="ascii").splitlines())
    assert listed == set(done.stdout.splitlines()), f"Run `python -m tfcompat._ops`. {done.stderr}"


def test_an_op_loads_no_other_family(run_python):
    code = """
import sys, tfcompat as tf
before = set(sys.modules)
tf.cumsum([1, 2])
print(*{name.split(".")[2] for name in sys.modules.keys() - before if "._ops." in name})
"""
    assert set(run_python("-c", code).stdout.split()) - {"rules", "batched", "rows"} == {"math"}
