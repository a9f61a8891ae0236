"""What holds for every game: a deal is the same game however it is played."""

from itertools import pairwise
from random import Random

import numpy as np
import pytest

from bluffsim.sim.core.game import HANDICAPS
from bluffsim.sim.core.variants import games
from bluffsim.sim.engine.batch.block import NOBODY
from bluffsim.sim.engine.batch.record import LANES
from bluffsim.sim.engine.match import Match
from bluffsim.sim.engine.rollout_modes import StepMode
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import line_up, load
from tests.reference.probes import PROBES
from tests.reference.samples import RULES, WILD

pytestmark = pytest.mark.parametrize("game", games())
SEED, DEALS = 11, range(2 * LANES + 37)


def columns(rows, with_leads=False):
    """All that is known of the games, a column for each."""
    followed = [rows.half_time_leader, rows.lead_changes, rows.longest_wait, rows.left_out]
    return np.vstack([rows.winner, rows.turns, *rows.counts.values(), *followed * with_leads])


@pytest.fixture(scope="module")
def matches():
    """Random rules, a third with a rule file. Every other match has no probe, so that costly knowledge is not kept."""
    made = {}
    for game in games():
        random = Random(game)
        bots = [load(spec, RULES[game](random)) for spec in ("simple", "random", PROBES[game])]
        bots.append(bots[-1].set_to({"salt": 5}))
        for number in range(30):
            rules = RULES[game](random, [WILD[game]] if number % 3 == 2 else [])
            seated = random.choices(bots if number % 2 else bots[:2], k=rules.rules.players)
            if number % 5 == 0:
                seated[1] = seated[1].barred_from(random.choice(HANDICAPS))
            made.setdefault(game, []).append(Match(rules, seated))
    return made


def default_match(game, *strategies):
    rules = ruleset({"cheat": "multi-card", "donut": "open-season"}[game])
    return Match(rules, line_up(strategies, rules))


def test_a_block_plays_the_same_games_as_one_lane(game, matches):
    for match in matches[game]:
        narrated = match.start(SEED, DEALS[::7], StepMode())
        turns_told = 0
        for question in narrated.steps():
            turns_told += question is None
            if question:
                question.answer(question.ask_bot())
        assert np.array_equal(columns(match.play(SEED, DEALS))[:, ::7], columns(narrated.rows)), match.ruleset
        assert turns_told == narrated.rows.turns.sum()


def test_pooled_counts_are_those_of_all_the_seats(game, matches):
    for match in matches[game]:
        by_seat, pooled = match.play(SEED, DEALS), match.play(SEED, DEALS, pooled=True)
        by_seat.counts.update({name: counts.sum(axis=0, keepdims=True) for name, counts in by_seat.counts.items()})
        assert np.array_equal(columns(pooled), columns(by_seat)), match.ruleset


def test_a_block_plays_the_same_games_as_plain_python(game, matches):
    for match in matches[game]:
        plain = Match(match.ruleset.uncompiled(), [bot.uncompiled() for bot in match.bots])
        in_python = plain.play(SEED, DEALS[LANES + 9 :][:1])
        assert np.array_equal(columns(match.play(SEED, DEALS))[:, [LANES + 9]], columns(in_python)), match.ruleset


def test_chunks_change_nothing_and_drop_nothing(game, matches):
    """So no memory or count is left over from the game that had the lane before."""
    for match in matches[game]:
        cuts = [0, 1, 18, LANES + 18, LANES + 19, len(DEALS)]
        chunks = [columns(match.play_tracking_leader(SEED, DEALS[start:stop]), True) for start, stop in pairwise(cuts)]
        whole = match.play_tracking_leader(SEED, DEALS)
        assert np.array_equal(np.hstack(chunks), columns(whole, True)), match.ruleset
        assert np.all((whole.winner != NOBODY) | (whole.turns == getattr(match.ruleset.rules, "max_turns", None)))


def test_seats_that_share_a_bot_play_as_if_each_had_its_own(game, matches):
    for match in matches[game]:
        apart = Match(match.ruleset, [bot.set_to({}) for bot in match.bots])
        assert np.array_equal(columns(match.play(SEED, DEALS)), columns(apart.play(SEED, DEALS))), match.ruleset


