import io
import json
from pathlib import Path

import pandas as pd
import pytest

import bluffsim
from bluffsim.analyses.sweep import Sweep
from bluffsim.analyses.sweep_axes import Axis, read_values
from bluffsim.sim.engine.jobs.runner import Progress
from bluffsim.sim.variant_loader import ruleset


def sweep(vary, variant="animal-bluff", **arguments):
    return bluffsim.sweep(variant, vary=vary, **{"games": 500, "seed": 1, "progress": False} | arguments)


@pytest.mark.parametrize(
    ("given", "fractional", "values"),
    [
        ("1..4", False, (1, 2, 3, 4)),
        ("3-5", False, (3, 4, 5)),
        ("0..0.3:0.1", True, (0, 0.1, 0.2, 0.3)),
        ("0..1", True, tuple(step / 10 for step in range(11))),
        ("-1..1", False, (-1, 0, 1)),
        ("100..300:100", False, (100, 200, 300)),
        ("up, down", False, ("up", "down")),
        ("3,3/4/3/3", False, (3, "3/4/3/3")),
        (range(2, 9, 3), False, (2, 5, 8)),
        ([True, False], False, ("true", "false")),
        ("100,200", False, (100, 200)),
        ("1,000", False, (1000,)),
        ("500,1,000,2,000", False, (500, 1000, 2000)),
        ("1,000, 2,500", False, (1000, 2500)),
        ("1,250, 2,500", False, (1250, 2500)),
        ("08,09,10", False, (8, 9, 10)),
        ("1k,2.5k", False, (1000, 2500)),
        ("1,000..3k:1,000", False, (1000, 2000, 3000)),
        ("0,0.05,25%", True, (0, 0.05, 0.25)),
        ("0%..50%:25%", True, (0, 0.25, 0.5)),
        (["1,000", 2000.0], False, (1000, 2000)),
    ],
)
def test_lists_and_ranges(given, fractional, values):
    assert Axis.of("x", "x", read_values("x", given, fractional=fractional), None).values == values


def planned(variant, vary):
    return Sweep.of(variant, vary, {}, "simple", games=1, seed=1, tolerance=0.05, pace=None)


def test_names_and_words_are_spelt_as_the_game_has_them():
    found = planned("classic", {"Direction": "Up,DOWN", "Simple.Doubt": "10%"})
    assert (found.vary, found.warnings) == ({"direction": ["up", "down"], "simple.doubt": [0.1]}, [])


def test_a_list_that_looks_like_one_number_stays_a_list_and_says_so():
    found = planned("classic", {"max_turns": "2,500"})
    assert found.vary == {"max_turns": [2, 500]}
    assert found.warnings == ["The commas of max_turns=2,500 part the values 2 and 500. For one number, write 2500."]


def test_decks_from_pandas():
    cards = pd.read_csv(Path(__file__).parents[2] / "examples" / "deck.csv")
    cases = planned("judge", {"deck": [cards[:6], cards]}).cases
    assert {point: len(case.ruleset.rules.deck) for point, case in cases.items()} == {("deck 1",): 6, ("deck 2",): 12}


def test_each_point_is_the_run_of_its_values():
    table = sweep({"lives": [1, 2], "truth": "0.2,0.8"}, strategy="simple").table
    for (lives, truth), point in table.groupby(["lives", "truth"]):
        run = bluffsim.run(f"animal-bluff:lives={lives}", strategy=f"simple:truth={truth}", games=500, seed=1)
        assert list(point.dropna(subset="seat").value) == [
            *run.seats.win_rate,
            *run.seats.last_rate,
            *run.seats.mean_place,
        ]
    assert len(table.groupby(["lives", "truth"])) == 4
    assert {"seat_lead", "unfinished", "minutes_p90", "skill", "bluffing", "calling", "comebacks"} < set(table.measure)


def test_a_strategy_given_twice_is_varied_against_its_own_kind():
    table = sweep({"simple.truth": [0.5, 1]}, strategy=["simple", "simple"], games=4000).table
    even, honest = table[(table.strategy == "simple (varied)") & (table.measure == "win_rate")].itertuples()
    assert even.value == pytest.approx(0.25, abs=0.03)  # four standard errors
    assert not honest.low < 0.25 < honest.high


