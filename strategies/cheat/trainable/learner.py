"""The features and actions of a learned player of Cheat. Saved players depend on every one of them.

Ranks are counted from the one being claimed, and seats from the player. A play is made a card at a time, and each rank
that could be claimed is an option of its first step. `learner_of` finds `LEARNER` here.
"""

from dataclasses import replace
from functools import partial

from bluffsim.cheat import JOKER, NO_CARDS, PASS, Cards, Play, Player, View, lay
from bluffsim.sim.engine.policy.actor import Actor, first_option
from bluffsim.sim.engine.policy.features import (
    Row,
    clamp,
    house_rule_words,
    inverse_count,
    one_hot8,
    pack8,
    write_house_rule_features,
)
from bluffsim.sim.games.cheat.cards import only
from bluffsim.sim.games.cheat.critic_features import (
    JOKER_PLACE,
    MAX_TRAINING_TURNS,
    RankCycle,
    held,
    lateness,
    put_counts,
    rank_cycle_of,
    rotated_counts,
)
from bluffsim.sim.games.cheat.rules import CheatRules
from bluffsim.strategies.cheat.helpers.plays import players_in
from bluffsim.strategies.learned.learner_spec import Hyperparams, LearnerSpec, PolicyHead, opponent_parts

# Actions 0 to 12 lay a card that many ranks above the claim, and 13 a joker.
TRUE_CARDS = 14  # lay all that fit, and claim the count laid
PASSING = 15
DONE = 19  # claim the count laid; the three actions on either side miscount by so many
LET_GO, CALL = range(2)
PLAY_WORDS, DOUBT_WORDS = 14, 13  # the row's length, before its opponents


def _write_first_play(view: View, row: Row) -> None:
    write_play_features(view, view.allowed.lowest, NO_CARDS, row)


@first_option(_write_first_play)
def play(view: View, actor: Actor) -> Play:
    rules, laid, first = view.rules, NO_CARDS, view.allowed.lowest
    actor.add_option(_legal(view, first, laid) | view.may_pass << PASSING)
    for other in view.allowed - only(first):
        _add_option(view, actor, other, laid)
    option, action = actor.choose(view.dice)
    if action == PASSING:
        return PASS
    rank = Cards(view.allowed.bits).nth(option) if option else first
    while action <= JOKER_PLACE:
        laid += (view.hand - laid).of(_card_at(view, rank, action), 1)
        if not rules.miscount and (len(laid) == rules.max_cards or laid == view.hand):
            return lay(laid, rank)
        _add_option(view, actor, rank, laid)
        action = actor.choose(view.dice)[1]
    if action == TRUE_CARDS:
        return lay(laid + (view.hand - laid).of(rank, rules.max_cards - len(laid)), rank)
    return lay(laid, rank, len(laid) + action - DONE)


def _add_option(view: View, actor: Actor, rank: int, laid: Cards) -> None:
    row = actor.add_option(_legal(view, rank, laid))
    if actor.needs_features():
        write_play_features(view, rank, laid, row)


def _card_at(view: View, rank: int, place: int) -> int:
    """Return the rank that is so many places above `rank`, wrapping round among those in play, or else JOKER."""
    in_play = view.in_play
    above = len(in_play.between(0, rank - 1)) + place
    return JOKER if place == JOKER_PLACE else Cards(in_play.bits).nth(above - len(in_play) * (above >= len(in_play)))


def _legal(view: View, rank: int, laid: Cards) -> int:
    """Return a bit mask of the legal actions when claiming `rank`, with these cards already laid."""
    rules, size, counts, legal = view.rules, len(laid), rotated_counts(view.hand - laid, rank, view.in_play), 0
    true, capacity = counts & 15, rules.max_cards - size
    if capacity + rules.miscount > 0:
        legal = _one_bit_each(held(counts))
    if true and capacity > 0:
        legal |= 1 << TRUE_CARDS
    if min(true, capacity) == 1 and not rules.miscount:  # the same plays come of laying the true card last
        legal &= ~1
    for off in range(-rules.miscount, rules.miscount + 1):
        legal |= (size > 0 and 1 <= size + off <= rules.max_cards) << DONE + off
    return legal


def _one_bit_each(flags: int) -> int:
    """Pack sixteen flags that are four bits apart into sixteen bits."""
    flags = (flags | flags >> 3) & 0x0303030303030303
    flags = (flags | flags >> 6) & 0x000F000F000F000F
    flags = (flags | flags >> 12) & 0x000000FF000000FF
    return (flags | flags >> 24) & 0xFFFF


