import json
import subprocess
import sys

import pytest

from tfcompat._cli import COMMANDS
from tfcompat._cli._output import print_table


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(command, name):
    result = command(name, "-h")
    assert (result.exit_code, f"usage: tfcompat {name}" in result.output) == (0, True)


def test_an_unknown_command_is_a_usage_error(command):
    assert command("train").exit_code == 2


def test_a_table_is_aligned_and_escapes_control_characters(capsys):
    print_table(["name", "n"], [["a\x1b[2J\n", 1], ["é", 22]])
    assert capsys.readouterr().out == "name        n\na\\x1b[2J\\n  1\né           22\n"


def test_backends_as_json(install_backend, run_python):
    install_backend("broken", "import no_such_package")
    done = run_python("-m", "tfcompat", "backends", "--json", TFCOMPAT_BACKEND="numpy")
    listed = {entry["name"]: entry for entry in json.loads(done.stdout)}
    assert [name for name, entry in listed.items() if entry["in_use"]] == ["numpy"]
    assert "tfcompat_linearize" in listed["numpy"]["kernels"]
    assert listed["numpy"]["distribution"].startswith("tfcompat ")
    assert "no_such_package" in listed["broken"]["problem"]


def test_backends_lists_them_even_if_the_selection_fails(install_backend, run_python):
    install_backend("broken", "raise OSError('no\\ndriver')")
    done = run_python("-m", "tfcompat", "backends", TFCOMPAT_BACKEND="broken")
    assert "broken is unavailable: OSError: no\\ndriver" in done.stdout
    assert done.returncode == 1
    assert done.stderr.startswith("Error: The backend 'broken' is unavailable")
    assert done.stderr.count("\n") == 1


def test_conformance_refuses_an_unknown_backend(command):
    result = command("conformance", "--backend", "fortran")
    assert (result.exit_code, "Unknown backend 'fortran'" in result.output) == (1, True)


def test_the_overview_lists_the_commands_and_the_version(command):
    assert all(f"\n    {name}" in command("--help").output for name in COMMANDS)
    assert command("--version").output.startswith("tfcompat, version ")


def test_options_are_whole_and_may_stand_between_paths(cli, write_records):
    a, b = write_records("a", [b"1"]), write_records("b", [b"2"])
    assert len(json.loads(cli.text("verify", a, "--json", b))) == 2
    assert cli.run("verify", a, "--js").exit_code == 2
    assert cli.run("show", a, "--limit", 0).exit_code == 2


def test_a_closed_pipe_ends_a_command_quietly():
    arguments = [sys.executable, "-m", "tfcompat", "backends"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 1)
