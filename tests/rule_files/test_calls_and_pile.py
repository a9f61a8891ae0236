"""Rules that say what a call shows and how it is judged, that read the pile in order, and that read a card's animal."""

from random import Random

import pytest

import bluffsim
from bluffsim.cheat import lay, make_cards
from bluffsim.sim.engine.match import Match
from bluffsim.sim.errors import RuleError
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import line_up
from tests.reference.samples import cheat_player
from tests.reference.transcript import Transcript
from tests.rule_files.test_places import rows_of

LOWEST = "def cards_shown(table): return table.laid.lowest"


def first_call(variant, cards, rank, **settings):
    """Seat 1 lays these cards, and seat 2 calls. Returns the transcript, which goes on for three more turns."""
    deal = {"deal": "46/2/2/2", "max_turns": 4} | settings

    def choose(question):
        view = question.view
        if question.decision.name == "doubt":
            return view.turn == 1
        return lay(make_cards(cards), rank, 2) if view.turn == 1 else lay(view.hand.lowest, view.allowed.lowest)

    return Transcript(Match(ruleset(variant, deal).uncompiled(), [None] * 4), 1, 0, choose)


@pytest.mark.parametrize(
    ("source", "cards", "right", "lies"),
    [
        (LOWEST, "5 K", 0, 1),
        (LOWEST, "3 5", 1, 1),
        ("def counts_as_lie(table): return table.was_lie and 3 not in table.shown", "3 5", 0, 1),
        ("def counts_as_lie(table): return len(table.shown) == 2", "5 5", 1, 1),
    ],
)
def test_the_verdict_decides_who_takes_the_pile_and_whether_the_call_was_right(write, source, cards, right, lies):
    transcript = first_call(write(source), cards, 5, max_turns=2, after_call="loser-leads")
    counts, view = transcript.rows.counts, [step for step in transcript.steps if step][-1].view
    turn = view["history"][0]
    assert (turn["caught"], turn["taker"], view["mover"]["seat"]) == (right, 2 - right, 2 - right)
    assert (counts["right_calls"][1, 0], counts["caught"][0, 0]) == (right, right) and counts["lies"][0, 0] >= lies


@pytest.mark.parametrize(("twin", "miscount"), [("5 9", 0), ("5 5", 0), ("5 9 9", 1)])
def test_cards_that_a_call_does_not_show_leave_no_trace(write, twin, miscount):
    def seen_by_others(cards):
        steps = first_call(write(LOWEST), cards, 5, miscount=miscount, notice=0, max_turns=2).steps
        return [step.view for step in steps if step and step.seat > 1]

    views = seen_by_others("5 K")
    assert views == seen_by_others(twin)
    taker = views[-1]["mover"]
    assert (views[-1]["history"][0]["laid"], taker["seat"]) == ([5], 2) and 13 not in taker["seen"] + taker["rumoured"]


def test_a_player_who_chooses_before_the_verdict_cannot_see_it(write):
    variant = write("""
        def cards_shown(table):
            return table.laid if table.ask(table.caller, "show_all", [False, True]) else table.laid.lowest
    """)
    write("""
        def show_all(view):
            assert view.mover.caught == sum(turn.caught for turn in view.history if turn.mover == view.mover.seat)
            return view.luck < 0.5
    """, name="bot.py")  # fmt: skip
    given = {"settings": {"max_turns": 40}, "games": 4, "seed": 1, "rows": True, "compile": False}
    assert bluffsim.run(variant, strategy="bot.py", **given).rows.filter(like="caught").to_numpy().any()


def test_a_name_that_does_not_exist_is_not_blamed_on_compiling(write):
    with pytest.raises(RuleError, match="no attribute 'suit'") as error:
        bluffsim.run(write("def after_turn(table): table.suit"), strategy="simple", games=1, seed=1)
    assert "--no-compile" not in str(error.value)


def test_a_replay_tells_a_seat_only_what_was_shown(write):
    told = bluffsim.replay(variant="multi-card+one_card_call.py", strategy="random", seed=1, seat=1, compile=False)
    lines = told.lines["text"].tolist()
    partial = [number for number, line in enumerate(lines) if "the call shows only" in line]
    assert partial and all(lines[number - 1].endswith((" call.", " calls.")) for number in partial)


def test_cards_that_were_not_laid_cannot_be_shown(write):
    with pytest.raises(RuleError, match="is not all among the cards laid"):
        rows_of(write("def cards_shown(table): return table.hand(table.caller)"))


TOP_THREE = """
    def cards_taken(table):
        order = table.pile_in_order()
        assert sorted(order) == list(table.pile) and sorted(order[:3]) == list(table.top(3))
        assert table.top(len(table.laid)) == table.laid and table.top(200) == table.pile and not table.top(-1)
        return table.top(3)
"""


def test_the_pile_keeps_the_order_of_the_plays(write):
    rules = ruleset(write(TOP_THREE), {"max_cards": 1, "max_turns": 80, "jokers": 2}).uncompiled()
    rollout, choose, pile, taken = Match(rules, [None] * 4).start(1, range(1)), cheat_player(Random(1)), [], []
    for question in rollout.steps():
        assert sorted(pile) == list(question.hidden_state()["pile"])
        question.answer(answer := choose(question))
        if question.decision.name == "play":
            pile += answer.cards
        elif answer:
            pile, taken = pile[:-3], [*taken, len(pile)]
    assert max(taken) > 3


def test_compiled_rules_agree_with_python(write):
    variant = (
        write(f"{TOP_THREE}\n    def counts_as_lie(table):\n        return table.was_lie or ACE in table.shown")
        + "+one_card_call.py"
    )
    compiled, plain = (
        rows_of(variant, 12, compile, deal=9, leftover="pile", max_turns=150) for compile in (True, False)
    )
    assert all((compiled.counts[name] == plain.counts[name]).all() for name in plain.counts)


def test_a_card_has_its_animal(write):
    deck = [(number, animal, "", False) for number, animal in enumerate(["dog", "élan", "猫", "🐊", "dogfish"], 1)]
    rules = ruleset(write("""
        NUMBERS = {"dog": 1, "élan": 2, "猫": 3, "🐊": 4, "dogfish": 5}

        def after_turn(table):
            assert NUMBERS[table.shown.animal] == table.shown.number
            assert (table.shown.animal == "dog") == (table.shown.number == 1)
            assert (table.card(1).animal == "") == (not table.card(1))
    """, "donut"), {"deck": deck})  # fmt: skip
    match = Match(rules, line_up("simple", rules))
    assert (match.start(1, range(50)).finish().winner >= 0).all() and not match.in_python
    assert (match.user_code_uncompiled().play(1, range(5)).winner >= 0).all()
