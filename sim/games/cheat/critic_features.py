"""Turns the full state of a Cheat game into features for the critic that is used in training.

`binding.py` gives `write_critic_features` to the engine. The learner in `strategies/cheat/trainable/` shares the
helpers, which count cards from the rank in question, so that every rank looks alike to a network.
"""

from bluffsim.sim.compiler.bits import count_bits, lowest_bit
from bluffsim.sim.compiler.jit import shared
from bluffsim.sim.compiler.values import value
from bluffsim.sim.engine.hooks.rule_counters import seen_counters
from bluffsim.sim.engine.policy.features import Row, clamp, inverse_count, pack8, quotient, write_house_rule_features
from bluffsim.sim.games.cheat.cards import EVERY_RANK, JOKER, Cards, Ranks, only
from bluffsim.sim.games.cheat.kernels.block import DOUBT, CheatBlock

JOKER_PLACE = 13
MAX_TRAINING_TURNS = 1000
_HORIZON = 26  # how many of its own turns a seat plans ahead
_LOW_HALVES = 0x0F0F0F0F0F0F0F0F


@shared
def rotated_counts(cards: Cards, rank: int, in_play: Ranks) -> int:
    """Return four bits for the count of each rank in play, from `rank` up and wrapping round, and then the jokers."""
    counts, ranks, lowest = cards.among(in_play).bits, in_play.bits, lowest_bit(in_play.bits)
    if ranks == EVERY_RANK & -(1 << lowest):
        counts >>= lowest
    else:  # close the gaps that removed ranks leave
        counts, place = 0, 0
        while ranks:
            counts |= (cards.bits >> lowest_bit(ranks) & 15) << place
            ranks, place = ranks & ranks - 1, place + 4
    shift, width = 4 * count_bits(in_play.bits & only(rank).bits - 1), 4 * len(in_play)
    return counts >> shift | (counts & (1 << shift) - 1) << width - shift | (cards.bits >> 4 * JOKER) << 4 * JOKER_PLACE


@shared
def held(counts: int) -> int:
    """Return rotated counts with every count above 0 replaced by 1."""
    pairs = counts | counts >> 2
    return (pairs | pairs >> 1) & 0x1111111111111111


@shared
def put_counts(row: Row, at: int, counts: int) -> None:
    """Write rotated counts into two words of `row`, with one byte for each count."""
    row[at], row[at + 1] = counts & _LOW_HALVES, counts >> 4 & _LOW_HALVES


@value
class RankCycle:
    """Predicts which ranks a seat will have to claim, if every claim moves on by the default step."""

    ranks: int  # how many are in play
    step: int  # how many ranks up each claim goes; never negative
    players: int

    def place(self, turns: int) -> int:
        """Return the index, in rotated counts, of the rank that is due this many turns from now."""
        ranks = max(self.ranks, 1)
        steps = (turns + _HORIZON * ranks) * self.step & 0x7FFF  # whole laps are added, so that it is never negative
        return steps - quotient(steps, ranks) * ranks & 15

    def plan(self, counts: int, away: int, max_cards: int) -> tuple[int, int, int]:
        """Plan the quickest way to go out with a true last play, shedding one card with each lie.

        The seat holds the rotated `counts`, and moves `away` turns from now. Return the turns that the plan takes, the
        lies that it needs, and the cards that it never plays truthfully.
        """
        place, stride, left, lies = self.place(away), self.place(self.players), len(Cards(counts)), 0
        for turns in range(1, _HORIZON):
            due = min(counts >> 4 * place & 15, max_cards)
            counts, left, lies = counts - (due << 4 * place), left - due, lies + (due == 0)
            if due and left <= lies:
                return turns, lies, counts
            place += stride - (self.ranks if place + stride >= self.ranks else 0)
        return _HORIZON, lies, counts

    def finishes(self, counts: int, away: int, turns: int) -> int:
        """Return a byte for each of eight turns of a seat, from its turn number `turns`: 1 if it holds the rank due."""
        place, stride, flags = self.place(away + (turns - 1) * self.players), self.place(self.players), 0
        for later in range(8):
            flags |= (counts >> 4 * place & 15 != 0) << 8 * later
            place += stride - (self.ranks if place + stride >= self.ranks else 0)
        return flags


