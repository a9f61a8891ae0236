"""The memory layout of a block of Cheat games, which every kernel reads and writes.

A set of cards or of ranks is stored as its `bits`.
"""

from collections.abc import Callable
from typing import Annotated

import numpy as np

from bluffsim.sim.compiler.jit import record_at, shared
from bluffsim.sim.engine.batch.block import NOBODY, SEATS, Block, BySeat16, BySeat64, Column16, Column64
from bluffsim.sim.engine.batch.game_kernels import rules_layout
from bluffsim.sim.engine.batch.record import COLUMN_LENGTH, LANES, Array1D, Array2D, Array3D, array_of
from bluffsim.sim.games.cheat.cards import JOKER, only
from bluffsim.sim.games.cheat.counters import COUNTERS
from bluffsim.sim.games.cheat.rules import MAX_CARDS, RANK_NAMES, CheatRules
from bluffsim.sim.games.cheat.view import Rules

SHARES = SEATS + 1  # the parts of a deal: the hands, and then the undealt cards
PLAY, DOUBT = range(2)
# The steps of a rule file.
AFTER_DEAL, FIRST_MOVER, ALLOWED_RANKS, CARDS_SHOWN, COUNTS_AS_LIE = range(5)
TAKER, CARDS_TAKEN, AFTER_TURN, WINNER, NEXT_MOVER = range(5, 10)
EMPTIED, ENDED = 1, 2  # values of `ended_by_rule`: a rule emptied a hand (and may refill it), or named the outcome
PILE, STOCK, OUT = -2, -3, -4  # where cards can be, other than in a hand


class CheatBlock(Block):
    """The state of many games of Cheat. A column has one entry for each lane, and seats count from 0."""

    rules: Annotated[Rules, rules_layout(CheatRules)]
    deck: int  # every card
    cards: int  # how many that is
    ranks: int  # the ranks in the pack
    opening: int  # the ranks that the first turn may claim
    pack: Annotated[Array1D, array_of("i8", MAX_CARDS)]  # each card as a set of one
    first_sizes: Annotated[Array1D, array_of("i8", SHARES)]
    leftover: int  # the place for undealt cards
    loses_cards: bool  # whether cards can be anywhere but in the hands and the pile
    dealt_up_to: Annotated[Array2D, array_of("i8", SHARES, LANES)]  # the deals to come: each share plus those before it

    # The seats take turns across the whole block. A lane where it is another's turn waits.
    mover: int
    in_turn: bool
    seat: int  # the seat being asked
    questions: int  # how many have been put to opponents this turn

    hand: BySeat64
    pile: Column64
    stock: Column64
    out: Column64  # the cards out of play, not counting removed ranks
    in_play: Column64  # the ranks not removed
    allowed: Column64
    size: BySeat16  # each hand's size, going by the counts claimed
    pile_size: Column16  # going by the counts claimed
    next: Column16  # the seat to move; NOBODY once the game is over
    lead: Column16
    passes: Column16  # in a row
    passers: Column16  # one bit for each seat that made those passes; kept only if play goes on once a seat is out
    players_in: Column16  # how many had cards when the turn began
    first_finish: Column16  # under `last-left`, the counter for the way in which the first player went out
    rank: Column16  # of the last claim; 0 before the first
    count: Column16
    last_lie: Column16
    counts: Annotated[Array3D, array_of("i4", len(COUNTERS.names), SEATS, COLUMN_LENGTH)]

    # This turn.
    laid: Column64
    said_rank: Column16
    said_count: Column16  # 0 for a pass, and in a waiting lane
    laid_size: Column16
    moving: Column16
    lie: Column16  # after a call, as a rule file may have judged it
    forced: Column16  # the mover could neither play truly nor pass
    emptied: Column16
    open: Column16  # the play can still be called
    place: BySeat16  # each seat's place in the queue to call
    spotted: Column16  # the seat being asked noticed a miscount
    caller: Column16
    taker: Column16
    takes_all: Column16  # the taker, unless a rule file has given them less than the pile
    drawn: int  # the card that the last pass drew, for the narrator

    # Kept only if a strategy reads them.
    keeps_my_pile: bool
    pile_claims: Column64
    my_pile: BySeat64
    known_out: BySeat64
    keeps_rumoured: bool
    rumoured: BySeat64
    claimed: BySeat64
    keeps_seen: bool
    seen: Annotated[Array3D, array_of("i8", SEATS, SEATS, COLUMN_LENGTH)]  # what a seat saw enter another's hand
    declined: Column16  # one bit for each seat that did not call this turn, for the log
    spotters: Column16

    # Kept only under a rule file that needs them.
    rule_settles_calls: bool
    unshown: Column64  # the cards of a called play that stay face down
    assumed: Column64  # what the claim makes those out to be
    keeps_pile_order: bool
    pile_order: Annotated[Array2D, array_of("i8", MAX_CARDS // 16 + 1, COLUMN_LENGTH)]  # four bits a card, bottom first
    ordered: Column64  # the pile, when its order was last updated

    RULE_COLUMNS = ("unshown", "assumed", "pile_order", "ordered")


block_at: Callable[[int], CheatBlock] = record_at(CheatBlock.layout)


@shared
def shown_by_call(t: CheatBlock, i: int) -> int:
    """Return the cards that a call of this turn's play shows."""
    return t.laid[i] - t.unshown[i]


def set_up(t: CheatBlock, rules: CheatRules, names_read: frozenset[str]) -> None:
    """Fill in a new block's constants, and switch on only the bookkeeping that the strategies' `names_read` need."""
    ranks = [only(rank).bits for rank in rules.ranks]
    pack = [*sorted(ranks * rules.copies), *[only(JOKER).bits] * t.rules.jokers]
    np.asarray(t.pack)[: len(pack)] = pack
    t.deck, t.cards, t.ranks = sum(pack), len(pack), sum(ranks)
    np.asarray(t.first_sizes)[: rules.players + 1] = [*rules.hand_sizes, rules.undealt]
    t.leftover = {"aside": OUT, "pile": PILE, "stock": STOCK}[rules.leftover]
    t.loses_cards = bool(rules.undealt or rules.passes_clear or rules.rule_files)
    t.opening = next((only(rank).bits for rank, name in RANK_NAMES.items() if name == rules.opening_rank), t.ranks)
    t.rule_settles_calls = rules.replaces("cards_shown", "counts_as_lie")
    in_python = any(not fn.compiled for rule in rules.house_rules for fn in rule.decision_fns.values())
    t.keeps_pile_order = in_python or any(rules.may_use("top", "pile_in_order"))  # Python may read any member
    t.keeps_seen = "seen" in names_read
    t.keeps_rumoured = bool({"rumoured", "claimed"} & names_read)
    t.keeps_my_pile = t.keeps_rumoured or bool({"seen", "my_pile", "unseen", "pile_claims"} & names_read)
    t.mover = rules.players - 1
    np.asarray(t.next)[:] = NOBODY
