"""The `Table` through which a rule file reads and changes a game of Dog Hat Donut.

`hooks.py` carries out its actions.
"""

from typing import Any

from bluffsim.sim.compiler.bits import as_int64, highest_bit, lowest_bit
from bluffsim.sim.compiler.jit import shared
from bluffsim.sim.compiler.sequences import compiled_method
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
from bluffsim.sim.games.donut.binding import card, claim, view_rules
from bluffsim.sim.games.donut.cards import Card, Cards, Claim, believes
from bluffsim.sim.games.donut.kernels import block as b
from bluffsim.sim.games.donut.kernels.block import DonutBlock, deck_of, of_seat
from bluffsim.sim.games.donut.kernels.counting import leader_of
from bluffsim.sim.games.donut.kernels.seats import is_over, left_of
from bluffsim.sim.games.donut.view import Rules

LOSING, GAINING = FIRST_ACTION, FIRST_ACTION + 1

_block = block_getter(DonutBlock)


@shared
def turn_of(t: DonutBlock, i: int, step: int) -> int:
    """Return the number of the turn that this step belongs to, which is 0 before the first."""
    return t.turns[i] + (b.STYLE <= step <= b.LIVES_LOST)


@shared
def speaker_of(t: DonutBlock, i: int, step: int) -> int:
    """Return the speaker of the turn that this step belongs to."""
    return t.last_speaker[i] if step >= b.AFTER_TURN else t.speaker[i]


@shared
def printed_winner(t: DonutBlock, i: int) -> int:
    """Return the winner by the printed rules, or NOBODY. If a rule has ended the game, return its outcome."""
    return t.winner[i] if t.ended_by_rule[i] else lowest_bit(t.living[i]) if is_over(t, i) else NOBODY


@shared
def _was_wrong(t: DonutBlock, i: int, seat: int) -> bool:
    return of_seat(t.responses[i], seat) not in (0, as_int64(t.right_answer[i]))


@shared
def printed_loss(t: DonutBlock, i: int, seat: int) -> int:
    """Return the lives that the settings take from this seat for this turn's claim."""
    if seat == t.speaker[i]:
        return min(t.right_responses[i], t.players if t.rules.speaker_loses_each else 1)
    return 1 if _was_wrong(t, i, seat) else 0


@shared
def _lost(t: DonutBlock, i: int, seat: int) -> int:
    return max(of_seat(t.lives_before[i], seat) - of_seat(t.lives[i], seat), 0)


@raises_usage_error
def _refuse_lives(lives: int) -> str:
    return f"names {lives} lives, but that cannot be under 0"


@shared
def _change_lives(table: Any, opcode: int, seat: int, lives: int) -> None:
    if step_of(table) not in (b.AFTER_DEAL, b.AFTER_TURN):
        raise_wrong_step()
    if lives < 0:
        _refuse_lives(lives)
    run_action(_block(table), opcode, lane_of(table), index_of(_block(table), seat), lives | 0, 0, 0)


