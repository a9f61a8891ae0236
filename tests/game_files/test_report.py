"""The balance report of a game file: levels of practice, unused options, teams, places and the user's measures."""

import csv
import html
import re
from pathlib import Path
from textwrap import dedent

import pytest

import bluffsim
from bluffsim.analyses.balance import choices
from bluffsim.analyses.training import evaluation, practice, trainer
from bluffsim.strategies.learned import model_store, pilot
from tests.reports.balance.test_findings import checked, said

# Copying the coin scores, and nothing else does. Only `mistake` is never right.
COPY = '''
    """<b>$Copy{0}$: name the coin."""
    from enum import IntEnum

    PLAYERS = [3, 4]

    class Call(IntEnum):
        HEADS = 0
        TAILS = 1
        MISTAKE = 2

    def game(table, start=0):
        scores = {}
        for seat in table.seats:
            coin = table.dice.below(2)
            right = table.ask(seat, "call", [Call.HEADS, Call.TAILS, Call.MISTAKE], coin=coin) == coin
            table.ask(seat, "forced", [1])
            table.measure("=<i>{right}", right, seat)
            scores[seat] = 2 * right + table.dice.random() + start * (seat == 1)
        return {seat: 1 + sum(scores[other] > scores[seat] for other in table.seats) for seat in table.seats}
'''
# Seats 1 and 3 win together, unless seats 2 and 4 do.
TEAMS = """
    PLAYERS = [4]

    def game(table, chance=0.5):
        for seat in table.seats:
            table.ask(seat, "wave", [False, True])
        return [1, 3] if table.dice.chance(chance) else [2, 4]
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Makes training short, and keeps its players out of the cache."""
    folder = tmp_path_factory.mktemp("report")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setattr(model_store, "cache_folder", lambda: folder / "cache")
        patch.setattr(trainer, "first_rounds", lambda rules: 50)
        patch.setattr(practice, "CAP", 2)
        patch.setattr(trainer, "_ROUNDS_TO_TIME", 1)
        patch.setattr(evaluation, "_MAX_TURNS", 5000)
        patch.setattr(pilot, "_ASKS", 500)
        patch.setattr(choices, "_ASKS", 8000)
        yield folder


def report(variants, **arguments):
    return checked(bluffsim.report(variants, **{"games": 3000, "seed": 1, "progress": False} | arguments))


@pytest.fixture(scope="module")
def copy(folder):
    Path("copy it.py").write_text(dedent(COPY))
    return report("copy it.py", out="out")


def test_practice_is_the_ladder_and_shows_the_skill(copy):
    assert list(copy.tables["checks"].check) == ["random", "novice", "learned"]
    assert list(copy.scorecard.skill.notna()) == [False, True]  # only the focus is trained
    full = copy.tables["skill"].query("table_level == 'random' and player_level == 'learned'").iloc[0]
    # It ties with each of the three others who is right, which each is with a chance of 1/3.
    assert full.learned == pytest.approx((1 - (2 / 3) ** 4) / (4 / 3), abs=0.05)
    assert full.random == pytest.approx(0.25, abs=0.04)
    assert "among novice" in said(copy, "audience")


def test_an_option_that_good_players_never_take_is_named(copy):
    options = copy.tables["options"]
    assert dict(zip(options.option, options.verdict, strict=True)) == {
        "heads": "used",
        "tails": "used",
        "mistake": "unused",
    }
    assert said(copy, "options").startswith("Learned bots almost never choose “mistake”")
    total = copy.tables["choices"].iloc[0]
    assert (total.per_turn, total.options) == (0.5, 3)  # every second decision has only one option


def test_an_option_that_is_seldom_on_offer_is_not_called_unused(copy, monkeypatch):
    monkeypatch.setattr(choices, "_ASKS", 200)
    mistake = choices.Choices.of(copy._study.candidates[0].learned).options[-1]
    assert (mistake.label, mistake.verdict) == ("mistake", "undecided")


def test_it_gives_places_and_the_users_measures(copy):
    means = copy.tables["measures"].query("players == 4 and seat.isna()").set_index("strategies")["mean"]
    assert means["random"] == pytest.approx(1 / 3, abs=0.02) and means["learned"] > 0.95
    places = copy.tables["places"].query("players == 4 and reported")
    assert (places["last"].sum(), places.mean_place.sum()) == pytest.approx((1, 10))


