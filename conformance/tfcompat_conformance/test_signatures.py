"""Every TensorFlow name that tfcompat offers has TensorFlow's recorded signature."""

import pytest

from tfcompat_conformance import api
from tfcompat_conformance.api_page import DIFFERENT


@pytest.mark.operation("signatures")
def test_signatures_are_tensorflows():
    found = api.mismatches(api.read_snapshot())
    if unexpected := [text for path, text in found.items() if path not in DIFFERENT]:
        pytest.fail("\n".join(unexpected), pytrace=False)
    assert not DIFFERENT.keys() - found.keys(), "these are listed as different, and are not"
