"""Compares the kernels with the reference rules, move by move: who is asked what, what they see, and how games end."""

from itertools import pairwise
from random import Random

import numpy as np
import pytest

from bluffsim.sim.core.game import HANDICAPS
from bluffsim.sim.engine.match import Match
from bluffsim.strategies.loading.loader import load
from tests.reference.cheat import Cheat
from tests.reference.donut import Donut
from tests.reference.samples import PLAYERS, RULES
from tests.reference.transcript import Transcript

REFERENCES = {"cheat": Cheat, "donut": Donut}


def agree(game, games, handicaps=False, **settings):
    """Plays random games both ways. Gives the counters that moved, and the rare things that happened."""
    happened = set()
    for number in range(games):
        random = Random(f"{game} {settings} {handicaps} {number}")
        rules = RULES[game](random, **settings)
        bots = [load("random", rules).uncompiled()] * rules.rules.players
        for handicap in HANDICAPS * handicaps:
            bots = [bot.barred_from(handicap) if random.random() < 0.4 else bot for bot in bots]
        watched = random.randint(1, 6)
        transcript = Transcript(Match(rules, bots), 7, number, PLAYERS[game](random), np.array([watched]))
        reference = REFERENCES[game](rules.rules, transcript, [bot.barred for bot in bots])
        try:
            reference.play()
            assert not transcript.steps, "the core played on"
            check_outcome(transcript.rows, reference, watched)
        except Exception as error:
            error.add_note(f"Game {number}: {rules.rules!r}")
            raise
        happened |= reference.happened | {name for name, by_seat in reference.counts.items() if by_seat.total()}
    return happened


def check_outcome(rows, reference, watched):
    def seat(number):
        return None if number < 0 else number

    assert (seat(rows.winner[0]), rows.turns[0]) == (reference.winner, reference.turns)
    if rows.places is not None:
        assert rows.places[:, 0].tolist() == [place * (reference.winner is not None) for place in reference.places]
    for name in {*rows.counts, *reference.counts}:
        counted = rows.counts[name][:, 0].tolist() if name in rows.counts else [0] * len(reference.seats)
        assert counted == [reference.counts[name][seat] for seat in reference.seats], name
    leaders = [leader for leader in reference.leaders if leader is not None]
    assert rows.lead_changes[0] == sum(before != after for before, after in pairwise(leaders))
    assert seat(rows.half_time_leader[0]) == dict(enumerate(reference.leaders, start=1)).get(watched)


def counters(game):
    return set(RULES[game](Random(0)).game.counters.names) - {"rule_finishes", "lost_to_rule"}


def test_cheat():
    rare = {"won", "unfinished", "everybody passed"}
    assert agree("cheat", 100) >= counters("cheat") - {"fours_finishes"} | rare


def test_cheat_when_ranks_run_out():
    happened = agree("cheat", 150, players=2, decks=1, discard_fours=True, max_cards="all", max_turns=40)
    assert happened >= {"fours_finishes", "the only rank allowed was removed"}


def test_cheat_to_the_last_player():
    small = {"decks": 1, "lowest_rank": 10, "opening_rank": "any", "deal": "all", "players": 4, "max_turns": 90}
    assert agree("cheat", 60, play_until="last-left", **small) >= {"won", "unfinished", "skipped", "everybody passed"}


def test_donut():
    assert agree("donut", 250) >= counters("donut") | {"reshuffle", "spoke twice running"}


@pytest.mark.parametrize("game", REFERENCES)
def test_handicaps(game):
    assert "lies" in agree(game, 40, handicaps=True)
