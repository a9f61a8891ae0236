from pathlib import Path

import pytest

from bluffsim import InputError
from bluffsim.sim.rules.variants import ruleset

EXAMPLE = Path(__file__).parents[2] / "examples" / "house_rule.toml"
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
    ],
)
def test_a_wrong_file_gets_its_line_or_key(tmp_path, text, message):
    (tmp_path / "rules.toml").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=rf"rules\.toml.*{message}"):
        ruleset(tmp_path / "rules.toml")
