"""The manual's Python examples run as they stand, in their order."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import PROJECT


def examples_of(page):
    return re.findall(r"^```python\n(.*?)^```", (PROJECT / "docs" / page).read_text(), re.MULTILINE | re.DOTALL)


@pytest.fixture(autouse=True)
def roms(in_own_folder):
    Path("roms").symlink_to(PROJECT / "roms")


@pytest.mark.parametrize("page", ["python.md", "gymnasium.md"])
def test_the_examples_run(page):
    scripts = [example for example in examples_of(page) if "def test_" not in example]
    assert len(scripts) >= 3
    subprocess.run([sys.executable, "-W", "error", "-c", "\n".join(scripts)], check=True)


def test_the_example_tests_pass():
    (tests,) = [example for example in examples_of("python.md") if "def test_" in example]
    (settings,) = re.findall(r"^```toml\n(.*?)^```", (PROJECT / "docs/python.md").read_text(), re.MULTILINE | re.DOTALL)
    Path("test_game.py").write_text(tests)
    Path("pyproject.toml").write_text(settings)
    subprocess.run([sys.executable, "-m", "pytest", "-q", "test_game.py"], check=True)
