"""The snapshot of signatures is complete, its page is current, and the comparison can fail."""

from pathlib import Path

import pytest
from tfcompat_conformance import api, api_page

import tfcompat as tf

CURE = (
    "with TensorFlow installed, run: python -m tfcompat_conformance.record_signatures docs/api.md"
)


def test_every_public_name_is_recorded():
    known = api.read_snapshot().keys()
    new = [path for path, _ in api.walk() if not {path, api.without_v1(path)} & known]
    assert not new, CURE


def test_the_page_is_current():
    page = Path(__file__).parents[2] / "docs" / "api.md"
    assert page.read_text("utf-8") == api_page.render(api.read_snapshot()), CURE


@pytest.mark.parametrize(
    ("function", "agrees"),
    [
        (lambda serialized, out_type, name=None: 0, True),
        (lambda serialized, out_type, name=None, *, ours=1: 0, True),
        (lambda serialized, out_type, name=None, *, ours: 0, False),
        (lambda serialized, dtype, name=None: 0, False),
        (lambda out_type, serialized, name=None: 0, False),
        (lambda serialized, out_type, name="": 0, False),
        (lambda serialized, out_type, *, name=None: 0, False),
        (lambda serialized, out_type: 0, False),
        (lambda *args, **kwargs: 0, False),
        (3, False),
    ],
)
def test_a_changed_signature_is_caught(monkeypatch, function, agrees):
    monkeypatch.setattr(tf.io, "parse_tensor", function)
    offered = list(api.walk(tf.io, "tf.io"))
    monkeypatch.setattr(api, "walk", lambda: offered)
    path = "tf.io.parse_tensor"
    assert (not api.mismatches({path: api.read_snapshot()[path]})) == agrees


def test_a_name_that_is_gone_is_caught():
    assert list(api.mismatches({"tf.io.gone": api.Entry("tf", "(x)")})) == ["tf.io.gone"]
