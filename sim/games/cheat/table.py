"""What a rule file is given in Cheat."""

from bluffsim.sim.compiler.bits import as_int64
from bluffsim.sim.compiler.jit import shared
from bluffsim.sim.compiler.values import value
from bluffsim.sim.engine.batch.block import NOBODY
from bluffsim.sim.engine.hooks.dispatch import FIRST_ACTION, run_action
from bluffsim.sim.engine.hooks.rule_table import (
    RuleTable,
    block_getter,
    end_game,
    index_of,
    lane_of,
    only_in,
    raises_usage_error,
    refuse_now,
    step_of,
)
from bluffsim.sim.games.cheat.binding import view_rules
from bluffsim.sim.games.cheat.cards import Cards, Ranks
from bluffsim.sim.games.cheat.kernels import block as b
from bluffsim.sim.games.cheat.kernels.block import OUT, PILE, STOCK, CheatBlock
from bluffsim.sim.games.cheat.kernels.counting import leader_of
from bluffsim.sim.games.cheat.kernels.moves import cards_in
from bluffsim.sim.games.cheat.view import Rules

MOVING = FIRST_ACTION
EMPTIED, ENDED = 1, 2  # in `ruled`: a rule has emptied a hand, which it may yet refill; or has named the outcome
PLACE_NAMES = {PILE: "the pile", STOCK: "the stock", OUT: "the cards out of play"}

_block = block_getter(CheatBlock)


@shared
def turn_of(t: CheatBlock, i: int, step: int) -> int:
    return t.turns[i] + (step > b.FIRST_MOVER)


@shared
def printed_winner(t: CheatBlock, i: int) -> int:
    """Whoever has no cards: the mover first, and then clockwise."""
    if t.ended_by_rule[i] == ENDED:
        return t.winner[i]
    winner = NOBODY
    for step in range(t.players - 1, -1, -1):
        seat = t.mover + step - (t.players if t.mover + step >= t.players else 0)
        winner = winner if t.hand[seat, i] else seat
    return winner


@shared
def next_in(t: CheatBlock, i: int) -> int:
    """Whose turn is next by the settings. If that seat is out, it is the first on its left that is in."""
    for seats_along in range(t.players):
        seat = (t.next[i] + seats_along) % t.players
        if t.hand[seat, i]:
            return seat
    return as_int64(t.next[i])


@raises_usage_error
def _refuse_cards(cards: Cards, place: int, held: Cards) -> str:
    return f"moves {cards} from {PLACE_NAMES.get(place, f'seat {place + 1}')}, where there is {held or 'nothing'}"


@shared
def _place(t: CheatBlock, place: int) -> int:
    return place | 0 if OUT <= place <= PILE else index_of(t, place)


