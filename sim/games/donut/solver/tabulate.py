"""An ordinary strategy as tables, worked out from its own decision functions.

That is exact if it goes only by what a situation holds. The view that it is shown here has nothing else, so a
strategy that looks further is found out, not misjudged.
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
from bluffsim.sim.games.donut.solver.branches import EnumeratingDice, NotEnumerable, chances_of
from bluffsim.sim.games.donut.solver.cfr.infosets import Floats, Infosets
from bluffsim.sim.games.donut.solver.cfr.public_states import NO_CARD, PublicState, TwoPlayerGame
from bluffsim.sim.games.donut.solver.expected_value import SeatTables
from bluffsim.sim.games.donut.view import Player, View
from bluffsim.sim.util.text import quoted

_PAST = {"memory", "last_turn", "history"}
_ANSWERS = {cards.HIGHER: 0, cards.LOWER: 1, cards.SAME: 2, cards.TRUE: 0, cards.LIE: 1}


class _Player:
    """Without the record of their play."""

    def __init__(self, player: Player) -> None:
        self.seat, self.lives = player.seat, player.lives

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Player) and self.seat == other.seat

    def __getattr__(self, name: str) -> Any:
        if name in {field.name for field in fields(Player)}:
            raise NotEnumerable(f"goes by a player's record of {name.replace('_', ' ')}")
        raise AttributeError(name)


class _View:
    """Reads each field from the block when it is first asked for, as the engine would give it."""

    def __init__(self, table: Any, seat: int) -> None:
        self._table, self._seat = table, seat

    def __getattr__(self, name: str) -> Any:
        if name in _PAST:
            raise NotEnumerable(f"goes by view.{name}")
        if name not in {field.name for field in fields(View)}:
            raise AttributeError(name)
        found = KERNELS.readers[name](self._table, 0, self._seat)
        if name == "opponents":
            found = tuple(map(_Player, found))
        vars(self)[name] = _Player(found) if isinstance(found, Player) else found
        return vars(self)[name]


def as_tables(
    two_player: TwoPlayerGame, states: list[PublicState], rules: DonutRules, bot: Bot, report: Callable[[float], None]
) -> tuple[SeatTables, SeatTables]:
    """The strategy in each seat. The duel must keep all cards apart."""
    books = Infosets(states, 0), Infosets(states, 1)
    sides = SeatTables(books[0], books[0].new_tables()), SeatTables(books[1], books[1].new_tables())
    table = KERNELS.new_block(rules)
    table.living[0] = 0b11
    try:
        if bot.barred:
            raise NotEnumerable("plays under a handicap")
        with _stateless(bot):
            for at, state in enumerate(states):
                _lay_out(table, two_player, state)
                speaker, guesser = sides[state.speaker], sides[1 - state.speaker]
                style = two_player.styles[state.turn]
                speaker.infosets.claims(speaker.tables, at)[:] = _claims(table, state, style, bot)[..., None]
                guesser.infosets.guesses(guesser.tables, at)[:] = _guesses(table, state, style, bot)[..., None]
                report((at + 1) / len(states))
    except NotEnumerable as why:
        raise NotSolvableError(
            f"No exact best response can be found, as the strategy {quoted(bot.label)} {why}."
        ) from None
    return sides


@contextmanager
def _stateless(bot: Bot) -> Iterator[None]:
    """Refuse a user's strategy whose answers came from more than its views, and leave its variables as they were."""
    if not (user := next((fn.user for fn in bot.decision_fns.values() if fn.user), None)):
        yield
        return
    with SeatState(user.initial_state, "exact").watched() as has_changed:
        yield
        if has_changed():
            raise NotEnumerable("keeps something between calls, or has random numbers other than the view's")


def _lay_out(table: Any, two_player: TwoPlayerGame, state: PublicState) -> None:
    speaker, guesser = state.speaker, 1 - state.speaker
    table.turns[0], table.speaker[0], table.neighbour[0] = state.turn, speaker, guesser
    table.lives[0] = block.for_seat(state.lives[0], speaker) + block.for_seat(state.lives[1], guesser)
    table.discards[0] = sum(1 << card for card in range(two_player.cards) if card not in state.pool)


def _rows(state: PublicState, style: int) -> list[tuple[int, int]]:
    """The style and value of each row's claim."""
    donuts = [(cards.DONUT, 1), (cards.DONUT, 0)] if len(state.answers) > len(state.claims) else []
    return [*((style, claim) for claim in state.claims), *donuts]


def _claims(table: Any, state: PublicState, style: int, bot: Bot) -> Floats:
    rows, seat = {claim: row for row, claim in enumerate(_rows(state, style))}, state.speaker
    chances = np.zeros((len(state.pool), len(rows)), np.float32)
    for place, card in enumerate(state.pool):
        if state.known not in (NO_CARD, place):
            continue
        table.cards[0], table.style[0], table.claim[0] = block.for_seat(card, seat), style, cards.NO_PLACE
        declares = _ask(table, seat, bot, "declare", bool) if len(rows) > len(state.claims) else {False: 1.0}
        for declared, chance in declares.items():
            table.style[0] = cards.DONUT if declared else style
            for claim, share in _ask(table, seat, bot, "claim", cards.Claim).items():
                if claim.style != table.style[0] or (claim.style, claim.value) not in rows:
                    raise NotEnumerable("can make an illegal claim")
                chances[place, rows[claim.style, claim.value]] += chance * share
    return chances


def _guesses(table: Any, state: PublicState, style: int, bot: Bot) -> Floats:
    seat, (rows, choices, places) = 1 - state.speaker, state.follows.shape
    chances = np.zeros((rows, places, choices), np.float32)
    for row, (table.style[0], table.claim[0]) in enumerate(_rows(state, style)):
        legal = KERNELS.readers["claim"](table, 0, seat).answers
        for place, card in enumerate(state.pool):
            if place == state.known:
                continue
            table.cards[0] = block.for_seat(card, seat)
            for guess, chance in _ask(table, seat, bot, "guess", int).items():
                if guess not in legal:
                    raise NotEnumerable("can make an illegal guess")
                chances[row, place, _ANSWERS[guess]] = chance
    return chances


def _ask(table: Any, seat: int, bot: Bot, decision: str, kind: type) -> dict[Any, float]:
    view: Any = _View(table, seat)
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
