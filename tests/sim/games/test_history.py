"""Tests `view.history` where `test_rules.py` and `test_no_peeking.py` do not: rule files, capacity and `make_view`."""

from collections import Counter
from random import Random

import pytest

import bluffsim
from bluffsim import InputError, cheat, donut
from bluffsim.sim.engine.match import Match
from bluffsim.sim.games.cheat.kernels.history import LOG_CAPACITY
from bluffsim.sim.games.donut.cards import NO_PLACE
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import line_up
from tests.reference.samples import PLAYERS, RULES, WILD


def views_under_wild_rules(game, games):
    for number in range(games):
        random = Random(number)
        rules = RULES[game](random, [WILD[game]])
        choose, views = PLAYERS[game](random), {}
        for question in Match(rules, [None] * rules.rules.players).start(1, range(number, number + 1)).steps():
            views.setdefault(question.seat + 1, []).append(question.view)
            question.answer(choose(question))
        yield from ((rules.rules, seat, own) for seat, own in views.items())


def test_the_history_and_the_moves_account_for_every_card():
    """From a seat's first view to its last: each card of its own, and the size of every other hand."""
    unseen_moves = 0
    for rules, seat, views in views_under_wild_rules("cheat", 60):
        first, last, hand, sizes = views[0], views[-1], Counter(views[0].hand), Counter()
        if first.mover.seat != seat:
            sizes[first.mover.seat] += first.count  # that play had left the hand, and was not yet history
        if last.mover.seat != seat:
            sizes[last.mover.seat] -= last.count
        for turn in last.history[len(first.history) :]:
            hand.subtract(turn.laid if turn.mover == seat else ())
            sizes[turn.mover] -= turn.count
        for move in last.moves[len(first.moves) :]:
            hand.update(move.cards if move.target == seat else ())
            hand.subtract(move.cards if move.source == seat else ())
            sizes[move.target] += move.count
            sizes[move.source] -= move.count
            unseen_moves += not move.cards
        assert hand == Counter(last.hand)
        for before, after in zip(first.opponents, last.opponents, strict=True):
            assert rules.miscount or before.hand_size + sizes[before.seat] == after.hand_size
    assert unseen_moves > 100


def test_the_history_has_the_lives_that_rule_files_leave():
    checked = 0
    for rules, _, views in views_under_wild_rules("donut", 60):
        for view in (view for view in views if view.history and view.claim.value == NO_PLACE):  # as a turn starts
            turn, players = view.history[-1], (view.me, *view.opponents)
            assert [turn.lives.of(player) for player in players] == [player.lives for player in players]
            assert (turn.turn, turn.claim, turn.guess) == (view.turn - 1, view.last_turn.claim, view.last_turn.guess)
            if rules.recall == 1 and len(view.history) > 1:
                went_out = [one for one in players if view.history[-2].lives.of(one) and not one.lives]
                assert all(one.seat in turn.losers for one in went_out)
                checked += len(turn.discards) > 1
    assert checked > 5


def test_a_long_game_has_its_last_turns():
    seen = {}

    def doubt(view):
        if view.turn in (2, LOG_CAPACITY + 1, LOG_CAPACITY + 2, 3 * LOG_CAPACITY + 7):
            seen[view.turn] = view
        return False

    rules = ruleset("passing", {"max_turns": 3 * LOG_CAPACITY + 7}, 2)
    stalling = bluffsim.Strategy(doubt=lambda view: doubt(view) or True, play=one_false_card)
    Match(rules, line_up(stalling, rules, compile=False)).play(1, range(1))
    assert len(seen) == 4
    for now, view in seen.items():
        assert [turn.turn for turn in view.history] == [move.turn for move in view.moves]
        assert [turn.turn for turn in view.history] == list(range(max(now - LOG_CAPACITY, 1), now))


def one_false_card(view):
    rank = view.allowed.lowest
    return cheat.lay((view.hand - view.hand.of(rank)).lowest, rank)


def test_nothing_is_logged_unless_it_is_read():
    rules = ruleset("multi-card")
    assert Match(rules, line_up("simple", rules)).start(1, range(9)).logs == []


def test_a_cheat_view_follows_from_its_history():
    told = [{"rank": "Q", "count": 2}, {"rank": "K", "caller": 1, "shown": "4"}, {}]
    view = cheat.make_view("play", history=told, moves=[{"source": cheat.PILE, "target": 3, "count": 3}])
    first, second, third = view.history
    assert [turn.mover for turn in view.history] == [2, 3, 4] and list(first.declined) == [1, 3, 4]
    assert (second.caught, second.taker, list(second.declined), third.passed) == (True, 3, [4], True)
    assert (view.turn, view.rank, view.passes, str(view.allowed)) == (4, cheat.KING, 1, "A")
    assert (view.me.chances, view.me.right_calls, view.opponents[1].caught) == (2, 1, 1)
    assert view.moves == (cheat.Move(3, cheat.PILE, 3, 3, cheat.NO_CARDS),)
    assert cheat.make_view("play", history=view.history).history == view.history


def test_a_donut_view_follows_from_its_history():
    told = [{"card": 3}, {"claim": 9, "card": 5, "guess": donut.HIGHER, "losers": [4]}]
    view = donut.make_view("claim", history=told)
    assert [(turn.speaker, list(turn.doubters)) for turn in view.history] == [(3, []), (4, [1])]
    assert (view.turn, str(view.discards), view.last_turn.claim.number) == (3, "3 5", 9)
    assert (view.opponents[-1].lives, view.opponents[-1].caught, view.me.right_guesses) == (2, 1, 1)
    assert donut.make_view("claim", history=view.history).history == view.history


@pytest.mark.parametrize(
    ("game", "given", "cause"),
    [
        (cheat, {"history": {"rank": 2}}, "must be a list"),
        (cheat, {"history": [{"calller": 2}]}, "Did you mean 'caller'"),
        (cheat, {"history": [{"caller": 2}]}, "needs the rank"),
        (cheat, {"history": [{"rank": 2, "mover": 2, "caller": 2}]}, "its own play"),
        (cheat, {"history": [{"rank": 2, "declined": [7]}]}, "no seat"),
        (cheat, {"moves": [{"source": 1}]}, "needs a target"),
        (donut, {"history": [{}]}, "its claim or its card"),
        (donut, {"history": [{"card": 2, "lives": [1]}]}, "list of 4"),
    ],
)
def test_a_wrong_history(game, given, cause):
    with pytest.raises(InputError, match=cause):
        game.make_view("play" if game is cheat else "claim", **given)
