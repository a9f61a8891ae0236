"""Variant files in TOML are read, joined and checked."""

from pathlib import Path

import pytest

import bluffsim
from bluffsim import InputError
from bluffsim.sim.util.text import printable
from bluffsim.sim.variant_loader import ruleset

EXAMPLE = Path(__file__).parents[3] / "examples" / "house_rule.toml"
KITCHEN = """name = "Kitchen table"
base = "multi-card+passing"
[settings]
jokers = 2
discard_fours = true
after_call = "winner-leads"
"""


def test_the_example():
    assert ruleset(EXAMPLE).rules == ruleset("number-bluff:next_speaker=most-lives").rules


def test_what_is_typed_overrides_the_file(tmp_path):
    (tmp_path / "kitchen.toml").write_text(KITCHEN)
    house = ruleset(f"{tmp_path / 'kitchen.toml'}:jokers=1", {"decks": 2})
    assert house.name == "Kitchen table:jokers=1"
    assert house.rules == ruleset("multi-card+passing+discard-fours:jokers=1,decks=2,after_call=winner-leads").rules


@pytest.mark.parametrize("name", ["rules.toml", "rules.toml.txt"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be"), ("", "cp1252")],
)
def test_every_way_that_notepad_saves(tmp_path, name, mark, encoding):
    text = mark + 'name = "Zoë’s rules"\r\nbase = "judge"\r\n\r\n[settings]\r\nlives = [3, 4, 3, 3]'
    (tmp_path / name).write_bytes(text.encode(encoding))
    house = ruleset(tmp_path / name)
    assert (house.name, house.rules) == ("Zoë’s rules", ruleset("judge:lives=3/4/3/3").rules)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('name = "x"\nbase = judge', "line 2"),
        ('name = "x"\n\nbase = “judge”', "line 3.*straight quotes"),
        ('name = "x"', "key base"),
        ('base = "juge"', "Did you mean 'judge'"),
        ('base = "judge"\n[setings]\nlives = 2', "'setings'.*Did you mean 'settings'"),
        ('base = "judge"\n[settings]\nlifes = 2', "'lifes'.*Did you mean 'lives'"),
        ('base = "judge"\n[settings]\nlives = 0', "lives cannot be '0'"),
        ('base = "judge"\n[settings]\njokers = 1', "'jokers' is a setting of Cheat"),
        ('base = "judge"\nname = 3', "key name"),
        ('base = "judge"\nname = "a\\u001bb"', "key name"),
        ('base = "classic"\npassing=True', "line 2.*lower case: passing = true"),
        ('base = "classic"\nnotice = 25%  # rarely', 'line 2.*quotes: notice = "25%"'),
        ('base = "classic"\nmax_turns = 1,000\n', 'line 2.*quotes: max_turns = "1,000"'),
        ('base = "judge"\ndeck = "C:\\decks\\a.csv"', "single quotes"),
        ('base = "judge"\nlives = 2\nlives = 3', "'lives' is given twice"),
        ('base = "judge"\n[players.2]\nlifes = 1', "Did you mean 'lives'"),
        ('base = "judge"\n[players.two]\nlives = 1', "the number"),
        ('base = "judge"\n[players.2-3]\nlives = 1\n[players.3]\nlives = 2', "twice for 3 players"),
        ('base: "judge"', "key = value"),
        ('base = "rules.toml"', "its own base"),
    ],
)
def test_a_wrong_file_gets_its_line_or_key(tmp_path, text, message):
    (tmp_path / "rules.toml").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=rf"rules\.toml.*{message}"):
        ruleset(tmp_path / "rules.toml")


@pytest.mark.parametrize("name", ["Kitchen\xa0table", "Lada 👩\u200d🔧", "Shaky \U0001fae8", "台所\u3000ルール"])
def test_a_name_is_kept_and_printed_as_it_is(tmp_path, name):
    (tmp_path / "rules.toml").write_text(f'Name\xa0=\xa0"\u200e{name}"\nbase = "judge"', encoding="utf-8")
    assert printable(ruleset(tmp_path / "rules.toml").name) == name


@pytest.fixture
def house(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("sub").mkdir()
    Path("sub/rules.toml").write_text('name = "Ours"\nbase = "animal-bluff"\nlives = [2, 3, 2]\nopen_season = "Yes"')
    Path("sub/more.toml").write_text('base = "rules.toml+judge"')


@pytest.mark.parametrize(
    ("variant", "name"),
    [
        ("sub/rules.toml+judge", "Ours+judge"),
        ("judge+sub/rules.toml", "judge+Ours"),
        ("open-season+sub/rules.toml+judge:recall=1", "open-season+Ours+judge:recall=1"),
        ("sub/rules.toml:recall=1e+0+judge", "Ours:recall=1e+0+judge"),
        ("sub/rules.toml+sub/more.toml", "Ours+more"),
    ],
)
def test_a_rule_file_joins_like_any_variant(house, variant, name):
    joined = ruleset(variant, players=3)
    assert (joined.name, joined.rules) == (name, ruleset("animal-bluff+open-season+judge:lives=2/3/2,players=3").rules)


@pytest.mark.parametrize(
    ("variant", "message"),
    [
        ("sub/rules.toml+number-bluff", "'sub/rules.toml' and 'number-bluff' contradict"),
        ("sub/rules.toml+passing", "cannot be joined"),
        ("sub/rules.toml+juge", "no variant 'juge'. Did you mean 'judge'"),
        ("juge+sub/rules.toml", "no variant 'juge'"),
        ("judge+sub/none.toml", "'sub/none.toml' does not exist"),
        ("c++/none.toml", r"'c\+\+/none.toml' does not exist"),
        ("judge:lives=1+donut-round:lives=2", "contradict"),
    ],
)
def test_what_cannot_be_joined(house, variant, message):
    with pytest.raises(InputError, match=message):
        ruleset(variant, players=3)


SIZES = 'base = "multi-card"\n[settings]\ndeal = 9\n[players.2]\ndeal = 13\n[players.5-6]\njokers = 1'


def test_a_file_may_differ_by_table_size(tmp_path):
    (file := tmp_path / "sizes.toml").write_text(SIZES)
    for players, settings in {2: "deal=13", 4: "deal=9", 5: "deal=9,jokers=1", 6: "deal=9,jokers=1"}.items():
        assert ruleset(file, players=players).rules == ruleset(f"multi-card:{settings}", players=players).rules
    assert ruleset(f"{file}+passing:deal=5", players=2).rules.deal == 5
    result = bluffsim.report(file, strategy="simple", games=100, seed=1, progress=False)
    assert result.scorecard[["variant", "players"]].values.tolist() == [["sizes", n] for n in range(2, 7)]
    assert "With 2 players, sizes has deal=13." in str(result)
