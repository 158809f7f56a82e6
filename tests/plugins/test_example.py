"""Installs tfcompat, and then the example plugin, in clean virtual environments."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
LAY_OUT = """
import numpy as np, tfcompat as tf
result = tf.raw_ops.Prelinearize(input=np.uint8([[0, 1], [2, 3]]), shape=[2, 2], layout=[0, 1])
"""


@pytest.fixture
def venv(tmp_path):
    """`venv(program, *arguments)` runs a program of a new environment, and returns its output."""
    folder = tmp_path / "venv"
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    unset = ("PYTHONPATH", "TFCOMPAT_BACKEND")
    clean = {key: value for key, value in os.environ.items() if key not in unset}

    def run(program, *arguments, **environment):
        command = [folder / ("Scripts" if os.name == "nt" else "bin") / program, *arguments]
        options = {"cwd": tmp_path, "env": clean | environment}
        done = subprocess.run(command, capture_output=True, text=True, **options)
        assert done.returncode == 0, done.stdout[-3000:] + done.stderr
        return done.stdout.strip()

    return run


def test_the_example_is_found_extends_the_namespace_and_conforms(venv):
    project = os.environ.get("TOX_PACKAGE", ROOT)
    venv("pip", "install", "--no-compile", f"{project}[conformance]", ROOT / "plugins" / "example")
    listed = {entry["name"]: entry for entry in json.loads(venv("tfcompat", "backends", "--json"))}
    assert listed["example"]["distribution"] == "tfcompat-example 0.1.0"
    assert not listed["example"]["in_use"]

    code = LAY_OUT + "print(tf.backends.current(), tf.example.hexdump(result))"
    assert venv("python", "-c", code, TFCOMPAT_BACKEND="example") == "example 00 02 01 03"

    cases = "not test_ops and (not test_regions or networks)"  # The rest only repeat NumPy's.
    arguments = ["conformance", "--backend", "example", "-k", cases, "--json"]
    report = json.loads(venv("tfcompat", *arguments))
    verdicts = {(cell["operation"], cell["dtype"]): cell["status"] for cell in report["results"]}
    assert verdicts["linearize", "float32"] == "passed"
    assert verdicts["serialize_tensor", "float32"] == "partly provided"
    assert verdicts["compile_region", "networks"] == "passed"
    assert verdicts["serialize_tensor", "string"] == "not provided"

    venv("pip", "uninstall", "-y", "tfcompat-example")
    assert venv("python", "-c", LAY_OUT + "print(hasattr(tf, 'example'))") == "False"


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout")
def test_a_git_url_installs_the_c_backend_in_under_90_mb(venv, tmp_path):
    def size():
        return sum(
            file.lstat().st_size for file in (tmp_path / "venv").rglob("*") if file.is_file()
        )

    empty = size()
    venv("pip", "install", f"git+{ROOT.as_uri()}")
    code = LAY_OUT + "print(tf.backends.current(), tf.linearized(result).buffers[0].tolist())"
    assert venv("python", "-c", code) == "c [0, 2, 1, 3]"
    assert size() - empty < 90e6
