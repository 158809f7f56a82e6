"""The checks behind cases/ops can fail."""

import numpy as np
import pytest
from tfcompat_conformance import op_cases, op_runs
from tfcompat_conformance.op_results import agree, as_exact, describe

import tfcompat as tf
from tfcompat._graph import apply, registry


def test_the_format():
    source = (
        "X = F[0]\nY = X + 1\nhalf = lambda x: x / 2\nfor f in abs half: for k in 1 2: $f(Y)[$k]"
    )
    cases = list(op_cases.parse(source))
    assert [case.text for case in cases] == ["abs(Y)[1]", "abs(Y)[2]", "half(Y)[1]", "half(Y)[2]"]
    assert [case(np, case.inputs) for case in cases] == [1, 1, -0.5, 0.5]
    assert cases[0].inputs.keys() == {"Y"}
    assert next(op_cases.parse(source.replace("F[0]", "F[1]"))).key != cases[0].key


@pytest.mark.parametrize(
    "other", [np.float32([1.001]), np.float64([1]), np.float32([[1]]), np.float32([np.nan]), 1.0]
)
def test_another_value_dtype_or_shape_disagrees(other):
    wanted = describe([np.float32([1])])
    assert agree(describe([np.float32([1.000001])]), wanted)
    assert not agree(describe([other]), wanted)


def test_another_error_or_a_vaguer_shape_disagrees():
    assert not agree({"raises": [["TypeError"], ""]}, {"raises": [["ValueError"]]})
    assert as_exact([[2, 3], [1]], [[None, 3], None])
    assert not as_exact([[None, 3]], [[2, 3]]) and not as_exact([None], [[]])


@pytest.mark.parametrize(
    ("mode", "broken"),
    [
        ("eager", {"compute": lambda x: x}),
        ("traced", {"shape": None}),
        ("traced", {"shape": lambda x: [4]}),
        ("batched", {"batch": lambda call, x: [-x[::-1]]}),
    ],
)
def test_a_broken_op_is_found(mode, broken, monkeypatch):
    (case,) = op_cases.parse("tf.raw_ops.Neg(x=V)")
    answer = [describe(np.int32([-2, -1, 0])), [[3]], [[None]], [None]]
    monkeypatch.setattr(apply, "_ready", {})
    monkeypatch.setitem(registry.DEFINITIONS, "Neg", registry.find("Neg")._replace(**broken))
    assert mode in op_runs.fault(tf, case, mode, answer)
    monkeypatch.undo()
    assert op_runs.fault(tf, case, mode, answer) is None
