"""Cheat as features: cards counted from the rank in question, and the whole table for a learner's critic."""

from bluffsim.sim.compiler.bits import count_bits, lowest_bit
from bluffsim.sim.compiler.jit import kernel, shared
from bluffsim.sim.compiler.values import value
from bluffsim.sim.engine.batch.record import Array1D
from bluffsim.sim.engine.hooks.rule_counters import seen_counters
from bluffsim.sim.engine.policy.features import clamp, inverse_count, pack8, write_house_rule_features
from bluffsim.sim.games.cheat.cards import EVERY_RANK, JOKER, Cards, Ranks, only
from bluffsim.sim.games.cheat.kernels.block import DOUBT, CheatBlock

JOKER_PLACE = 13
MAX_TRAINING_TURNS = 1000  # turns
_HORIZON = 26  # turns
_LOW_HALVES = 0x0F0F0F0F0F0F0F0F


@shared
def rotated_counts(cards: Cards, rank: int, in_play: Ranks) -> int:
    """Four bits for the count of each rank in play, going up from `rank` and wrapping round; and then the jokers."""
    counts, ranks, lowest = cards.among(in_play).bits, in_play.bits, lowest_bit(in_play.bits)
    if ranks == EVERY_RANK & -(1 << lowest):
        counts >>= lowest
    else:  # close the gaps that removed ranks leave
        counts, place = 0, 0
        while ranks:
            counts |= (cards.bits >> lowest_bit(ranks) & 15) << place
            ranks, place = ranks & ranks - 1, place + 4
    lower, every = 4 * count_bits(in_play.bits & only(rank).bits - 1), 4 * len(in_play)
    return counts >> lower | (counts & (1 << lower) - 1) << every - lower | (cards.bits >> 4 * JOKER) << 4 * JOKER_PLACE


@shared
def held(counts: int) -> int:
    """Of turned cards: 1 for each rank of which there is any."""
    pairs = counts | counts >> 2
    return (pairs | pairs >> 1) & 0x1111111111111111


@shared
def put_counts(row: Array1D, at: int, counts: int) -> None:
    """Turned cards take two words."""
    row[at], row[at + 1] = counts & _LOW_HALVES, counts >> 4 & _LOW_HALVES


@value
class RankCycle:
    """Which places among turned cards fall to a seat, if each claim takes the usual step."""

    ranks: int  # in play
    step: int  # from one turn to the next, from 0 up
    players: int

    def place(self, turns: int) -> int:
        """Of the rank that is due so many turns after this one."""
        return turns * self.step % self.ranks

    def plan(self, counts: int, away: int, most: int) -> tuple[int, int, int]:
        """The quickest way out with a true last play, for a seat whose turn is `away`, shedding one card a lie.

        Gives its turns, its lies, and the cards that it has no use for.
        """
        place, stride, left, lies = self.place(away), self.place(self.players), len(Cards(counts)), 0
        for turns in range(1, _HORIZON):
            due = min(counts >> 4 * place & 15, most)
            counts, left, lies = counts - (due << 4 * place), left - due, lies + (due == 0)
            if due and left <= lies:
                return turns, lies, counts
            place += stride - (self.ranks if place + stride >= self.ranks else 0)
        return _HORIZON, lies, counts

    def finishes(self, counts: int, away: int, turns: int) -> int:
        """A flag for each of eight turns of that seat's, from its `turns`th: whether it holds the rank then due."""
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
    """How near the game is to being cut off. Practice cuts long games short, and that must not show."""
    return inverse_count(max_turns - turn) if max_turns < MAX_TRAINING_TURNS else 0


@kernel
def write_critic_features(t: CheatBlock, i: int, row: Array1D, standing: Array1D) -> tuple[int, int]:
    doubting, in_play, allowed = t.decision == DOUBT, Ranks(t.in_play[i]), Ranks(t.allowed[i])
    rank = t.rank[i] if doubting or (len(allowed) > 1 and t.rank[i] in in_play) else allowed.lowest
    count, lie, pile = t.count[i] * doubting, t.lie[i] & doubting, len(Cards(t.pile[i]))
    emptied, late, at = t.emptied[i] & doubting, lateness(t.turns[i] + 1, t.rules.max_turns), 4
    wheel = rank_cycle_of(in_play, t.rules.goes_up, t.rules.goes_down, t.players)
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
        seat, away = (t.mover + step) % t.players, t.players if doubting and step == 0 else step
        hand, rumoured = Cards(t.hand[seat, i]), Cards(t.rumoured[seat, i])
        counts, size, ranks = rotated_counts(hand, rank, in_play), len(hand), len(hand.ranks)
        accounted = (counts & 15) + Cards(t.my_pile[seat, i]).count(rank) + count
        provable = doubting and step > 0 and accounted > t.rules.copies + t.rules.jokers
        turns, lies, _ = wheel.plan(counts, away, t.rules.max_cards)
        exposed, ends_truly = clamp(len(rumoured & hand), 60), turns <= size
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
        row[at + 4] = wheel.finishes(counts, away, 1)
        standing[seat], at = -size, at + 5
    if t.rules.rule_files or t.rules.pass_draws:
        at = write_house_rule_features(
            row, at, t.turns[i] + 1, len(Cards(t.stock[i])), seen_counters(t, i, 0), t.mover, t.players
        )
    return t.mover, at
