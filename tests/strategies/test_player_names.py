from pathlib import Path

import pytest

from bluffsim import InputError
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import line_up, load

RULES = ruleset("classic")
OWN = "def doubt(view, nerve: float = 0.5):\n    return False\n"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("lr=0.1").mkdir()
    for name in ("bot.py", "a=bot.py", "lr=0.1/bot.py"):
        Path(name).write_text(OWN)


@pytest.mark.parametrize(
    ("typed", "person", "spec"),
    [
        ("Mum=expert", "Mum", "expert"),
        (" Aunt Zoe\u0308 = Expert ", "Aunt Zoë", "expert"),
        ("Mum=simple:doubt=0.2", "Mum", "simple:doubt=0.2"),
        ("Mum/Dad=simple", "Mum/Dad", "simple"),
        ("Team: red=bot.py:nerve=1", "Team: red", "bot.py:nerve=1"),
        ("expert=casual", "expert", "casual"),
        ("007=simple", "007", "simple"),
        ("Mum=lr=0.1/bot.py", "Mum", "lr=0.1/bot.py"),
        ({"Mum": "simple"}, "Mum", "simple"),
        ("simple:doubt=0.2", "", "simple:doubt=0.2"),
        ("bot.py:nerve=1", "", "bot.py:nerve=1"),
        ("a=bot.py", "", "a=bot.py"),
        ("lr=0.1/bot.py:nerve=1", "", "lr=0.1/bot.py:nerve=1"),
        (Path("a=bot.py"), "", "a=bot.py"),
    ],
)
def test_a_name_is_told_from_a_parameter_and_a_path(typed, person, spec):
    bot = load(typed, RULES)
    assert (bot.person, bot.spec, bot.label) == (person, spec, person or spec)
    again = load(bot.argument, RULES)
    assert (again.label, again.spec) == (bot.label, bot.spec)


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("Mum=", "no strategy after its name"),
        ("=expert", "name before the strategy 'expert' is empty"),
        ("Mum=exprt", "Did you mean 'expert'"),
        ("simpel:doubt=0.2", "Did you mean 'simple'"),
        ("simple doubt=0.2", "parameter follows its strategy and a colon"),
        ("runs/lr=0.2/bot.py", "runs/lr=0.2/bot.py"),
        ("M" * 61 + "=simple", "the most is 60"),
        ("Mum\x1b[2J=simple", "visible text"),
        (["Mum=expert", "Mum=casual"], "Two players are called 'Mum'"),
        (["expert", "expert=casual"], "Two players are called 'expert'"),
    ],
)
def test_slips_name_their_cause(typed, words):
    with pytest.raises(InputError, match=words):
        line_up(typed, RULES)


def test_two_people_with_one_strategy_are_two_players():
    def doubt(view):
        return False

    mum, ann, joe, again = line_up({"Mum": doubt, "Ann": "casual", "Joe": "casual"}, RULES)
    assert [bot.label for bot in (mum, ann, joe)] == ["Mum", "Ann", "Joe"]
    assert ann is not joe and again is joe and ann.decision_fns == joe.decision_fns
