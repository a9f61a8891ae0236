"""Under rules that do anything at all, no card is made or lost, and what a seat is told is so."""

from collections import Counter
from random import Random

import numpy as np
import pytest

from bluffsim.cheat import Cards, lay
from bluffsim.sim.engine.match import Match
from bluffsim.sim.variant_loader import ruleset
from tests.reference.samples import PLAYERS, RULES, WILD
from tests.reference.transcript import Transcript


def questions(game, games):
    for number in range(games):
        random = Random(number)
        rules = RULES[game](random, [WILD[game]])
        rollout, choose = Match(rules, [None] * rules.rules.players).start(1, range(number, number + 1)), None
        for question in rollout.steps():
            yield rules.rules, rollout.block, question
            choose = choose or PLAYERS[game](random)
            question.answer(choose(question))


def test_cheat():
    places_used = set()
    for rules, t, question in questions("cheat", 100):
        view, hands = question.view, [Counter(hand) for hand in question.hidden_state()["hands"]]
        pile, stock, out = (Counter(Cards(int(place[0]))) for place in (t.pile, t.stock, t.out))
        pack = Counter(dict.fromkeys(view.in_play, rules.copies)) + Counter({15: view.rules.jokers})
        assert sum(hands, pile + stock + out) == pack, "cards are conserved"
        mine, unseen = hands.pop(question.seat), Counter(view.unseen)
        assert Counter(view.hand) == mine and Counter(view.my_pile) <= pile
        assert sum(hands, stock + pile - Counter(view.my_pile)) <= unseen <= pack - mine
        assert view.stock_size == stock.total() and view.allowed and not view.allowed - view.in_play
        assert view.counters[15] == -5
        sizes = [player.hand_size for player in sorted(view.opponents, key=lambda player: player.seat)]
        assert [size > 0 for size in sizes] == [bool(hand) for hand in hands]
        if not rules.miscount:
            assert (sizes, view.pile_size) == ([hand.total() for hand in hands], pile.total())
        places_used |= {name for name, cards in (("stock", stock), ("out", out), ("empty", 0 in sizes)) if cards}
    assert places_used == {"stock", "out", "empty"}


def test_donut():
    lives, came_back = {}, 0
    for rules, t, question in questions("donut", 150):
        view = question.view
        players = sorted([view.me, *view.opponents], key=lambda player: player.seat)
        held = [int(t.cards[0]) >> 8 * seat & 255 for seat, player in enumerate(players) if player.lives]
        places = [*held, *(card for pile in (t.stock, t.discards) for card in range(48) if int(pile[0]) >> card & 1)]
        if question.decision.name != "challenge":  # the card that was shown has been discarded by then
            assert sorted(places) == list(range(len(rules.faces))), "cards are conserved"
            assert view.living == len(held) > 1 and view.speaker.lives and view.neighbour.lives
            assert view.speaker.seat != view.neighbour.seat
        assert all(int(t.discards[0]) >> card.place & 1 for card in view.discards)
        now = np.array([player.lives for player in players])
        came_back += np.any(now[lives.get(question.deal, now) == 0])
        lives[question.deal] = now
    assert came_back


@pytest.mark.parametrize(
    ("source", "target"), [(1, 3), (1, "PILE"), (1, "OUT"), (1, "STOCK"), ("PILE", 3), ("STOCK", 3), ("OUT", 4)]
)
@pytest.mark.parametrize("shown", [False, True])
def test_cards_that_others_move_leave_no_trace_unless_shown(write, source, target, shown):
    """Twin games, in which the rule moves the lowest card or the highest, and the others lay no card that it moved."""
    cards = f"table.hand({source})" if source == 1 else f"table.{source.lower()}"
    variant = write(f"""
        def after_deal(table):
            table.move(table.stock.sample(table.dice, 8), STOCK, OUT)

        def after_turn(table, highest=False):
            if table.turn in (5, 7):
                cards = {cards}
                table.move(cards.of(cards.nth(len(cards) - 1 if highest else 0), 1), {source}, {target}, {shown})
    """)

    def choose(question):
        view = question.view
        if question.decision.name == "doubt":
            return view.turn == 2  # so that somebody has been seen to take cards
        return lay(view.hand.of(view.hand.nth(view.turn % len(view.hand)), 1), view.allowed.lowest)

    def seen_by_the_second_seat(highest):
        rules = ruleset(variant, {"highest": highest, "deal": 9, "leftover": "stock", "max_turns": 12})
        steps = [asked for asked in Transcript(Match(rules, [None] * 4), 1, 0, choose).steps if asked]
        return [asked.view for asked in steps if asked.seat == 1], [asked.hidden for asked in steps]

    (views, secrets), (twin_views, twin_secrets) = map(seen_by_the_second_seat, [False, True])
    assert secrets != twin_secrets
    tells_nothing = source == 1 and target in ("PILE", "STOCK")  # no field has such a card, even if it was shown
    assert views == twin_views if not shown else tells_nothing or views != twin_views
