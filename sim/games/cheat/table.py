"""The `Table` through which a rule file reads and changes a game of Cheat. `hooks.py` carries out its actions."""

from bluffsim.sim.compiler.bits import as_int64
from bluffsim.sim.compiler.jit import shared
from bluffsim.sim.compiler.sequences import allocating_method, compiled_method
from bluffsim.sim.compiler.values import value
from bluffsim.sim.engine.batch.block import NOBODY
from bluffsim.sim.engine.choices.table import ChoiceTable, compile_choices_for
from bluffsim.sim.engine.hooks.dispatch import FIRST_ACTION, SHOWING, run_action
from bluffsim.sim.engine.hooks.outcome import Outcome, encode_outcome, end_game
from bluffsim.sim.engine.hooks.rule_table import (
    RuleTable,
    block_getter,
    index_of,
    lane_of,
    only_in,
    raise_wrong_step,
    raises_usage_error,
    step_of,
)
from bluffsim.sim.games.cheat.binding import view_rules
from bluffsim.sim.games.cheat.cards import Cards, Ranks, only
from bluffsim.sim.games.cheat.kernels import block as b
from bluffsim.sim.games.cheat.kernels.block import ENDED, OUT, PILE, STOCK, CheatBlock, shown_by_call
from bluffsim.sim.games.cheat.kernels.counting import leader_of
from bluffsim.sim.games.cheat.kernels.going_out import last_left_winner
from bluffsim.sim.games.cheat.kernels.moves import cards_in
from bluffsim.sim.games.cheat.kernels.pile_order import rank_at
from bluffsim.sim.games.cheat.view import Rules

MOVING = FIRST_ACTION
PLACE_NAMES = {PILE: "the pile", STOCK: "the stock", OUT: "the cards out of play"}

_block = block_getter(CheatBlock)


@shared
def turn_of(t: CheatBlock, i: int, step: int) -> int:
    """Return the number of the turn that this step belongs to, which is 0 before the first."""
    return t.turns[i] + (step > b.FIRST_MOVER)


@shared
def printed_winner(t: CheatBlock, i: int) -> int:
    """Return the winner by the settings: usually the first seat with no cards, from the mover clockwise, or NOBODY.

    If a rule has ended the game, return the outcome that it named.
    """
    if t.ended_by_rule[i] == ENDED:
        return t.winner[i]
    if t.rules.last_left:
        return last_left_winner(t, i)
    winner = NOBODY
    for step in range(t.players - 1, -1, -1):
        seat = t.mover + step - (t.players if t.mover + step >= t.players else 0)
        winner = winner if t.hand[seat, i] else seat
    return winner


@shared
def next_in(t: CheatBlock, i: int) -> int:
    """Return the seat that moves next by the settings or, if it is out, the first seat on its left that is in."""
    for seats_along in range(t.players):
        seat = (t.next[i] + seats_along) % t.players
        if t.hand[seat, i]:
            return seat
    return as_int64(t.next[i])


@raises_usage_error
def _refuse_cards(cards: Cards, place: int, held: Cards, shows: bool) -> str:
    verb = "shows" if shows else "moves"
    return f"{verb} {cards} from {PLACE_NAMES.get(place, f'seat {place + 1}')}, where there is {held or 'nothing'}"


@raises_usage_error
def _refuse_stock() -> str:
    return "shows cards from STOCK, but a view has no place for those. Give them to table.ask as a fact"


@shared
def _place(t: CheatBlock, place: int) -> int:
    """Convert a place as a rule file names it, with seats from 1, to the block's numbering."""
    return place | 0 if OUT <= place <= PILE else index_of(t, place)