@value
class Table(RuleTable):
    """One game of Cheat, with every card face up. Seats count from 1."""

    @property
    def _own_block(self) -> CheatBlock:
        return _block(self)

    @property
    def rules(self) -> Rules:
        return view_rules(_block(self).rules)

    @property
    def turn(self) -> int:
        """From 1, and 0 before the first."""
        return turn_of(_block(self), lane_of(self), step_of(self))

    def left_of(self, seat: int) -> int:
        return (index_of(_block(self), seat) + 1) % _block(self).players + 1

    def right_of(self, seat: int) -> int:
        return (index_of(_block(self), seat) - 1) % _block(self).players + 1

    def hand(self, seat: int) -> Cards:
        return Cards(_block(self).hand[index_of(_block(self), seat), lane_of(self)])

    @property
    def pile(self) -> Cards:
        return Cards(_block(self).pile[lane_of(self)])

    @property
    def stock(self) -> Cards:
        return Cards(_block(self).stock[lane_of(self)])

    @property
    def out(self) -> Cards:
        """Out of play, but for the ranks that `discard_fours` has removed."""
        return Cards(_block(self).out[lane_of(self)])

    @property
    def in_play(self) -> Ranks:
        return Ranks(_block(self).in_play[lane_of(self)])

    @property
    def leader(self) -> int:
        """Whoever alone has the fewest cards, or NOBODY."""
        return leader_of(_block(self), lane_of(self)) + 1

    @property
    def mover(self) -> int:
        """Seat 1, before the first turn."""
        return _block(self).mover + 1

    @property
    def rank(self) -> int:
        """Of the last claim; 0 before the first."""
        return as_int64(_block(self).rank[lane_of(self)])

    @property
    def count(self) -> int:
        """Of the last claim; 0 before the first."""
        return as_int64(_block(self).count[lane_of(self)])

    @property
    def passes(self) -> int:
        """In a row."""
        return as_int64(_block(self).passes[lane_of(self)])

    @property
    def allowed(self) -> Ranks:
        """What the mover may claim. From `allowed_ranks` on."""
        only_in(self, b.ALLOWED_RANKS, b.NEXT_MOVER)
        return Ranks(_block(self).allowed[lane_of(self)])

    @property
    def is_lead(self) -> bool:
        """Of this turn. From `allowed_ranks` to `cards_taken`."""
        only_in(self, b.ALLOWED_RANKS, b.CARDS_TAKEN)
        return _block(self).lead[lane_of(self)] != 0

    @property
    def laid(self) -> Cards:
        """This turn; none for a pass. From `taker` on."""
        only_in(self, b.TAKER, b.NEXT_MOVER)
        return Cards(_block(self).laid[lane_of(self)])

    @property
    def was_lie(self) -> bool:
        """This turn's play, called or not. From `taker` on."""
        only_in(self, b.TAKER, b.NEXT_MOVER)
        return _block(self).lie[lane_of(self)] != 0

    @property
    def caller(self) -> int:
        """This turn's, or NOBODY. From `taker` on."""
        only_in(self, b.TAKER, b.NEXT_MOVER)
        return _block(self).caller[lane_of(self)] + 1

    @property
    def taker(self) -> int:
        """Who takes cards after this turn's call, or NOBODY. From `taker` on."""
        only_in(self, b.TAKER, b.NEXT_MOVER)
        return _block(self).taker[lane_of(self)] + 1

    @property
    def winner(self) -> int:
        """Whoever has no cards, the mover first; or NOBODY. In `after_turn` and `winner`."""
        only_in(self, b.AFTER_TURN, b.WINNER)
        return printed_winner(_block(self), lane_of(self)) + 1

    @property
    def next_mover(self) -> int:
        """By the settings, passing over those who are out. From `after_turn` on."""
        only_in(self, b.AFTER_TURN, b.NEXT_MOVER)
        return next_in(_block(self), lane_of(self)) + 1

    def move(self, cards: Cards, source: int, target: int, shown: bool = False) -> None:
        """Each place is a seat, PILE, STOCK or OUT. In `after_deal` and `after_turn`.

        Only a player who gives or gets the cards sees them, unless they are `shown` to all. From a seat to itself,
        they are only shown.
        """
        t, i = _block(self), lane_of(self)
        if step_of(self) not in (b.AFTER_DEAL, b.AFTER_TURN):
            refuse_now()
        source, target = _place(t, source), _place(t, target)
        held = Cards(cards_in(t, i, source))
        if cards - held or cards.bits < 0:
            _refuse_cards(cards, source, held)
        if cards and (source != target or (shown and source >= 0)):
            run_action(t, MOVING, i, cards.bits, source, target, 1 if shown else 0)

    def end(self, winner: int) -> None:
        """With NOBODY or DRAW, the game is drawn. In `after_turn`."""
        only_in(self, b.AFTER_TURN, b.AFTER_TURN)
        end_game(_block(self), lane_of(self), winner)

    def __repr__(self) -> str:
        hands = ", ".join(f"seat {seat}: {self.hand(seat) or 'nothing'}" for seat in self.seats)
        return f"Table(turn {self.turn}, {hands}, pile: {self.pile or 'nothing'})"
