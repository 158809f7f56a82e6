"""Each line of cases/ops/*.txt gives what TensorFlow gave: eagerly, traced and batched."""

import pytest

import tfcompat as tf
from tfcompat_conformance import op_cases, op_runs

for_groups = pytest.mark.parametrize("group", op_cases.groups())


def check(group, *modes):
    if found := list(op_runs.faults(tf, group, modes)):
        pytest.fail("\n".join([f"{len(found)} cases fail:", *found]), pytrace=False)


@for_groups
@pytest.mark.operation("ops")
def test_ops(select_all, group):
    check(group, "eager", "traced", "batched")


@for_groups
@pytest.mark.slow
@pytest.mark.operation("ops")
def test_ops_on_unknown_shapes(group):
    check(group, "unknown_sizes", "unknown_ranks")
