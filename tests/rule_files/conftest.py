import shutil
from pathlib import Path
from textwrap import dedent

import pytest

from tests.reference.samples import EXAMPLE_RULES


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a rule file among the examples, with the source from its second line on. Gives a variant that has it."""
    monkeypatch.chdir(shutil.copytree(EXAMPLE_RULES, tmp_path, dirs_exist_ok=True))

    def written(source, game="cheat", name="rule.py"):
        Path(name).write_text(f"from bluffsim.{game} import *\n{dedent(source).strip()}\n")
        return f"{'multi-card' if game == 'cheat' else 'number-bluff'}+{name}"

    return written