def write_play_features(view: View, rank: int, laid: Cards, row: Row) -> None:
    hand, in_play, count = view.hand - laid, view.in_play, len(laid)
    counts, size, pile = rotated_counts(hand, rank, in_play), len(hand), view.pile_size
    true, ranks, capacity = counts & 15, len(hand.ranks), view.rules.max_cards - count
    put_counts(row, 0, counts)
    put_counts(row, 2, held(counts))
    put_counts(row, 4, rotated_counts(view.pile_claims, rank, in_play))
    cycle = _rank_cycle(view)
    away = cycle.players if laid else 0
    turns, lies_ahead, spare = cycle.plan(counts, away, view.rules.max_cards)
    put_counts(row, 6, held(spare))
    lies, mine = count - laid.count(rank) - laid.count(JOKER), view.my_pile.count(rank)
    row[8] = one_hot8(count)
    row[9] = one_hot8(true + count) | one_hot8(7) * (lies > 0)
    row[10] = pack8(
        clamp(size, 60),
        inverse_count(size),
        ranks,
        inverse_count(ranks),
        size <= capacity,
        size == true,
        clamp(lies, 8),
        mine,
    )
    late = lateness(view.turn, view.rules.max_turns)
    row[11] = pack8(
        clamp(pile, 60), inverse_count(pile), view.is_lead, view.turn == 1, view.passes, late, rank, len(in_play)
    )
    said, exposed = view.me.rumoured.count(rank), clamp(len(view.me.rumoured), 60)
    row[12] = pack8(turns, inverse_count(turns), lies_ahead, inverse_count(lies_ahead), turns <= size, said, exposed, 0)
    row[13] = cycle.finishes(counts, away, max(size - 1, 1))
    _write_opponent_features(view, rank, cycle, row, PLAY_WORDS)


def _rank_cycle(view: View) -> RankCycle:
    return rank_cycle_of(view.in_play, view.rules.goes_up, view.rules.goes_down, players_in(view))


def _away(view: View, player: Player) -> int:
    """Return how many turns after this one the player moves."""
    seats = away = _seats_after_mover(view, player)
    if view.rules.last_left:
        for other in view.opponents:
            away -= other.hand_size == 0 and _seats_after_mover(view, other) < seats
    return away


def _seats_after_mover(view: View, player: Player) -> int:
    away = player.seat - view.mover.seat
    return away if away > 0 else away + view.rules.players


def _write_opponent_features(view: View, rank: int, cycle: RankCycle, row: Row, at: int) -> tuple[int, int]:
    """Write two words for each opponent, and any for rule files, from index `at`.

    Return how many cards of the rank were seen, and how many are rumoured, in hands other than the mover's.
    """
    unseen, seen_elsewhere, said_elsewhere = rotated_counts(view.unseen, rank, view.in_play), 0, 0
    end = at + 2 * (view.rules.players - 1)  # an index that a loop hands on is not known to be the same in every lane
    for other in view.opponents:
        size, away, moves = other.hand_size, _away(view, other), other.seat == view.mover.seat
        said, seen = rotated_counts(other.rumoured, rank, view.in_play), rotated_counts(other.seen, rank, view.in_play)
        # The ranks due on its next turn, and on its last if it sheds a card a turn.
        first, last = 4 * cycle.place(away), 4 * cycle.place(away + max(size - 1, 0) * cycle.players)
        unknown = clamp(size - len(other.rumoured), 60)
        row[at] = pack8(
            clamp(size, 60), inverse_count(size), size <= 1, size == 2, seen & 15, said & 15, unknown, moves
        )
        row[at + 1] = pack8(
            said >> first & 15,
            unseen >> first & 15,
            said >> last & 15,
            seen >> last & 15,
            unseen >> last & 15,
            inverse_count(size) * (said >> last & 15 != 0),
            inverse_count(size) * (unseen >> last & 15 != 0),
            clamp(len(other.seen), 60),
        )
        if not moves:
            seen_elsewhere, said_elsewhere = seen_elsewhere + (seen & 15), said_elsewhere + (said & 15)
        at += 2
    if view.rules.rule_files or view.rules.pass_draws:
        write_house_rule_features(
            row, end, view.turn, view.stock_size, view.counters, view.me.seat - 1, view.rules.players
        )
    return seen_elsewhere, said_elsewhere


def _write_doubt(view: View, row: Row) -> None:
    _write_claim_features(view, view.rank, view.count, row)


@first_option(_write_doubt)
def doubt(view: View, actor: Actor) -> bool:
    actor.add_option(1 << LET_GO | 1 << CALL)
    return actor.choose(view.dice)[1] == CALL


def write_view(view: View, actor: Actor) -> None:
    """Describe the view at a rule's choice, as at a call. Before the first claim, it is about a rank that is due."""
    row, rank, count = actor.add_option(0), view.rank, view.count
    if not (count > 0 and rank in view.in_play):
        rank, count = (view.allowed if view.allowed else view.in_play).lowest, 0
    _write_claim_features(view, rank, count, row)


