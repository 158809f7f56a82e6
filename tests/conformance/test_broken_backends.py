"""The suite can fail, and credits a backend only with its own work."""

import json
from xml.etree import ElementTree

import pytest

pytestmark = pytest.mark.slow

FAULTS = {
    "swapped byte order": (
        "parse_tensor",
        """
        @hookimpl(wrapper=True)
        def tfcompat_parse_tensor():
            return (yield).byteswap()
        """,
    ),
    "ignored layout": (
        "linearize",
        "tfcompat_linearize = hookimpl(lambda array: array.flatten().view(np.uint8))",
    ),
    "inverted layout": (
        "linearize",
        """
        @hookimpl
        def tfcompat_linearize(array, minor_to_major):
            return array.transpose(np.argsort(minor_to_major[::-1])).flatten().view(np.uint8)
        """,
    ),
    "implicit cast": (
        "parse_tensor",
        """
        import tfcompat_numpy
        from tfcompat import as_dtype

        @hookimpl
        def tfcompat_parse_tensor(serialized, element, limits):
            reference = tfcompat_numpy.tfcompat_parse_tensor
            try:
                return reference(serialized, element, limits)
            except Rejected as rejected:
                if rejected.reason != "dtype" or not rejected.facts[0]:
                    raise
                found = as_dtype(*rejected.facts)._element
            return reference(serialized, found, limits).astype(element.numpy)
        """,
    ),
    "mutated input": (
        "linearize",
        """
        @hookimpl
        def tfcompat_linearize(array, minor_to_major):
            result = array.transpose(minor_to_major).flatten("F").view(np.uint8)
            if array.flags.writeable:
                array[...] = 0
            return result
        """,
    ),
    "aliased input": (
        "linearize",
        """
        @hookimpl
        def tfcompat_linearize(array, minor_to_major):
            return array.transpose(minor_to_major).ravel("F").view(np.uint8)
        """,
    ),
}


@pytest.fixture
def conformance(install_backend, run_python):
    def run(source, keyword, *options):
        install_backend("trial", source)
        arguments = ["conformance", "--backend", "trial", "-k", keyword, *options]
        return run_python("-m", "tfcompat", *arguments)

    return run


def verdicts(done):
    return {(c["operation"], c["dtype"]): c["status"] for c in json.loads(done.stdout)["results"]}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_caught(conformance, fault):
    operation, source = FAULTS[fault]
    done = conformance(source, f"test_{operation} and float32", "--json")
    assert (done.returncode, verdicts(done)) == (1, {(operation, "float32"): "failed"})
    report = json.loads(done.stdout)
    assert report["totals"]["trial"]["passed"]  # It failed for its fault, and not throughout.
    assert all(case["message"] for case in report["failures"])


@pytest.mark.parametrize(
    "source",
    [
        "",
        "tfcompat_linearize = hookimpl(lambda: None)",
        "@hookimpl(wrapper=True)\ndef tfcompat_parse_tensor():\n    return (yield)",
    ],
    ids=["lacks", "declines", "hands on"],
)
def test_a_fallback_never_passes_in_a_backends_name(conformance, source):
    done = conformance(source, "trial and float32", "--json")
    assert set(verdicts(done).values()) == {"not provided"}
    assert (done.returncode, done.stderr) == (1, "Error: No case passed for trial.\n")


def test_table_and_junit_of_a_partial_backend(conformance, tmp_path):
    source = "tfcompat_copy = hookimpl(lambda array: None if array.dtype == bool else array.copy())"
    done = conformance(source, "test_copy and every_bit", "--junit", "report.xml")
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines()[:5] == [
        "operation  dtypes              trial",
        "copy       29, all but these:  passed",
        "copy       bool                not provided",
        "",
        "trial: 29 passed, 0 failed, 1 not provided",
    ]
    (suite,) = ElementTree.parse(tmp_path / "report.xml").getroot()
    assert [suite.get(key) for key in ("name", "tests", "skipped")] == ["trial", "30", "1"]


def test_a_crash_is_a_failure_and_the_next_backend_still_runs(conformance):
    source = "import os\ntfcompat_copy = hookimpl(lambda: os._exit(0))"
    done = conformance(source, "test_copy and bool", "--backend", "numpy")
    assert done.returncode == 1
    assert "trial: 0 passed, 1 failed" in done.stdout
    assert "numpy: 1 passed, 0 failed" in done.stdout
