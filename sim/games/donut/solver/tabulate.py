"""Tabulates an ordinary strategy by calling its decision functions, so that a best response can be found.

That is exact if the strategy depends only on the public state and its own card. The view that it gets here has nothing
else, so a strategy that reads more is rejected and not misjudged.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from typing import Any

import numpy as np

from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.isolation.seat_state import SeatState
from bluffsim.sim.engine.solver_protocol import NotSolvableError
from bluffsim.sim.games.donut import cards
from bluffsim.sim.games.donut.binding import KERNELS
from bluffsim.sim.games.donut.kernels import block
from bluffsim.sim.games.donut.rules import DonutRules
from bluffsim.sim.games.donut.solver.cfr.infosets import Floats, Infosets
from bluffsim.sim.games.donut.solver.cfr.public_states import NO_CARD, PublicState, TwoPlayerGame
from bluffsim.sim.games.donut.solver.expected_value import SeatTables
from bluffsim.sim.games.donut.view import Player, View
from bluffsim.sim.util.branches import EnumeratingDice, NotEnumerable, chances_of
from bluffsim.sim.util.text import quoted

_PAST = {"memory", "last_turn", "history"}
_ANSWERS = {cards.HIGHER: 0, cards.LOWER: 1, cards.SAME: 2, cards.TRUE: 0, cards.LIE: 1}


class _Player:
    """A `Player` that raises NotEnumerable if the record of their play is read."""

    def __init__(self, player: Player) -> None:
        self.seat, self.lives = player.seat, player.lives

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Player) and self.seat == other.seat

    def __getattr__(self, name: str) -> Any:
        if name in {field.name for field in fields(Player)}:
            raise NotEnumerable(f"goes by a player's record of {name.replace('_', ' ')}")
        raise AttributeError(name)


class _View:
    """A `View` that reads each field from the block on first use, and raises NotEnumerable for any about the past."""

    def __init__(self, t: Any, seat: int) -> None:
        self._block, self._seat = t, seat

    def __getattr__(self, name: str) -> Any:
        if name in _PAST:
            raise NotEnumerable(f"goes by view.{name}")
        if name not in {field.name for field in fields(View)}:
            raise AttributeError(name)
        value = KERNELS.readers[name](self._block, 0, self._seat)
        if name == "opponents":
            value = tuple(map(_Player, value))
        vars(self)[name] = _Player(value) if isinstance(value, Player) else value
        return vars(self)[name]


def as_tables(
    two_player: TwoPlayerGame, states: list[PublicState], rules: DonutRules, bot: Bot, report: Callable[[float], None]
) -> tuple[SeatTables, SeatTables]:
    """Return the bot's tables for each seat. `two_player` must have been made with `merge=False`."""
    infosets = Infosets(states, 0), Infosets(states, 1)
    sides = SeatTables(infosets[0], infosets[0].new_tables()), SeatTables(infosets[1], infosets[1].new_tables())
    t = KERNELS.new_block(rules)
    t.living[0] = 0b11
    try:
        if bot.barred:
            raise NotEnumerable("plays under a handicap")
        with _stateless(bot):
            for index, state in enumerate(states):
                _set_state(t, two_player, state)
                speaker, guesser = sides[state.speaker], sides[1 - state.speaker]
                style = two_player.styles[state.turn]
                speaker.infosets.claims(speaker.tables, index)[:] = _claims(t, state, style, bot)[..., None]
                guesser.infosets.guesses(guesser.tables, index)[:] = _guesses(t, state, style, bot)[..., None]
                report((index + 1) / len(states))
    except NotEnumerable as reason:
        raise NotSolvableError(
            f"No exact best response can be found, as the strategy {quoted(bot.label)} {reason}."
        ) from None
    return sides


@contextmanager
def _stateless(bot: Bot) -> Iterator[None]:
    """Reject a user's strategy whose answers came from more than its views, and restore its variables afterwards."""
    if not (user := next((fn.user for fn in bot.decision_fns.values() if fn.user), None)):
        yield
        return
    with SeatState(user.initial_state, "exact").watched() as has_changed:
        yield
        if has_changed():
            raise NotEnumerable("keeps something between calls, or has random numbers other than the view's")


def _set_state(t: Any, two_player: TwoPlayerGame, state: PublicState) -> None:
    speaker, guesser = state.speaker, 1 - state.speaker
    t.turns[0], t.speaker[0], t.neighbour[0] = state.turn, speaker, guesser
    t.lives[0] = block.for_seat(state.lives[0], speaker) + block.for_seat(state.lives[1], guesser)
    t.discards[0] = sum(1 << card for card in range(two_player.cards) if card not in state.pool)


def _rows(state: PublicState, style: int) -> list[tuple[int, int]]:
    """Return the style and value of each row's claim."""
    donuts = [(cards.DONUT, 1), (cards.DONUT, 0)] if len(state.answers) > len(state.claims) else []
    return [*((style, claim) for claim in state.claims), *donuts]


def _claims(t: Any, state: PublicState, style: int, bot: Bot) -> Floats:
    rows, seat = {claim: row for row, claim in enumerate(_rows(state, style))}, state.speaker
    chances = np.zeros((len(state.pool), len(rows)), np.float32)
    for place, card in enumerate(state.pool):
        if state.known not in (NO_CARD, place):
            continue
        t.cards[0], t.style[0], t.claim[0] = block.for_seat(card, seat), style, cards.NO_PLACE
        declares = _ask(t, seat, bot, "declare", bool) if len(rows) > len(state.claims) else {False: 1.0}
        for declared, chance in declares.items():
            t.style[0] = cards.DONUT if declared else style
            for claim, share in _ask(t, seat, bot, "claim", cards.Claim).items():
                if claim.style != t.style[0] or (claim.style, claim.value) not in rows:
                    raise NotEnumerable("can make an illegal claim")
                chances[place, rows[claim.style, claim.value]] += chance * share
    return chances


def _guesses(t: Any, state: PublicState, style: int, bot: Bot) -> Floats:
    seat, (rows, choices, places) = 1 - state.speaker, state.follows.shape
    chances = np.zeros((rows, places, choices), np.float32)
    for row, (t.style[0], t.claim[0]) in enumerate(_rows(state, style)):
        legal = KERNELS.readers["claim"](t, 0, seat).answers
        for place, card in enumerate(state.pool):
            if place == state.known:
                continue
            t.cards[0] = block.for_seat(card, seat)
            for guess, chance in _ask(t, seat, bot, "guess", int).items():
                if guess not in legal:
                    raise NotEnumerable("can make an illegal guess")
                chances[row, place, _ANSWERS[guess]] = chance
    return chances


def _ask(t: Any, seat: int, bot: Bot, decision: str, kind: type) -> dict[Any, float]:
    """Return each answer that the bot can give to this decision, with its chance."""
    view: Any = _View(t, seat)
    fn = bot.decision_fns[decision]
    if fn.is_method:
        raise NotEnumerable("is a class, which may go by the past")

    def decide(draws: EnumeratingDice) -> Any:
        view.dice, view.luck = draws, draws.random()
        try:
            answer = fn.function(view)
        except Exception as error:
            raise NotEnumerable(f"raised {type(error).__name__} when its {decision}() was measured") from error
        answer = answer.item() if isinstance(answer, np.generic) else answer
        if type(answer) is not kind:
            raise NotEnumerable(f"can return the wrong kind of thing from {decision}()")
        return answer

    return chances_of(decide)
