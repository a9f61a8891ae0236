import random

import pytest

from bluffsim.analyses.search.knobs import knobs_of
from bluffsim.sim.engine.table import Table
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.family import Family
from bluffsim.strategies.loading.loader import load

CHEAT = "multi-card+passing+up-down+miscount+jokers:miscount=3,max_turns=300"
DONUT = "alternating+donut-round+open-season+judge+animal-activity"


@pytest.mark.parametrize(
    "variant",
    [
        CHEAT,
        "classic+discard-fours:players=2,call_last_play=false,max_turns=300",
        "same-rank+jokers:players=10,decks=3,max_turns=300",
        "descending+repeat+miscount:players=3,max_cards=2,callers=next,max_turns=300",
        DONUT,
        f"{DONUT}:players=6,recall=0.5,lives=6,responses=simultaneous",
        "number-bluff+donut-round:players=2,lives=9",
    ],
)
def test_every_member_plays_legally(variant):
    rules, dice = ruleset(variant), random.Random(1)
    family, other = Family.of(rules), load("random", rules)
    knobs = knobs_of(family.plain, rules)
    drawn = [{knob.name: knob.value(dice.choice([0, 1, dice.random()])) for knob in knobs} for _ in range(40)]
    for bot in [*family.starts, *map(family.plain.set_to, drawn)]:
        bots = [other, *[bot] * (rules.rules.players - 1)]
        assert Table(rules, bots).play(1, range(100)).turns.min() > 0  # an illegal move raises


@pytest.mark.parametrize("variant", [CHEAT, DONUT])
def test_every_habit_has_words_and_changes_some_game(variant):
    rules = ruleset(variant)
    family, other = Family.of(rules), load("regular", rules)
    knobs = knobs_of(family.plain, rules)
    assert {knob.name for knob in knobs} == family.words.keys()
    usual = family.plain.set_to({knob.name: knob.value(0.15 if "sure" not in knob.name else 0.6) for knob in knobs})
    for knob in knobs:
        ends = [Table(rules, [usual.set_to({knob.name: knob.value(end)}), *[other] * 3]) for end in (0, 1)]
        low, high = (table.play(1, range(3000 if variant == DONUT else 300)) for table in ends)
        assert (low.turns != high.turns).any() or (low.winner != high.winner).any(), knob.name
        assert "{" not in family.habit(knob.name, knob.value(1))
