"""The fuzz targets, on their seeds and on seeded mutations, with no fuzzer."""

import importlib
import random
import sys
from pathlib import Path

import pytest

pytest.importorskip("tfcompat_c", exc_type=ImportError)


@pytest.fixture(params=["tensor", "examples", "records", "index", "images", "pixels"])
def target(request, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)
    return importlib.import_module(f"targets.{request.param}")


def test_the_backends_agree_on_seeds_and_mutants(target):
    rng = random.Random(0)
    seeds = list(target.seeds(rng))
    assert sum(map(target.check, seeds)) > len(seeds) / 4
    accepted = set()
    for seed in rng.choices(seeds, k=100):
        at = rng.randrange(len(seed))
        accepted.add(target.check(seed[:at] + rng.randbytes(1) + seed[at + rng.randrange(2) :]))
    assert accepted == {True, False}


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's cap on memory")
def test_damaged_graphs_get_quick_and_clear_errors(run_python):
    done = run_python(str(Path(__file__).with_name("graphs.py")), "--count", "600")
    assert not done.returncode and not done.stdout, done.stdout + done.stderr
