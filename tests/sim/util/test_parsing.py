"""Each kind of value is read alike wherever it is given. No game is played."""

from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bluffsim
from bluffsim import InputError
from bluffsim.api.common import arguments
from bluffsim.sim.core.parameter import Parameter
from bluffsim.sim.util.parsing import match_choice, split_options
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import load, load_all


def in_a_file(key, text):
    Path("rules.toml").write_text(f'base = "classic"\n{key} = {text}', encoding="utf-8")
    return getattr(ruleset("rules.toml").rules, key)


def everywhere(key, kind):
    return {
        "setting": lambda value: getattr(ruleset("classic", {key: value}).rules, key),
        "parameter": lambda value: Parameter("x", kind, 0).set_to(value, "'bot'").value,
        "list": lambda value: getattr(ruleset(f"classic:decks=2,{key}={value},jokers=1").rules, key),
        "file": lambda value: in_a_file(key, f'"{value}"'),
    }


WHOLE = everywhere("max_turns", int) | {"option": arguments.game_count}
FRACTION = everywhere("notice", float) | {"option": arguments.margin, "other option": arguments.target_share}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("place", WHOLE)
def test_a_whole_number(place):
    texts = ["2000", "2,000", "2_000", "2 000", "2\u202f000", "2'000", "2k", "2 K", "0.002M", "2e3", "2E+03", "+2000"]
    for value in [*texts, "2000.0", "2000.000", "\u200e2000\xa0", 2000, 2000.0, np.int16(2000), np.float64(2000)]:
        assert repr(WHOLE[place](value)) == "2000", value


@pytest.mark.parametrize("place", WHOLE)
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("10.000", "ambiguous.*Write 10000 or 10\\."),
        ("1.500", "ambiguous.*Write 1500"),
        ("1.000.000", "ambiguous.*Write 1000000"),
        ("1.000,000", "ambiguous"),
        ("1,5k", "decimal comma.*1\\.5k"),
        ("0,500", "decimal comma"),
        ("10,00", "decimal comma"),
        *((text, "whole number") for text in ("2.5", "200%", "2²", "1 0", "true", "nan", "inf", "1e999", "k")),
    ],
)
def test_what_is_no_whole_number_or_may_be_two(place, text, cause):
    with pytest.raises(InputError, match=cause):
        WHOLE[place](text)


def test_a_bare_number_in_a_file_is_read_as_typed():
    assert (in_a_file("max_turns", "5e3"), in_a_file("notice", "0.500")) == (5000, 0.5)
    with pytest.raises(InputError, match="ambiguous"):
        in_a_file("max_turns", "5.000")


def test_pythons_own_numbers_have_one_meaning():
    assert [arguments.game_count(games) for games in (10000.0, Decimal("10.000"))] == [10_000, 10]
    assert ruleset("classic", {"notice": Fraction(1, 4)}).rules.notice == 0.25
    assert arguments.seed_or_drawn(str(2**64 - 1)) == 2**64 - 1


@pytest.mark.parametrize("place", FRACTION)
def test_a_number_or_chance(place):
    for value in ["0.125", ".125", "12.5%", "12.5\xa0%", "1.25e-1", 0.125, np.float32(0.125)]:
        assert FRACTION[place](value) == 0.125, value
    for text, cause in [("0,125", "decimal comma.*0\\.125"), ("2,5%", "decimal comma"), ("1,125", "ambiguous")]:
        with pytest.raises(InputError, match=cause):
            FRACTION[place](text)


def test_a_percent_sign_suits_points_but_not_minutes():
    assert arguments.tolerance_share("5 %") == arguments.tolerance_share(5) == 0.05
    for text in ("50%", "0.05m"):
        with pytest.raises(InputError, match="minutes"):
            arguments.seconds_in(text)


