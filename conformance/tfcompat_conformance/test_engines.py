"""A backend that takes regions gives TensorFlow's answers, and errors, in the cases of cases/ops.

Each runs as a graph. Those in networks.txt are small whole models, and also run with unknown
sizes. A file of which the backend computes nothing is not provided.
"""

import pytest

import tfcompat as tf
from tfcompat.backends import _discovery, _selection
from tfcompat.backends._kernels import Kernels
from tfcompat_conformance import op_cases, op_runs
from tfcompat_conformance._witness import EngineWitness


@pytest.fixture
def engine(request, backend):
    request.node.user_properties.append(("backend", backend))
    kernels = Kernels(_discovery.load(backend))
    if not kernels.is_engine:
        pytest.skip("not provided")
    kernels.compile_region = witness = EngineWitness(kernels.compile_region)
    token = _selection._selected.set(kernels)
    yield witness
    _selection._selected.reset(token)


@pytest.mark.parametrize(
    "group",
    [pytest.param(g, marks=[pytest.mark.slow] * (g != "networks")) for g in op_cases.groups()],
)
@pytest.mark.operation("compile_region")
def test_regions(request, engine, group):
    request.node.user_properties.append(("dtype", group))
    modes = ("traced", "unknown_sizes") if group == "networks" else ("traced",)
    if found := list(op_runs.faults(tf, group, modes)):
        pytest.fail("\n".join([f"{len(found)} cases fail:", *found]), pytrace=False)
    if not engine.computed:
        pytest.skip("not provided")
