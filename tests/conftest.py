import contextlib
import importlib.util
import io
import os
import subprocess
import sys
import textwrap
import types

import pytest

from tfcompat._cli import main

collect_ignore = [] if importlib.util.find_spec("tensorflow") else ["live"]
collect_ignore += ["packages"]  # It installs the alias, so it runs only when it is named.


@pytest.fixture
def run_python(tmp_path):
    """`run_python(*arguments, **environment)` runs Python in `tmp_path`, which is on its path."""

    def run(*arguments, **environment):
        inherited = {key: value for key, value in os.environ.items() if key != "TFCOMPAT_BACKEND"}
        paths = [tmp_path, *filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))]
        inherited["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, paths))
        return subprocess.run(
            [sys.executable, *arguments],
            cwd=tmp_path,
            env={**inherited, **environment},
            capture_output=True,
            text=True,
        )

    return run


@pytest.fixture
def command():
    """`command(*arguments)` runs `tfcompat` in this process, for its `exit_code` and `output`."""

    def run(*arguments):
        printed = io.StringIO()
        with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
            try:
                code = main(list(map(str, arguments)))
            except SystemExit as stop:
                code = stop.code
        return types.SimpleNamespace(exit_code=code, output=printed.getvalue())

    return run


@pytest.fixture
def install_backend(tmp_path, monkeypatch):
    """`install_backend(name, source)` installs a backend's distribution in `tmp_path`."""
    monkeypatch.syspath_prepend(tmp_path)
    modules = []

    def install(name, source, *, distribution=None, contract=1):
        module = distribution or f"{name}_backend"
        modules.append(module)
        (tmp_path / f"{module}.py").write_text(
            "import numpy as np\n"
            "from tfcompat.plugin import Backend, Rejected, hookimpl\n"
            f"tfcompat_backend = hookimpl(lambda: Backend({contract}))\n" + textwrap.dedent(source)
        )
        info = tmp_path / f"{module}-1.0.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {module}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[tfcompat]\n{name} = {module}\n")
        os.utime(tmp_path, (len(modules), len(modules)))  # Python caches listings by this time.

    yield install
    for module in modules:
        sys.modules.pop(module, None)
