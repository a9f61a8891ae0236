from pathlib import Path

import pytest

NEEDS_PYTHON = """import json
from bluffsim.donut import LIE, TRUE
BASE = "simple"
def guess(view):
    return LIE if json.loads("true") else TRUE
"""


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--variant clasic", "Did you mean 'classic'?"),
        ("--players 6-3", "must go upwards"),
        ("--players 3-999999999", "from 2 to 10"),
        ("--players four", "'four'"),
        ("--variant judge --players 4-7", "players cannot be '7'"),
        ("--variant judge --players 3,5 --focus 4", "the report covers 3, 5"),
        ("--players 4 --set players=5", "given twice"),
        ("--variant judge --players 2 --strategy expert --strategy casual --strategy casual", "3 strategies for 2"),
        ("--strategy exprt", "Did you mean 'expert'?"),
        ("--variant judge --strategy honest", "plays Cheat"),
        ("--set lives=99", "lives cannot be '99'"),
        ("--set lifes=2", "Did you mean 'lives'?"),
        ("--variant classic --set lives=2", "a setting of Dog Hat Donut"),
        ("--tolerance 0.05", "percentage points"),
        ("--tolerance nan", "percentage points"),
        ("--pace 0", "seconds a turn"),
        ("--games 0", "number of games"),
        ("--out taken", "'taken' is not a folder"),
        ("--out taken/deeper", "is not a folder"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(cli, options, message):
    Path("taken").write_text("mine")
    result = cli(f"report {options}")
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert [path.name for path in Path().iterdir()] == ["taken"]


def test_one_game_makes_a_page_and_a_failing_strategy_leaves_it_whole(cli):
    line = "report --variant judge:lives=1 --players 2 --games 1 --out deep/down"
    result = cli(line)
    assert "undecided" in result.stdout
    assert str(Path("deep/down/index.html")) in result.stderr
    before = {path: path.read_bytes() for path in Path("deep/down").iterdir()}
    Path("broken.py").write_text("def guess(view):\n    return 1 // (view.me.lives - view.me.lives)\n")
    assert cli(f"{line} --strategy broken.py").exit_code == 1
    assert {path: path.read_bytes() for path in Path("deep/down").iterdir()} == before


@pytest.mark.parametrize("command", ["report --chart c.png", "sweep --vary lives=1,2 --chart c.png"])
def test_a_strategy_that_cannot_compile_plays_as_plain_python(cli, command):
    Path("mine.py").write_text(NEEDS_PYTHON)
    line = f"{command} --variant clothing-bluff --players 2 --strategy mine.py --games 5"
    done = cli(line)
    assert done.exit_code == 0 and "plays as plain Python" in done.stderr
    assert Path("c.png").exists()