@shared
def rank_cycle_of(in_play: Ranks, goes_up: bool, goes_down: bool, players: int) -> RankCycle:
    return RankCycle(len(in_play), 1 if goes_up else len(in_play) - 1 if goes_down else 0, players)


@shared
def lateness(turn: int, max_turns: int) -> int:
    """Return a feature that grows as the game nears `max_turns`.

    It is 0 for a long limit, because training cuts long games short and a network must not learn from that.
    """
    return inverse_count(max_turns - turn) if max_turns < MAX_TRAINING_TURNS else 0


@shared
def write_critic_features(t: CheatBlock, i: int, row: Row, scores: Row) -> tuple[int, int]:
    """Write the features of game `i` into `row`, and a heuristic score for each seat into `scores`.

    Return the seat that both start from, which is the mover, and the number of words written.
    """
    doubting, in_play, allowed = t.decision == DOUBT, Ranks(t.in_play[i]), Ranks(t.allowed[i])
    rank = t.rank[i] if doubting or (len(allowed) > 1 and t.rank[i] in in_play) else allowed.lowest
    count, lie, pile = t.count[i] * doubting, t.lie[i] & doubting, len(Cards(t.pile[i]))
    emptied, late = t.emptied[i] & doubting, lateness(t.turns[i] + 1, t.rules.max_turns)
    players, skipped = t.players_in[i] if t.rules.last_left else t.players, 0
    cycle = rank_cycle_of(in_play, t.rules.goes_up, t.rules.goes_down, players)
    put_counts(row, 0, rotated_counts(Cards(t.pile[i]), rank, in_play))
    row[2] = pack8(doubting, lie, clamp(count, 8), emptied, lie & emptied, t.lead[i], t.turns[i] == 0, rank)
    row[3] = pack8(
        clamp(pile, 60),
        inverse_count(pile),
        clamp(lie * pile, 60),
        t.passes[i],
        late,
        len(in_play),
        count == 1,
        count == 2,
    )
    for step in range(t.players):
        seat, away = (t.mover + step) % t.players, players if doubting and step == 0 else step - skipped
        hand, rumoured = Cards(t.hand[seat, i]), Cards(t.rumoured[seat, i])
        counts, size, ranks = rotated_counts(hand, rank, in_play), len(hand), len(hand.ranks)
        skipped += t.rules.last_left and step > 0 and size == 0
        accounted = (counts & 15) + Cards(t.my_pile[seat, i]).count(rank) + count
        provable = doubting and step > 0 and accounted > t.rules.copies + t.rules.jokers
        turns, lies, _ = cycle.plan(counts, away, t.rules.max_cards)
        exposed, ends_truly = clamp(len(rumoured & hand), 60), turns <= size
        at = 4 + 5 * step
        put_counts(row, at, counts)
        row[at + 2] = pack8(
            clamp(size, 60),
            inverse_count(size),
            ranks,
            inverse_count(ranks),
            provable,
            accounted,
            rumoured.count(rank),
            exposed,
        )
        row[at + 3] = pack8(
            turns,
            inverse_count(turns),
            lies,
            inverse_count(lies),
            ends_truly,
            inverse_count(turns) * ends_truly,
            size == 1,
            size == 2,
        )
        row[at + 4] = cycle.finishes(counts, away, 1)
        scores[step] = -size
    at = 4 + 5 * t.players
    if t.rules.rule_files or t.rules.pass_draws:
        at = write_house_rule_features(
            row, at, t.turns[i] + 1, len(Cards(t.stock[i])), seen_counters(t, i, 0), t.mover, t.players
        )
    return t.mover, at