@pytest.mark.parametrize("read", everywhere("passing", bool).values())
def test_a_flag(read):
    assert [read(value) for value in ("True", "YES", "on", "y", "1", 1.0, np.True_)] == [True] * 7
    assert [read(value) for value in ("FALSE", "No", "off", "n", "0", 0, False)] == [False] * 7
    with pytest.raises(InputError, match="true or false"):
        read("2")


def test_a_flag_that_python_is_given_as_text():
    with pytest.raises(InputError, match="resume cannot be 'perhaps': it must be true or false"):
        bluffsim.run(resume="perhaps")


def test_words_and_names():
    typed = ruleset("Multi Card+up_down:Direction=Down,After-Call=Winner leads", {"Opening Rank": "Queen"})
    assert typed.rules == ruleset("multi-card:direction=down,after_call=winner-leads,opening_rank=Q").rules
    assert ruleset("judge:deck=Assumed,style=ANIMAL").rules == ruleset("judge+animal-bluff").rules
    with pytest.raises(InputError, match="'max_turns' is given twice"):
        ruleset("classic", {"max_turns": 1, "Max-Turns": 2})
    with pytest.raises(InputError, match="opening_rank cannot be '-2'"):
        ruleset("classic:opening_rank=-2")


def test_a_word_that_fits_two_choices_is_left_alone():
    assert [match_choice(text, ["ab", "AB"]) for text in ("ab", "AB", "Ab")] == ["ab", "AB", "Ab"]


def test_a_strategy_in_any_case_is_one_strategy():
    first, second, third = load_all(["Expert", "expert", "SIMPLE:Doubt=25%"], ruleset("classic"))
    assert first is second and first.label == "expert"
    assert third.parameters["doubt"].value == 0.25


@pytest.mark.parametrize(
    ("text", "name", "options"),
    [
        ("simple:a=1,b=2,", "simple", {"a": "1", "b": "2"}),
        (r"C:\bots\my.py:a=1,000", r"C:\bots\my.py", {"a": "1,000"}),
        ("12:30/bot.py", "12:30/bot.py", {}),
        ("bot:v2.py:a=1", "bot:v2.py", {"a": "1"}),
        (r"judge:deck=C:\a,b.csv,lives=2", "judge", {"deck": r"C:\a,b.csv", "lives": "2"}),
    ],
)
def test_a_name_and_its_options(text, name, options):
    assert split_options(text) == (name, options)


@pytest.mark.parametrize("text", ["simple:doubt", "bot.py:nerve", "classic:passing=true,repeat"])
def test_an_option_without_its_value(text):
    with pytest.raises(InputError, match="needs the form key=value"):
        split_options(text)


@pytest.mark.parametrize("folder", ["12:30", "run:lr=0.1", "number-bluff+judge", "a, b"])
def test_files_in_an_oddly_named_folder(folder):
    (here := Path(folder)).mkdir()
    (here / "v:2.py").write_text("def doubt(view, nerve=1):\n    return False\n")
    (here / "v:2.toml").write_text('base = "judge"\nlives = 2')
    (here / "v:2.csv").write_text("number,animal,clothing,donut\n" + "".join(f"{n},a{n},,\n" for n in range(5)))
    assert load(f"{folder}/v:2.py:nerve=2k", ruleset("classic")).parameters["nerve"].value == 2000
    assert load(here / "v:2.py", ruleset("classic")).parameters["nerve"].value == 1
    rules = ruleset(f"open-season+{folder}/v:2.toml+donut-round:deck={folder}/v:2.csv,recall=50%").rules
    assert rules == ruleset("open-season+judge+donut-round:lives=2,recall=0.5", {"deck": here / "v:2.csv"}).rules


@given(st.text("0123456789.,_ +-:=/ek%", max_size=12))
def test_any_text_is_read_or_refused(text):
    for variant in (f"classic:max_turns={text}", f"judge:lives={text}", f"classic{text}", f"classic:notice={text}"):
        try:
            assert ruleset(variant).rules.players == 4
        except InputError as error:
            assert str(error).isprintable()