def test_each_seat_has_its_own_parameters(game):
    never, always, part, whole = {
        "cheat": ("simple:doubt=0,doubt_last=0,doubt_proven=0", "simple:doubt=1", "calls", "chances"),
        "donut": ("simple:volunteer=0", "simple:volunteer=1", "joins", "join_chances"),
    }[game]
    counts = default_match(game, never, always, always, never).play(SEED, range(50)).counts
    assert (counts[part].sum(axis=1)[:2] / counts[whole].sum(axis=1)[:2]).tolist() == [0, 1]
    assert not counts[part][3].any()


def test_memory_is_a_seats_own_and_starts_each_game_empty(game):
    match, asked = default_match(game, "simple"), {}
    for question in Match(match.ruleset, [match.bots[0].uncompiled()] * 4).start(SEED, range(4)).steps():
        times = asked[question.deal, question.seat] = asked.get((question.deal, question.seat), -1) + 1
        assert np.all(question.view.memory == times)
        question.view.memory[:] += 1
        question.answer(question.ask_bot())
    assert len(asked) == 16


def test_seeds_and_deals_differ(game):
    match = default_match(game, "simple")
    played = [columns(match.play(seed, range(200))) for seed in (0, 1, 2**32, 2**63, 2**64 - 1)]
    played += [columns(match.play(0, range(start, start + 200))) for start in (2**31, 2**32)]
    assert np.unique(np.hstack(played), axis=1).shape[1] > 0.99 * 7 * 200


def test_tracking_the_leader_follows_the_same_games_to_half_time(game, matches):
    """The plain rules say who leads after any given turn."""
    for match in matches[game][:10]:
        rows, tracked = match.play(SEED, DEALS), match.play_tracking_leader(SEED, DEALS)
        assert np.array_equal(columns(tracked), columns(rows))
        for deal in (0, LANES + 1):
            alone = match.play(SEED, range(deal, deal + 1), half_times=rows.turns[[deal]] // 2)
            assert np.array_equal(columns(tracked, True)[:, [deal]], columns(alone, True))
    tracked = default_match(game, "simple").play_tracking_leader(SEED, range(3000))
    led = tracked.half_time_leader >= 0
    assert set(tracked.half_time_leader) == {-1, 0, 1, 2, 3}
    assert np.all(tracked.lead_changes[led & (tracked.winner != tracked.half_time_leader)] > 0)


def test_the_waits_are_those_between_the_turns_that_were_taken(game):
    variant = {"cheat": "multi-card:after_call=winner-leads,deal=3", "donut": "judge:next_speaker=most-lives"}[game]
    match = Match(rules := ruleset(variant, players=5), line_up("random", rules))
    rows = match.play_tracking_leader(SEED, range(12))
    for deal in range(12):
        movers = []
        for question in match.start(SEED, range(deal, deal + 1), StepMode(match.decision_fns, pauses=False)).steps():
            movers += [question.seat] * (question.decision.name in ("play", "claim"))
            question.answer(question.ask_bot())
        taken = [[-1, *(turn for turn, mover in enumerate(movers) if mover == seat), len(movers)] for seat in range(5)]
        assert rows.longest_wait[deal] == max(later - turn - 1 for turns in taken for turn, later in pairwise(turns))
        assert rows.left_out[deal] == 5 - len(set(movers))
    assert rows.left_out.any()


def test_a_handicap_binds_one_seat(game):
    match = default_match(game, "random")
    bot = match.bots[0]
    counts = (
        Match(match.ruleset, [bot, bot.barred_from("lying"), bot.barred_from("calling"), bot])
        .play(SEED, range(50))
        .counts
    )
    lies, calls = {"cheat": ("bluffs", "calls"), "donut": ("lies", "doubts")}[game]
    assert counts[lies].any(axis=1).tolist() == [True, False, True, True]
    assert counts[calls].any(axis=1).tolist() == [True, True, False, True]
