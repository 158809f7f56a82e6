"""Each guide's Python blocks, as one program, pass `check` and print the guide's text blocks."""

import re
import shutil
from pathlib import Path

import pytest

from tfcompat._alias.check import check

HERE = Path(__file__).parent
DOCS = HERE.parents[1] / "docs"


@pytest.fixture
def follow(run_python, tmp_path):
    def follow(page, *arguments):
        text = (DOCS / page).read_text(encoding="utf-8")
        code, output = (
            "".join(re.findall(f"^```{kind}\n(.*?)^```", text, re.M | re.S))
            for kind in ("python", "text")
        )
        (tmp_path / "main.py").write_text(code, encoding="utf-8")
        assert code and check([str(tmp_path / "main.py")])[0] == []
        done = run_python("-m", "tfcompat", "run", "main.py", *arguments)
        assert (done.returncode, done.stdout) == (0, output), done.stderr

    return follow


pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    "page", ["alias.md", "events.md", "migrating/datasets.md", "migrating/models.md"]
)
def test_a_guide(follow, page):
    follow(page)


def test_the_serving_guide(follow, echo):
    follow("migrating/serving.md", echo.target)


def test_the_lite_guide(follow, tmp_path):
    pytest.importorskip("ai_edge_litert")
    # TensorFlow 2.22's converter made this of `lambda x: {"y": x + x}`, for float32[3].
    shutil.copy(HERE / "double.tflite", tmp_path)
    follow("migrating/lite.md")
