"""Builds instrumented copies of the C backend, away from the checkout."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SANITIZE = "-fsanitize=address,undefined -fno-sanitize-recover=all -fno-wrapv -O1 -g"
# Python's own allocator would hide its objects' bounds, and Python frees little as it exits.
ENVIRONMENT = {
    "PYTHONMALLOC": "malloc",
    "ASAN_OPTIONS": "detect_leaks=0:allocator_may_return_null=1:quarantine_size_mb=8"
    ":malloc_context_size=0",
    "UBSAN_OPTIONS": "print_stacktrace=1",
}


def build(folder, compiler, flags):
    """Compile in `folder`. Put first on PYTHONPATH, it hides the installed C backend."""
    unwanted = shutil.ignore_patterns("*.so", "__pycache__", ".build-*")
    shutil.copytree(ROOT / "plugins/c", folder, ignore=unwanted, dirs_exist_ok=True)
    settings = {"CC": compiler, "LDSHARED": f"{compiler} -shared", "CFLAGS": flags}
    subprocess.run(
        [sys.executable, folder / "hatch_build.py"], env=os.environ | settings, check=True
    )
    return folder


def main():
    """Run Python with this program's arguments, on a C backend that GCC has sanitized."""
    # Libraries in C++ load later, and the runtime must find what it wraps for them as it starts.
    runtimes = [
        subprocess.check_output(["gcc", f"-print-file-name={name}"], text=True).strip()
        for name in ("libasan.so", "libstdc++.so.6")
    ]
    with tempfile.TemporaryDirectory() as folder:
        build(Path(folder), "gcc", SANITIZE)
        env = os.environ | ENVIRONMENT | {"LD_PRELOAD": " ".join(runtimes), "PYTHONPATH": folder}
        code = f"import tfcompat_c as c; assert c._native.__file__.startswith({folder!r})"
        subprocess.run([sys.executable, "-c", code], env=env, check=True)
        return subprocess.run([sys.executable, *sys.argv[1:]], env=env).returncode


if __name__ == "__main__":
    sys.exit(main())
