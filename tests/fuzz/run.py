"""Fuzzes the parsers under ASan and UBSan, and reports what the inputs cover.

Needs clang, LLVM's tools, atheris, coverage, hatchling and setuptools: `tox -e fuzz` installs the
last four. A corpus grows from one run to the next, and failing inputs are saved beside it.
"""

import argparse
import importlib
import inspect
import os
import random
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import sanitized
from targets import NAMES

NATIVE = "native"
PROFILE = "-fprofile-instr-generate -fcoverage-mapping -O1"


def _functions(owner, path):
    """The functions and methods in a module or class that are written in the file `path`."""
    for member in vars(owner).values():
        member = getattr(member, "__func__", getattr(member, "func", member))
        if isinstance(member, type) and member.__module__ == owner.__name__:
            yield from _functions(member, path)
        elif inspect.isfunction(member) and member.__code__.co_filename == path:
            yield member


def fuzz_here(name, corpus, *options):
    import atheris

    target = importlib.import_module(f"targets.{name}")
    for index, seed in enumerate(target.seeds(random.Random(0))):
        target.check(seed)  # This also imports what is imported at first use.
        Path(corpus, f"seed-{index}").write_bytes(seed)
    # Feedback from all of tfcompat would be slow, and would lead away from the parser.
    for module in list(sys.modules.values()):
        path = vars(module).get("__file__") or ""
        for function in _functions(module, path) if path.endswith(target.COVERS) else ():
            atheris.instrument_func(function)
    atheris.Setup([__file__, corpus, *options], target.check)
    atheris.Fuzz()


def replay_here(name, corpus):
    import coverage

    ours = ["*/tfcompat/*", "*/tfcompat_numpy/*"]  # Or else an installed copy would be left out.
    measure = coverage.Coverage(data_file=None, branch=True, config_file=False, include=ours)
    with measure.collect():
        target = importlib.import_module(f"targets.{name}")
        for path in Path(corpus).iterdir():
            target.check(path.read_bytes())
    measure.report(include=[f"*/{each}" for each in target.COVERS], show_missing=True)


def _child(job, extension, *arguments, output=None, **environment):
    path = os.pathsep.join(filter(None, [str(extension), os.environ.get("PYTHONPATH")]))
    code = f"import run, sys; run.{job.__name__}(*sys.argv[1:])"
    return subprocess.run(
        [sys.executable, "-c", code, *arguments],
        cwd=Path(__file__).parent,
        env=os.environ | environment | {"PYTHONPATH": path},
        stdout=output,
        stderr=output,
    ).returncode


def _fuzz_both(name, folder, options, output):
    import atheris

    environment = sanitized.ENVIRONMENT | {"LD_PRELOAD": f"{atheris.path()}/asan_with_fuzzer.so"}
    arguments = (name, folder / name, *options, "-detect_leaks=0")
    return _child(fuzz_here, folder / "sanitized", *arguments, output=output, **environment)


def _fuzz_native(name, folder, options, output):
    tensor, examples = (importlib.import_module(f"targets.{each}") for each in NAMES[:2])
    rng = random.Random(0)
    for index, seed in enumerate([*(s[2:] for s in tensor.seeds(rng)), *examples.seeds(rng)]):
        (folder / name / f"seed-{index}").write_bytes(seed)
    src, program = sanitized.ROOT / "plugins/c/src", folder / "native-fuzzer"
    sources = [path for path in src.glob("*.c") if '"glue.h"' not in path.read_text()]
    flags = [*sanitized.SANITIZE.split(), "-fsanitize=fuzzer", f"-I{src}", "-o", program]
    subprocess.run(["clang", *flags, Path(__file__).with_name("native.c"), *sources], check=True)
    return subprocess.run([program, folder / name, *options], stderr=output).returncode


def fuzz(name, folder, seconds):
    corpus, log = folder / name, folder / f"{name}.log"
    corpus.mkdir(parents=True, exist_ok=True)
    options = [f"-max_total_time={seconds}", f"-artifact_prefix={corpus}-", "-print_final_stats=1"]
    options += ["-timeout=20", "-malloc_limit_mb=128"]  # To pass either is a finding.
    with log.open("w") as output:
        status = (_fuzz_native if name == NATIVE else _fuzz_both)(name, folder, options, output)
    runs = re.findall(r"executed_units: (\d+)", log.read_text(errors="replace")) or [0]
    print(f"{name}: {'FAILED' if status else 'passed'} {runs[0]} executions; see {log}", flush=True)
    return status


def report_coverage(name, folder, extension):
    raw, merged = folder / f"{name}.profraw", folder / f"{name}.profdata"
    status = _child(replay_here, extension, name, folder / name, LLVM_PROFILE_FILE=str(raw))
    covers = importlib.import_module(f"targets.{name}").COVERS
    sources = [extension / "src" / each for each in covers if not each.endswith(".py")]
    if sources and not status:
        subprocess.run(["llvm-profdata", "merge", raw, "-o", merged], check=True)
        library = next(extension.glob("tfcompat_c/*.so"))
        columns = ["-show-region-summary=0", f"-instr-profile={merged}"]
        subprocess.run(["llvm-cov", "report", *columns, library, *sources], check=True)
    return status


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    known = [*NAMES, NATIVE]
    parser.add_argument("targets", nargs="*", default=known, help=f"any of {', '.join(known)}")
    parser.add_argument("--folder", type=Path, required=True, help="for builds, corpora and logs")
    parser.add_argument("--seconds", type=int, default=600, help="each; 0 reports coverage only")
    parser.add_argument("--jobs", type=int, default=2, help="how many targets to run at once")
    options = parser.parse_args()
    folder, names, statuses = options.folder.resolve(), options.targets, []
    if options.seconds:
        flags = f"{sanitized.SANITIZE} -fsanitize=fuzzer-no-link"
        sanitized.build(folder / "sanitized", "clang", flags)
        with ThreadPoolExecutor(options.jobs) as pool:
            statuses += pool.map(lambda name: fuzz(name, folder, options.seconds), names)
    extension = sanitized.build(folder / "profiled", "clang", PROFILE)
    statuses += [report_coverage(name, folder, extension) for name in names if name != NATIVE]
    return any(statuses)


if __name__ == "__main__":
    sys.exit(main())