def test_other_values_compile_nothing(monkeypatch):
    sweep({"truth": [0.5]}, strategy="simple")
    compiled = []
    monkeypatch.setattr(Progress, "compiling", lambda self, name: compiled.append(name))
    sweep({"truth": [0.123, 0.456], "lives": [5, 7]}, strategy="simple", games=10)
    assert compiled == []


def test_formats_and_charts(cli):
    line = "sweep --variant judge --vary players=2..4 --games 200 --seed 1"
    frame = pd.read_csv(io.StringIO(cli(f"{line} --format csv --measure seat_lead --chart lines.svg").stdout))
    assert set(frame.players) == {2, 3, 4}
    assert "assumed" in frame.assumptions[0]
    data = json.loads(cli(f"{line} --vary style=number,animal --measure skill --format json --chart map.svg").stdout)
    assert data["vary"] == {"players": [2, 3, 4], "style": ["number", "animal"]}
    assert "tolerance" in Path("lines.svg").read_text()
    assert "<image" in Path("map.svg").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "one or two"),
        ("--vary lives=1,2 --vary recall=0,1 --vary players=3,4", "one or two"),
        ("--vary lifes=1..3", "Did you mean 'lives'?"),
        ("--vary lives", "key=value"),
        ("--vary lives=", "a list of values"),
        ("--vary lives=5..1", "lower value to a higher"),
        ("--vary lives=1..", "LOW..HIGH"),
        ("--vary lives=1..5:0", "step above 0"),
        ("--vary lives=1,1", "given twice"),
        ("--vary lives=18..22", "cannot be '21'"),
        ("--vary lives=1,2 --set lives=3", "both varied"),
        ("--vary players=3,4 --players 4", "both varied"),
        ("--vary truth=0,2 --strategy simple", "from 0 to 1"),
        ("--vary truth=0,1 --vary simple.truth=0,1 --strategy simple", "varied twice"),
        ("--vary recall=0..1:1e-12", "1,000,000,000,001 points"),
        ("--vary recall=0..1:0.001 --vary lives=1..20", "1,001 × 20 = 20,020 points"),
        ("--vary lives=1..20 --games 1e12", "20,000,000,000,000 games in all"),
        ("--vary lives=1.000,2.000", "ambiguous"),
        ("--vary lives=1..2.000", "ambiguous"),
        ("--vary lives=1,000,2,500", "ambiguous"),
        ("--vary lives=100,200,1,000", "ambiguous"),
        ("--vary recall=0,05", "decimal comma"),
        ("--vary recall=0,25,0,5", "decimal comma"),
        ("--vary recall=0..1:0,25", "decimal comma"),
        ("--vary style=animal,Animal", "given twice"),
        ("--vary lives=1,2 --measure skil", "Did you mean 'skill'?"),
    ],
)
def test_bad_input_is_refused(cli, options, message):
    result = cli(f"sweep --variant judge {options}")
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_what_only_a_later_point_assumes_is_said():
    decks = [str(Path(__file__).parents[2] / "examples" / "deck.csv"), "assumed"]
    result = bluffsim.sweep("number-bluff", vary={"deck": decks}, strategy="simple", games=20, seed=1)
    (assumed,) = ruleset("number-bluff").rules.assumptions()
    assert assumed in result.assumptions
    for text in (repr(result), result.chart().get_supxlabel()):
        assert assumed in " ".join(text.split())


def opening(result):
    return next(block.text for block in result._page() if block.text.startswith(("The median", "The best", "These")))


def test_it_opens_with_what_changed_most():
    """Twelve lives in place of three quadruple the length, which no change in a rate here comes near."""
    result = sweep({"lives": [3, 12]}, strategy="random")
    first, second = opening(result).split(". ")
    assert first.startswith("The median length runs from") and first.endswith("minutes at lives=12")
    assert "best seat" in second
    assert "median length" not in opening(sweep({"lives": [3, 12]}, strategy="random", measure="seat_lead"))


def test_it_opens_with_the_seats_if_they_change_most_or_nothing_does():
    assert opening(sweep({"lives": ["3", "6/3/3/3"]}, strategy="random")).startswith("The best seat's lead")
    assert opening(sweep({"forget": [0.1, 0.2]})).startswith("These games show no clear change in the best seat's")