@value
class Table(RuleTable, ChoiceTable):
    """One game of Dog Hat Donut as a rule file sees it, with every card face up. Seats count from 1.

    The steps come in this order: `after_deal` and `first_speaker` once, and then in each turn `style`, `responder`,
    `lives_lost`, `after_turn`, `winner` and `next_speaker`. Some members can be used only in the steps that they name.
    """

    @property
    def _own_block(self) -> DonutBlock:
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
        """Return the nearest seat clockwise from `seat` that is still in."""
        living = _block(self).living[lane_of(self)]
        later = living & -(2 << index_of(_block(self), seat))
        return lowest_bit(later if later else living) + 1

    def right_of(self, seat: int) -> int:
        """Return the nearest seat anticlockwise from `seat` that is still in."""
        living = _block(self).living[lane_of(self)]
        earlier = living & (1 << index_of(_block(self), seat)) - 1
        return highest_bit(earlier if earlier else living) + 1

    def lives(self, seat: int) -> int:
        """Return how many lives this seat has."""
        return of_seat(_block(self).lives[lane_of(self)], index_of(_block(self), seat))

    def starting_lives(self, seat: int) -> int:
        """Return how many lives the settings give this seat at the start."""
        return of_seat(_block(self).first_lives, index_of(_block(self), seat))

    def card(self, seat: int) -> Card:
        """Return the card that this seat holds. For a player who is out it is no card, which is false."""
        return card(_block(self), lane_of(self), index_of(_block(self), seat))

    @property
    def discards(self) -> Cards:
        """The cards discarded since the last shuffle."""
        return Cards(_block(self).discards[lane_of(self)], deck_of(_block(self)))

    @property
    def leader(self) -> int:
        """The seat with the most lives, or NOBODY if there is a tie."""
        return leader_of(_block(self), lane_of(self)) + 1

    @property
    def speaker(self) -> int:
        """The seat that speaks this turn. Before the first turn, it is the first seat that is in."""
        return speaker_of(_block(self), lane_of(self), step_of(self)) + 1

    @property
    def responder(self) -> int:
        """The seat that must respond this turn. Use it from `style` on."""
        only_in(self, b.STYLE, b.NEXT_SPEAKER)
        return _block(self).neighbour[lane_of(self)] + 1

    @property
    def style(self) -> int:
        """This turn's style, which is DONUT once a Donut Round is declared. Use it from `style` on."""
        only_in(self, b.STYLE, b.NEXT_SPEAKER)
        return as_int64(_block(self).style[lane_of(self)])

    @property
    def claim(self) -> Claim:
        """This turn's claim. Use it from `lives_lost` on."""
        only_in(self, b.LIVES_LOST, b.NEXT_SPEAKER)
        return claim(_block(self), lane_of(self))

    @property
    def shown(self) -> Card:
        """The card that this turn's claim was about. Use it from `lives_lost` on."""
        only_in(self, b.LIVES_LOST, b.NEXT_SPEAKER)
        return Card(_block(self).shown[lane_of(self)], deck_of(_block(self)))

    @property
    def was_lie(self) -> bool:
        """Whether this turn's claim was a lie. Use it from `lives_lost` on."""
        only_in(self, b.LIVES_LOST, b.NEXT_SPEAKER)
        return not believes(_block(self).right_answer[lane_of(self)])

    def answer(self, seat: int) -> int:
        """Return this seat's response this turn, or 0 if it gave none. Use it from `lives_lost` on."""
        only_in(self, b.LIVES_LOST, b.NEXT_SPEAKER)
        return of_seat(_block(self).responses[lane_of(self)], index_of(_block(self), seat))

    def was_right(self, seat: int) -> bool:
        """Return whether this seat gave the right response this turn. Use it from `lives_lost` on."""
        only_in(self, b.LIVES_LOST, b.NEXT_SPEAKER)
        t, i = _block(self), lane_of(self)
        return of_seat(t.responses[i], index_of(t, seat)) == t.right_answer[i]

    def loss(self, seat: int) -> int:
        """Return the lives that the settings would take from this seat. Use it in `lives_lost`."""
        only_in(self, b.LIVES_LOST, b.LIVES_LOST)
        return printed_loss(_block(self), lane_of(self), index_of(_block(self), seat))

    def lost(self, seat: int) -> int:
        """Return how many fewer lives this seat has than when the turn began. Use it from `after_turn` on."""
        only_in(self, b.AFTER_TURN, b.NEXT_SPEAKER)
        return _lost(_block(self), lane_of(self), index_of(_block(self), seat))

    @property
    def loser(self) -> int:
        """The first seat to lose a life this turn, or NOBODY. Use it from `after_turn` on."""
        only_in(self, b.AFTER_TURN, b.NEXT_SPEAKER)
        t, i = _block(self), lane_of(self)
        speaker, responder, other = t.last_speaker[i], NOBODY, NOBODY
        for step in range(t.players - 1, 0, -1):
            seat = left_of(speaker, step, t.players)
            lost = _lost(t, i, seat) > 0
            responder, other = seat if lost & _was_wrong(t, i, seat) else responder, seat if lost else other
        return (responder if responder != NOBODY else speaker if _lost(t, i, speaker) else other) + 1

    @property
    def winner(self) -> int:
        """The last seat still in, or the winner of a Donut Round, or NOBODY. Use it in `after_turn` and `winner`."""
        only_in(self, b.AFTER_TURN, b.WINNER)
        return printed_winner(_block(self), lane_of(self)) + 1

    @property
    def next_speaker(self) -> int:
        """The seat that speaks next by the settings. Use it in `winner` and `next_speaker`."""
        only_in(self, b.WINNER, b.NEXT_SPEAKER)
        return _block(self).speaker[lane_of(self)] + 1

    def lose_life(self, seat: int, lives: int = 1) -> None:
        """Take lives from this seat. Use it in `after_deal` and `after_turn`."""
        _change_lives(self, LOSING, seat, lives)

    def gain_life(self, seat: int, lives: int = 1) -> None:
        """Give this seat lives. Use it in `after_deal` and `after_turn`.

        A player who was out comes back in, and draws a card. If only one was left, the game then goes on.
        """
        _change_lives(self, GAINING, seat, lives)

    def show(self, seat: int, to: int) -> None:
        """Show the card that `seat` holds to the seat `to` alone, whose `view.seen` has it until it is discarded."""
        t = _block(self)
        holder, viewer = index_of(t, seat), index_of(t, to)
        if self.card(seat) and holder != viewer:
            run_action(t, SHOWING, lane_of(self), holder, viewer, 0, 0)

    def end(self, winner: Outcome) -> None:
        """End the game. Use it in `after_turn`.

        Give the winning seat, a list of seats that win together, a dict of each seat's place, or NOBODY or DRAW for a
        draw.
        """
        only_in(self, b.AFTER_TURN, b.AFTER_TURN)
        end_game(_block(self), lane_of(self), winner)

    def __repr__(self) -> str:
        seats = ", ".join(f"seat {seat}: {self.lives(seat)} lives, {self.card(seat)}" for seat in self.seats)
        return f"Table(turn {self.turn}, {seats})"


def _end(table: Table, outcome: Outcome) -> int:
    """Encode what the step `winner` returns. Compiled code calls it, from each `return` that has been rewritten."""
    return encode_outcome(outcome, _block(table), True)


compiled_method(Table, "_end", _end)
compile_choices_for(Table)