def _write_claim_features(view: View, rank: int, count: int, row: Row) -> None:
    hand, in_play, mover = view.hand, view.in_play, view.mover
    counts, size, pile = rotated_counts(hand, rank, in_play), len(hand), view.pile_size
    put_counts(row, 0, counts)
    put_counts(row, 2, held(counts))
    put_counts(row, 4, rotated_counts(view.pile_claims, rank, in_play))
    cycle, away = _rank_cycle(view), _away(view, view.me)
    turns, lies_ahead, _ = cycle.plan(counts, away, view.rules.max_cards)
    row[6] = cycle.finishes(counts, away, size)
    elsewhere, said_elsewhere = _write_opponent_features(view, rank, cycle, row, DOUBT_WORDS)
    after_pile = cycle.finishes(counts, away, size + pile) & 1
    said, said_elsewhere = mover.rumoured.count(rank), clamp(said_elsewhere, 12)
    row[7] = pack8(
        turns,
        inverse_count(turns),
        lies_ahead,
        inverse_count(lies_ahead),
        turns <= size,
        after_pile,
        said,
        said_elsewhere,
    )
    slack = view.unseen.count(rank) + view.unseen.count(JOKER) - count
    ranks, unknown = len(hand.ranks), clamp(mover.hand_size - len(mover.rumoured), 60)
    row[8] = one_hot8(count - 1)
    row[9] = one_hot8(slack + 1)
    row[10] = pack8(
        view.is_last_play,
        view.spotted_miscount,
        slack < elsewhere,
        clamp(slack - elsewhere + 1, 12),
        said >= count,
        mover.seen.count(rank) >= count,
        inverse_count(mover.hand_size),
        inverse_count(unknown),
    )
    late = lateness(view.turn, view.rules.max_turns)
    row[11] = pack8(
        clamp(size, 60),
        inverse_count(size),
        ranks,
        inverse_count(ranks),
        view.my_pile.count(rank),
        rank,
        len(in_play),
        late,
    )
    left, mine, beneath = clamp(mover.hand_size, 60), clamp(len(view.my_pile), 60), inverse_count(pile - count)
    row[12] = pack8(
        clamp(pile, 60), inverse_count(pile), view.is_lead, view.turn == 1, view.passes, left, beneath, mine
    )


def _parts(own_words: int, rules: CheatRules) -> dict[str, int]:
    house_rules = house_rule_words(rules.rule_counters) if rules.rule_files or rules.pass_draws else 0
    return {"own": own_words, **opponent_parts(rules.players, 2), "house rules": house_rules}


_PLAYS = {
    **{place: f"lay +{place}" for place in range(JOKER_PLACE)},
    JOKER_PLACE: "lay joker",
    TRUE_CARDS: "lay all true",
    PASSING: "pass",
    **{DONE + off: f"claim {off:+}" if off else "claim" for off in range(-3, 4)},
}


def _hyperparams(rules: CheatRules) -> Hyperparams:
    usual = Hyperparams(
        1000,
        learning_rate=0.005,
        entropy_coef=(0.04, 0.008),
        magnet_coef=0.1,
        magnet_rate=0.3,
        bootstrap_weight=0.12,
        shaping_coef=0.04,
        response_rate=0.005,
        min_keep_chance=0.15,
    )
    # Where players choose among ranks, the ways of steering them chase each other unless the magnet is slow. Games are
    # also long, so that with the usual late shaping a player would learn to lead but not to win.
    slow = replace(usual, magnet_coef=0.3, magnet_rate=0.01, early_magnet_rate=0.3, late_shaping=0.06)
    has_choice = rules.direction in ("either", "any") or (rules.repeat and rules.direction != "same")
    return slow if has_choice else usual


LEARNER = LearnerSpec(
    version=1,
    heads=(
        PolicyHead(
            {"play": play},
            partial(_parts, PLAY_WORDS),
            {TRUE_CARDS: 4, DONE: 3},
            name="play",
            actions=_PLAYS,
        ),
        PolicyHead(
            {"doubt": doubt},
            partial(_parts, DOUBT_WORDS),
            {LET_GO: 2},
            hidden=(32, 32),
            name="doubt",
            actions={LET_GO: "no", CALL: "yes"},
        ),
    ),
    training_settings=lambda rules: {"max_turns": min(rules.max_turns, MAX_TRAINING_TURNS)},
    hyperparams=_hyperparams,
    options=[f"rank {place + 1}" for place in range(JOKER_PLACE)],
    write_view=write_view,
    view_words=lambda rules: sum(_parts(DOUBT_WORDS, rules).values()),
)
