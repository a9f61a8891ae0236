import json
from textwrap import dedent

import pytest

import bluffsim

SLOW = """\
    import math
    from bluffsim.cheat import lay

    BASE = "simple"

    def fear(pile):
        return math.exp(-pile / 3)

    def play(view):
        view.memory[0] += 1
        return lay(view.hand.lowest, view.allowed.lowest)

    def doubt(view):
        sizes = sorted(other.hand_size for other in view.opponents)
        return view.luck * sizes[0] < fear(view.pile_size)
"""


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda text, name="bot.py": (tmp_path / name).write_text(dedent(text)) and name


def test_each_line_that_keeps_a_decision_scalar_is_named_with_its_cause(write, cli):
    result = bluffsim.profile(write(SLOW), variant="multi-card")
    assert result.decisions["runs"].tolist() == ["one game at a time"] * 2
    causes = dict(zip(result.lines["line"], result.lines["cause"], strict=True))
    assert "exp" in causes[7] and "view.memory" in causes[10] and "a list" in causes[14]
    assert causes.keys() <= {7, 10, 14, 15}
    assert "view.memory[0] += 1" in cli("profile bot.py --variant multi-card --out p.json --chart p.png").stdout
    assert "view.memory[0] += 1" in cli("show p.json").stdout


def test_a_look_up_in_a_loop_is_named_at_its_new_line_after_an_edit(write):
    source = """
        def doubt(view):
            total = 0
            for turn in view.history:
                total += turn.count
            return total > 9
    """
    before, after = (bluffsim.profile(write("\n" * blanks + source), variant="multi-card").lines for blanks in (0, 2))
    assert "inside a loop" in before["cause"][0]
    assert after["line"].tolist() == (before["line"] + 2).tolist()


def test_a_vectorised_strategy_has_no_lines_and_is_timed_beside_the_default(cli):
    result = json.loads(cli("profile simple --variant multi-card --format json").stdout)
    assert [each["runs"] for each in result["decisions"]] == ["vectorised"] * 2 and result["lines"] == []
    assert [each["strategy"] for each in result["times"]] == ["simple", "regular"]
    assert all(0 < each["fastest"] <= each["nanoseconds"] <= each["slowest"] for each in result["times"])


def test_a_strategy_in_plain_python_is_told_what_keeps_it_from_compiling(write):
    result = bluffsim.profile(write("def doubt(view):\n    print(end='')\n    return view.is_last_play\n"))
    assert result.decisions.to_numpy().tolist() == [
        ["play", "regular", "vectorised"],
        ["doubt", "bot.py", "as plain Python"],
    ]
    assert result.lines["line"].tolist() == [2] and "keep it from compiling" in str(result)


def test_a_game_files_choices_go_one_at_a_time(write):
    game = write("def game(table):\n    return 1 + table.ask(1, 'pick', [0, 1])\n", "game.py")
    result = bluffsim.profile("random", variant=game)
    assert result.decisions["runs"].tolist() == ["one game at a time"] and len(result.times) == 1


def test_games_that_are_played_again_as_plain_python_are_pointed_out(write):
    source = """
        def doubt(view):
            return 2**62 * (view.turn + 4) % 7 == 0 if view.luck < 0.00002 else view.luck < 0.3
    """
    assert "played again as plain Python" in bluffsim.profile(write(source), variant="multi-card").warnings[0]
