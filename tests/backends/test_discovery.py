import os
import sys
from pathlib import Path

import pytest

import tfcompat as tf
from tfcompat.backends import BackendError


def described(name):
    return [info for info in tf.backends.installed() if info.name == name]


def select(name):
    with tf.backends.use(name):
        return tf.backends.current()


def test_finds_a_backend_by_its_entry_point(install_backend):
    install_backend("found", "tfcompat_copy = hookimpl(lambda array: None)")
    assert described("found") == [("found", "found_backend 1.0", "", ("tfcompat_copy",), None)]
    assert tf.backends.current() != "found"
    assert select("found") == "found"


@pytest.mark.parametrize(
    ("source", "contract", "problem"),
    [
        ("import no_such_package", 1, "No module named 'no_such_package'"),
        ("raise SystemExit('no licence')", 1, "no licence"),
        ("def (", 1, "SyntaxError"),
        ("", 2, "written for plugin contract 2"),
        ("del tfcompat_backend", 1, "no tfcompat_backend hook"),
        ("tfcompat_linearise = hookimpl(lambda array: None)", 1, "tfcompat_linearise"),
        ("tfcompat_copy = hookimpl(lambda tensor: None)", 1, "tensor"),
    ],
)
def test_a_broken_backend_is_reported_and_harms_no_other(
    install_backend, source, contract, problem
):
    install_backend("broken", source, contract=contract)
    install_backend("sound", "")
    assert problem in described("broken")[0].problem
    with pytest.raises(BackendError, match=f"(?s)'broken' is unavailable.*{problem}.*sound"):
        select("broken")
    assert select("sound") == "sound"


def test_an_optional_hook_of_a_later_version_is_ignored(install_backend):
    install_backend("ahead", "tfcompat_later = hookimpl(lambda data: None, optionalhook=True)")
    assert described("ahead")[0][3:] == ((), None)


def test_a_name_taken_twice_selects_neither(install_backend):
    install_backend("twin", "", distribution="first")
    install_backend("twin", "", distribution="second")
    assert ["taken twice" in info.problem for info in described("twin")] == [True, True]
    with pytest.raises(BackendError, match=r"(first|second) 1.0 and (first|second) 1.0"):
        select("twin")


def test_a_bundled_name_cannot_be_taken_over(install_backend):
    install_backend("numpy", "raise AssertionError('imported')", distribution="rival")
    ours, rival = described("numpy")
    assert ours.problem is None
    assert "rival 1.0" in rival.problem
    assert select("numpy") == "numpy"


def test_an_unknown_name_lists_the_choices():
    with pytest.raises(BackendError, match=r"Unknown backend 'nunpy'; installed: c, .*numpy"):
        select("nunpy")


def test_register_refuses_a_taken_name_and_a_broken_backend(register):
    with pytest.raises(BackendError, match="taken"):
        register("numpy")
    with pytest.raises(BackendError, match="no tfcompat_backend hook"):
        tf.backends.register("empty", object())
    assert described("empty") == []


def test_missing_jax_names_what_to_install(run_python):
    code = "import sys; sys.modules['jax'] = None; import tfcompat as tf\n"
    done = run_python("-c", code + "with tf.backends.use('device'): pass")
    assert "BackendError" in done.stderr
    assert "pip install jax" in done.stderr
    done = run_python("-c", code + "with tf.device('/GPU:1'): print(tf.add(1, 2).numpy())")
    assert done.stdout == "3\n"
    strict = "tf.config.set_soft_device_placement(False)\nwith tf.device('/GPU:0'): pass"
    assert "BackendError" in run_python("-c", code + strict).stderr
    assert "runs on the CPU" in done.stderr and "pip install jax" in done.stderr


def test_ordinary_use_neither_scans_nor_imports_other_backends(install_backend, run_python):
    install_backend("bystander", "")
    code = (
        "import sys, tfcompat as tf; tf.io.parse_tensor(tf.io.serialize_tensor(1), tf.int32)\n"
        "print(sorted({'jax', 'tfcompat_device', 'bystander_backend'} & sys.modules.keys()))"
    )
    assert run_python("-c", code).stdout == "[]\n"


@pytest.mark.skipif("TOX_ENV_NAME" not in os.environ, reason="checks tox's environments")
def test_tox_tests_the_installed_wheel():
    assert Path(tf.__file__).is_relative_to(sys.prefix)
    assert (described("c")[0].problem is None) == ("TFCOMPAT_REQUIRE_C" in os.environ)