def test_the_page_leaves_out_what_the_game_lacks_and_keeps_text_as_text(copy, folder):
    page = (folder / "out" / "index.html").read_text(encoding="utf-8")
    text = re.sub(r"<style>.*?</style>|<[^>]*>", " ", page, flags=re.DOTALL)
    charts = "".join(chart.read_text(encoding="utf-8") for chart in (folder / "out").glob("*.svg"))
    lacking = "casual|regular|expert|family|[Bb]luffing|[Cc]alling|half.time|[Cc]omeback|reading|printed"
    assert re.findall(lacking, text + str(copy)) == re.findall("casual|expert|family", charts) == []
    assert "<b>$Copy" not in page and "<b>$Copy{0}$" in html.unescape(text) and "=<i>{right}" in html.unescape(text)
    assert "--variant 'copy it.py' --players 4 --strategy random" in html.unescape(text)
    with (folder / "out" / "copy_it-measures.csv").open(encoding="utf-8") as file:
        assert {row["measure"] for row in csv.DictReader(file)} == {"'=<i>{right}"}
    assert bluffsim.load(folder / "out" / "report.json").to_dict() == copy.to_dict()


def test_teams_are_compared_and_partners_are_not(folder, monkeypatch):
    """A win rate's standard error is 0.9 points."""
    monkeypatch.setattr(choices, "_ASKS", 400)
    Path("teams.py").write_text(dedent(TEAMS))
    result = report(["teams.py", "teams.py:chance=0.2"], compile=False, tolerance=10)
    assert list(result.scorecard.verdict) == ["fair", "unfair"]
    assert list(result.tables["seats"].team[:4]) == ["1 and 3", "2 and 4"] * 2
    assert re.search(r"The team of seat 2 wins (79|8[01])% of games in \S+ and the team", said(result, "seats"))
    change = result.tables["changes"].iloc[0]
    assert [change[f"seat_{seat}"] for seat in range(1, 5)] == pytest.approx([-0.3, 0.3] * 2, abs=0.04)
    assert change.seat_lead_low < 0.6 - result.scorecard.seat_lead[0] < change.seat_lead_high
    assert list(result.tables["skill"].random) == pytest.approx([0.5, 0.5], abs=0.05)  # the seats take turns
    assert result.tables["places"].empty and "--learn trains" in str(result)


def test_versions_of_a_game_stand_together_and_other_games_apart(folder):
    """The files are pure luck, so nothing is trained. They have the title and the name of a built-in game."""
    for name, title in (("one/cheat.py", "Cheat"), ("two/cheat.py", "Cheat"), ("three/cheat.py", "Other")):
        Path(name).parent.mkdir()
        Path(name).write_text(f'"""{title}: luck."""\nPLAYERS = [2]\ndef game(table): return 1 + table.dice.below(2)')
    variants = ["classic", "one/cheat.py", "two/cheat.py", "three/cheat.py"]
    result = bluffsim.report(variants, games=50, seed=1, out="luck", compile=False, progress=False)
    assert list(result.findings) == ["Cheat", "Cheat #2", "Other"]
    assert result.scorecard.game.value_counts().to_dict() == {"Cheat": 4, "Cheat #2": 2, "Other": 1}
    assert len(list((folder / "luck").glob("*-scorecard.csv"))) == 3
    assert "is fair among random bots." in result.findings["Other"][0]


def test_players_who_learn_to_tie_are_pointed_out(folder):
    source = """
        PLAYERS = [2]

        def game(table):
            offers = [table.ask(seat, "truce", [False, True]) for seat in table.seats]
            return [1, 2] if all(offers) else [1 + table.dice.below(2)]
    """
    (folder / "truce.py").write_text(dedent(source))
    assert not bluffsim.run("truce.py", games=3000, seed=1).warnings  # a quarter of random games tie
    (warning,) = [line for line in report("truce.py").warnings if "wins together" in line]
    assert re.search(r"in (9\d|100)[.\d]*% .* of truce.py among 2 learned bots", warning)
    assert "wins together" in " ".join(bluffsim.run("truce.py", strategy="learned", games=3000, seed=1).warnings)