@value
class Table(RuleTable, ChoiceTable):
    """One game of Cheat as a rule file sees it, with every card face up. Seats count from 1.

    The steps come in this order: `after_deal` and `first_mover` once, and then in each turn `allowed_ranks`,
    `cards_shown`, `counts_as_lie`, `taker`, `cards_taken`, `after_turn`, `winner` and `next_mover`. Some members can be
    used only in the steps that they name.
    """

    @property
    def _own_block(self) -> CheatBlock:
        return _block(self)

    @property
    def rules(self) -> Rules:
        """The settings of this game."""
        return view_rules(_block(self).rules)

    @property
    def turn(self) -> int:
        """The number of this turn, from 1. It is 0 before the first turn."""
        return turn_of(_block(self), lane_of(self), step_of(self))

    def left_of(self, seat: int) -> int:
        """Return the next seat clockwise from `seat`, even if it has no cards."""
        return (index_of(_block(self), seat) + 1) % _block(self).players + 1

    def right_of(self, seat: int) -> int:
        """Return the next seat anticlockwise from `seat`, even if it has no cards."""
        return (index_of(_block(self), seat) - 1) % _block(self).players + 1

    def hand(self, seat: int) -> Cards:
        """Return the cards that this seat holds."""
        return Cards(_block(self).hand[index_of(_block(self), seat), lane_of(self)])

    @property
    def pile(self) -> Cards:
        """The cards in the pile."""
        return Cards(_block(self).pile[lane_of(self)])

    def top(self, count: int) -> Cards:
        """Return the top `count` cards of the pile, or all of it if it has no more than that."""
        size, cards = len(self.pile), 0
        for height in range(max(size - count | 0, 0), size):
            cards += only(rank_at(_block(self), lane_of(self), height)).bits
        return Cards(cards)

    @allocating_method
    def pile_in_order(self) -> list[int]:
        """Return the ranks of the pile's cards, from the top down. Cards laid together lie in a random order."""
        return [rank_at(_block(self), lane_of(self), height) for height in range(len(self.pile) - 1, -1, -1)]

    @property
    def stock(self) -> Cards:
        """The cards in the stock."""
        return Cards(_block(self).stock[lane_of(self)])

    @property
    def out(self) -> Cards:
        """The cards that are out of play, not counting the ranks that `discard_fours` has removed."""
        return Cards(_block(self).out[lane_of(self)])

    @property
    def in_play(self) -> Ranks:
        """The ranks of the pack, without those that `discard_fours` has removed."""
        return Ranks(_block(self).in_play[lane_of(self)])

    @property
    def leader(self) -> int:
        """The seat with the fewest cards, or NOBODY if there is a tie. Once a seat has first place, it is that one."""
        return leader_of(_block(self), lane_of(self)) + 1

    @property
    def mover(self) -> int:
        """The seat whose turn it is. Before the first turn, it is seat 1."""
        return _block(self).mover + 1

    @property
    def rank(self) -> int:
        """The rank of the last claim, or 0 before the first claim."""
        return as_int64(_block(self).rank[lane_of(self)])

    @property
    def count(self) -> int:
        """The number of cards in the last claim, or 0 before the first claim."""
        return as_int64(_block(self).count[lane_of(self)])

    @property
    def passes(self) -> int:
        """The number of passes in a row since the last play."""
        return as_int64(_block(self).passes[lane_of(self)])

    @property
    def allowed(self) -> Ranks:
        """The ranks that the mover may claim. Use it from `allowed_ranks` on."""
        only_in(self, b.ALLOWED_RANKS, b.NEXT_MOVER)
        return Ranks(_block(self).allowed[lane_of(self)])

    @property
    def is_lead(self) -> bool:
        """Whether this turn is a lead, which follows no earlier claim. Use it from `allowed_ranks` to `cards_taken`."""
        only_in(self, b.ALLOWED_RANKS, b.CARDS_TAKEN)
        return _block(self).lead[lane_of(self)] != 0

    @property
    def laid(self) -> Cards:
        """The cards laid this turn, or no cards for a pass. Use it from `cards_shown` on."""
        only_in(self, b.CARDS_SHOWN, b.NEXT_MOVER)
        return Cards(_block(self).laid[lane_of(self)])

    @property
    def shown(self) -> Cards:
        """The cards that this turn's call showed, or no cards if nobody called. Use it from `counts_as_lie` on."""
        only_in(self, b.COUNTS_AS_LIE, b.NEXT_MOVER)
        return Cards(shown_by_call(_block(self), lane_of(self)) if self.caller else 0)

    @property
    def was_lie(self) -> bool:
        """Whether this turn's play was a lie, called or not. Use it from `cards_shown` on.

        Once `cards_shown` or `counts_as_lie` has settled a call, it is their verdict.
        """
        only_in(self, b.CARDS_SHOWN, b.NEXT_MOVER)
        return _block(self).lie[lane_of(self)] != 0

    @property
    def caller(self) -> int:
        """The seat that called this turn's play, or NOBODY. Use it from `cards_shown` on."""
        only_in(self, b.CARDS_SHOWN, b.NEXT_MOVER)
        return _block(self).caller[lane_of(self)] + 1

    @property
    def taker(self) -> int:
        """The seat that takes cards after this turn's call, or NOBODY. Use it from `taker` on."""
        only_in(self, b.TAKER, b.NEXT_MOVER)
        return _block(self).taker[lane_of(self)] + 1

    @property
    def winner(self) -> int:
        """The first seat with no cards, from the mover clockwise, or NOBODY. Use it in `after_turn` and `winner`.

        Under `play_until=last-left` it is NOBODY until one player is left, and then the seat that went out first.
        """
        only_in(self, b.AFTER_TURN, b.WINNER)
        return printed_winner(_block(self), lane_of(self)) + 1

    @property
    def next_mover(self) -> int:
        """The seat that moves next by the settings, skipping seats that are out. Use it from `after_turn` on."""
        only_in(self, b.AFTER_TURN, b.NEXT_MOVER)
        return next_in(_block(self), lane_of(self)) + 1

    def move(self, cards: Cards, source: int, target: int, shown: bool = False) -> None:
        """Move cards from `source` to `target`, each a seat, PILE, STOCK or OUT. Use it in `after_deal` and
        `after_turn`.

        Only a player who gives or gets the cards sees them, unless they are `shown` to all. To show cards without
        moving them, give the same seat twice, with `shown=True`.
        """
        t, i = _block(self), lane_of(self)
        if step_of(self) not in (b.AFTER_DEAL, b.AFTER_TURN):
            raise_wrong_step()
        source, target = _place(t, source), _place(t, target)
        held = Cards(cards_in(t, i, source))
        if cards - held or cards.bits < 0:
            _refuse_cards(cards, source, held, False)
        if cards and (source != target or (shown and source >= 0)):
            run_action(t, MOVING, i, cards.bits, source, target, 1 if shown else 0)

    def show(self, cards: Cards, source: int, to: int) -> None:
        """Show cards of `source`, which is a seat, PILE or OUT, to the seat `to` alone. They stay where they are.

        That seat's view then has them in a player's `seen` or in `my_pile`, or leaves them out of `unseen`.
        """
        t, i = _block(self), lane_of(self)
        source, seat = _place(t, source), index_of(t, to)
        held = Cards(cards_in(t, i, source))
        if source == STOCK:
            _refuse_stock()
        if cards - held or cards.bits < 0:
            _refuse_cards(cards, source, held, True)
        if cards and source != seat:
            run_action(t, SHOWING, i, cards.bits, source, seat, 0)

    def end(self, winner: Outcome) -> None:
        """End the game. Use it in `after_turn`.

        Give the winning seat, a list of seats that win together, a dict of each seat's place, or NOBODY or DRAW for a
        draw.
        """
        only_in(self, b.AFTER_TURN, b.AFTER_TURN)
        end_game(_block(self), lane_of(self), winner)

    def __repr__(self) -> str:
        hands = ", ".join(f"seat {seat}: {self.hand(seat) or 'nothing'}" for seat in self.seats)
        return f"Table(turn {self.turn}, {hands}, pile: {self.pile or 'nothing'})"


def _end(table: Table, outcome: Outcome) -> int:
    """Encode what the step `winner` returns. Compiled code calls it, from each `return` that has been rewritten."""
    return encode_outcome(outcome, _block(table), True)


compiled_method(Table, "_end", _end)
compile_choices_for(Table)
