from pathlib import Path
from textwrap import dedent

import pytest


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a Python file in an empty working folder, and returns its name."""
    monkeypatch.chdir(tmp_path)

    def write(text, name="my_game.py"):
        Path(name).write_text(dedent(text).lstrip("\n"), encoding="utf-8")
        return name

    return write
