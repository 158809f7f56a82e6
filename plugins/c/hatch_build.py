"""Compiles tfcompat_c._native, as hatchling's build hook.

`python plugins/c/hatch_build.py` rebuilds it in place, for an editable install.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from setuptools import Distribution, Extension
from setuptools.command.build_ext import build_ext
from setuptools.errors import BaseError, CCompilerError

HERE = Path(__file__).resolve().parent
PACKAGE = "tfcompat_c"
STABLE_ABI = (
    sys.implementation.name == "cpython"
    and sys.version_info >= (3, 11)
    and not sysconfig.get_config_var("Py_GIL_DISABLED")
)


class BuildExtension(build_ext):
    def build_extension(self, ext: Extension) -> None:
        if self.compiler.compiler_type == "msvc":
            ext.extra_compile_args = ["/std:c11"]
        else:
            # These come last on the command line, so they leave out what CFLAGS has chosen.
            chosen = tuple(flag[:2] for flag in os.environ.get("CFLAGS", "").split())
            defaults = [flag for flag in ("-O3", "-g0") if not flag.startswith(chosen)]
            ext.extra_compile_args = ["-std=gnu11", "-fvisibility=hidden", "-pthread", *defaults]
            ext.extra_link_args = ["-pthread"]
        super().build_extension(ext)


def compile_extension(folder: str) -> Path:
    """Build in `folder`, a private one, since several builds may share the checkout."""
    extension = Extension(
        f"{PACKAGE}._native",
        sources=sorted(map(str, (HERE / "src").glob("*.c"))),
        define_macros=[("Py_LIMITED_API", "0x030B0000")] if STABLE_ABI else [],
        py_limited_api=STABLE_ABI,
    )
    command = BuildExtension(Distribution({"ext_modules": [extension]}))
    command.build_lib = command.build_temp = folder
    command.ensure_finalized()
    command.run()
    return Path(command.get_ext_fullpath(extension.name))


def install_in_place(built: Path) -> None:
    """Replace the extension in one step: a running process may have the old file mapped."""
    # A missing symbol shows only on loading. A sanitizer build loads only after its runtime.
    if "-fsanitize" not in os.environ.get("CFLAGS", ""):
        load = "import ctypes, sys; ctypes.PyDLL(sys.argv[1])"
        if subprocess.run([sys.executable, "-c", load, built]).returncode:
            raise CCompilerError(f"{built.name} compiled, but does not load")
    with tempfile.TemporaryDirectory(dir=HERE, prefix=".build-") as folder:
        os.replace(shutil.copy(built, folder), HERE / PACKAGE / built.name)


class CompileHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._folder = tempfile.TemporaryDirectory()
        try:
            built = compile_extension(self._folder.name)
            if version == "editable":
                install_in_place(built)
                return
        except (BaseError, CCompilerError, OSError) as error:
            if os.environ.get("TFCOMPAT_REQUIRE_C", "0") not in ("", "0"):
                raise
            self.app.display_warning(
                f"The C backend was not compiled, so tfcompat will use the NumPy one: {error}"
            )
            return
        build_data["force_include"][str(built)] = f"{PACKAGE}/{built.name}"
        build_data["pure_python"] = False
        build_data["infer_tag"] = True
        if STABLE_ABI:
            platform = self.build_config.builder.get_best_matching_tag().rpartition("-")[2]
            build_data["tag"] = f"cp311-abi3-{platform}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._folder.cleanup()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        install_in_place(compile_extension(scratch))
