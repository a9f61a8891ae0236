"""The search behind `report --suggest`."""

import pytest

import bluffsim
from bluffsim.analyses.balance.case import Case
from bluffsim.analyses.rule_search.neighbours import neighbours
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import line_up

RACE = '''
"""Race: each player draws some cards and rolls a die, and the highest roll wins."""
PLAYERS = [3]

def game(table, head_start: int = 2, cards: int = 3, colour: bool = False, noise: float = 0.5):
    deck = table.shuffled(list(range(12)))
    best, winner = -100.0, 1
    for seat in table.seats:
        table.start_turn(seat)
        for _ in range(cards):
            deck.pop()
        roll = table.dice.below(1000) / 100 + (head_start - 1 if seat == 1 else 0)
        if roll > best:
            best, winner = roll, seat
    return winner
'''


def suggestions(variant, **arguments):
    arguments = {"players": 4, "games": 2000, "seed": 1, "progress": False, "suggest": True} | arguments
    return bluffsim.report(variant, **arguments)._study.candidates[0].suggestions


def changes(variant):
    rules = ruleset(variant)
    return {each.change: each.rule for each in neighbours(Case(rules, line_up(None, rules), 1, 10, rotate_dealer=True))}


@pytest.fixture(scope="module")
def race(tmp_path_factory):
    (file := tmp_path_factory.mktemp("games") / "race.py").write_text(RACE, encoding="utf-8")
    return str(file)


def test_each_setting_that_is_in_force_is_tried():
    cheat, donut = changes("multi-card"), changes("judge")
    assert {"max_cards=3", "decks=2", "direction=down", "passing=true", "deal=12", "jokers=1"} < set(cheat)
    assert (cheat["opening_rank=2"], donut["lives=2"]) == ("opening on 2", "2 lives each")
    assert donut["judge=false"].startswith("without “the first player out is the Judge”")
    settings = {change.partition("=")[0] for change in (*cheat, *donut)}
    assert not settings & {"players", "max_turns", "recall", "deck", "all_pass", "leftover", "donut_when"}


def test_a_users_settings_are_tried_near_their_values(race):
    tried = set(changes(race))
    assert {"head_start=1", "head_start=4", "cards=6", "colour=true", "noise=0.25", "noise=1.0"} < tried
    assert "head_start=0" not in tried


def test_the_one_change_that_helps_is_found_and_no_other(race):
    """Seat 1's head start of a tenth of the die gives it some 43% of games, and the others 28%."""
    found = suggestions(race, players=3, games=20_000)
    assert (found.fault.measure, found.outcome) == ("seat_lead", "helped")
    (best,) = found.best
    assert (best.change, best.cures) == ("head_start=1", True)
    assert best.effects[0].before.value == pytest.approx(0.15, abs=0.025)  # four standard errors
    assert best.effects[0].case.seed not in (1, 1 ^ 2)  # neither the report's deals nor the screening's
    assert set(found.failed) == {"cards=5", "cards=6"}  # the deck runs out


def test_no_fault_and_no_help_are_told_apart(race):
    assert suggestions(f"{race}:head_start=1", players=3).outcome == "no fault"
    slow = suggestions(f"{race}:head_start=1", players=3, pace=600)
    assert (slow.fault.measure, slow.outcome, slow.best) == ("wait_minutes", "nothing helps", [])


def test_a_cure_has_its_costs_and_never_a_worse_fault():
    found = suggestions("animal-bluff", games=8000)
    assert found.fault.measure == "seat_lead"
    assert {"donut_round", "lives"} <= {best.change.partition("=")[0] for best in found.best}
    afters = [best.effects[0].after.value for best in found.best]
    assert afters == sorted(afters) and afters[-1] < found.fault.estimate.low
    assert "next_speaker=most-lives" not in [best.change for best in found.best]  # a third of games leave somebody out
    assert any(effect.verdict == "worse" for best in found.best for effect in best.effects)


def test_a_game_that_is_too_short_is_lengthened():
    found = suggestions("number-bluff:lives=2", within="6..15", rotate_dealer=True, games=500)
    assert (found.fault.measure, found.fault.limit) == ("minutes_median", 6)
    assert [best.change for best in found.best] == ["lives=4", "lives=3"]  # no other setting helps
