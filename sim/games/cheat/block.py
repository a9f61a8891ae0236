"""The facts of a block of Cheat games."""

from typing import Any

import numpy as np

from bluffsim.sim.engine.lanes import LANES, NOBODY, SEATS, layout
from bluffsim.sim.games.cheat.cards import EVERY_RANK, JOKER
from bluffsim.sim.games.cheat.rules import MOST_CARDS, RANK_NAMES, CheatRules

PLAY, DOUBT = range(2)
CLOCKWISE, RANDOM_ORDER, NEXT_ONLY = range(3)
CONTINUE, WINNER_LEADS, LOSER_LEADS = range(3)

COUNTERS = (
    *("plays", "lies", "bluffs", "called", "caught", "chances", "calls", "right_calls"),
    *("true_finishes", "lying_finishes", "fours_finishes"),
    *("multiples", "passes", "detours", "repeats", "miscounts", "joker_plays", "fours"),
)
PLAYS, LIES, BLUFFS, CALLED, CAUGHT, CHANCES, CALLS, RIGHT_CALLS = range(8)
TRUE_FINISHES, LYING_FINISHES, FOURS_FINISHES = range(8, 11)
MULTIPLES, PASSES, DETOURS, REPEATS, MISCOUNTS, JOKER_PLAYS, FOURS = range(11, 18)

LAYOUT = layout(
    scalars=[
        *((name, "i8") for name in ["copies", "jokers", "cards", "deck", "max_cards", "max_turns", "opening"]),
        *((name, "i8") for name in ["miscount", "callers", "after_call"]),
        *((name, "?") for name in ["goes_up", "goes_down", "stays", "any_rank", "repeat", "passing"]),
        *((name, "?") for name in ["call_last_play", "discard_fours", "keeps_my_pile", "keeps_seen", "in_turn"]),
        ("keeps_rumoured", "?"),
        ("notice", "f8"),
        ("pack", "i8", (MOST_CARDS,)),  # each card as a set of one
        ("first_sizes", "i8", (SEATS,)),
        ("dealt_up_to", "i8", (SEATS, LANES)),  # the deals to come: each seat's hand plus those before it
        ("mover", "i8"),  # the seats take turns across the whole block; a lane where it is another's turn waits
        ("seat", "i8"),  # the one being asked
        ("questions", "i8"),  # put to opponents so far this turn
    ],
    columns=[
        ("hand", "i8", (SEATS,)),
        ("pile", "i8"),
        ("in_play", "i8"),  # the ranks not removed
        ("allowed", "i8"),
        ("size", "i2", (SEATS,)),  # of each hand, as announced
        ("pile_size", "i2"),  # as announced
        ("next", "i2"),  # the seat to move; NOBODY once the game is over
        ("lead", "i2"),
        ("passes", "i2"),  # in a row
        ("rank", "i2"),  # the last claim
        ("count", "i2"),
        ("last_lie", "i2"),
        ("counts", "i4", (len(COUNTERS), SEATS)),
        # This turn.
        ("laid", "i8"),
        ("said_rank", "i2"),
        ("said_count", "i2"),  # 0 for a pass, and in a waiting lane
        ("laid_size", "i2"),
        ("moving", "i2"),
        ("lie", "i2"),
        ("forced", "i2"),  # the mover could neither play truly nor pass
        ("emptied", "i2"),
        ("open", "i2"),  # to a call
        ("place", "i2", (SEATS,)),  # in the queue to call
        ("spotted", "i2"),  # by the seat asked
        ("caller", "i2"),
        ("taker", "i2"),
        # Kept only if a strategy reads them.
        ("pile_claims", "i8"),
        ("rumoured", "i8", (SEATS,)),
        ("claimed", "i8", (SEATS,)),
        ("my_pile", "i8", (SEATS,)),
        ("seen", "i8", (SEATS, SEATS)),  # by one seat, going into another's hand
    ],
)


def set_up(t: Any, rules: CheatRules, names_read: frozenset[str]) -> None:
    t.copies, t.jokers = 4 * rules.deck_count, rules.jokers * rules.deck_count
    pack = [1 << 4 * rank for rank in RANK_NAMES for _ in range(t.jokers if rank == JOKER else t.copies)]
    np.asarray(t.pack)[: len(pack)] = pack
    # One card at a time from the first seat, so early seats may hold one more.
    np.asarray(t.first_sizes)[: rules.players] = [len(pack[seat :: rules.players]) for seat in range(rules.players)]
    t.cards, t.deck = len(pack), sum(pack)
    t.max_cards, t.max_turns, t.miscount, t.notice = rules.most_cards, rules.max_turns, rules.miscount, rules.notice
    t.opening = sum(1 << 4 * rank for rank, name in RANK_NAMES.items() if name == rules.opening_rank) or EVERY_RANK
    t.callers = {"clockwise": CLOCKWISE, "random": RANDOM_ORDER, "next": NEXT_ONLY}[rules.callers]
    t.after_call = {"continue": CONTINUE, "winner-leads": WINNER_LEADS, "loser-leads": LOSER_LEADS}[rules.after_call]
    t.goes_up, t.goes_down = rules.direction in ("up", "either"), rules.direction in ("down", "either")
    t.stays, t.any_rank = rules.repeat or rules.direction == "same", rules.direction == "any"
    t.repeat, t.passing = rules.repeat, rules.passing
    t.call_last_play, t.discard_fours = rules.call_last_play, rules.discard_fours
    t.keeps_seen = "seen" in names_read
    t.keeps_rumoured = bool({"rumoured", "claimed"} & names_read)
    t.keeps_my_pile = t.keeps_rumoured or bool({"seen", "my_pile", "unseen", "pile_claims"} & names_read)
    t.mover = rules.players - 1
    np.asarray(t.next)[:] = NOBODY
