"""What a seat may know in Cheat."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.compiler.values import value
from bluffsim.sim.engine.batch.game_kernels import view_rules_class
from bluffsim.sim.engine.batch.rng import Dice
from bluffsim.sim.engine.batch.seats import Seats
from bluffsim.sim.engine.hooks.rule_counters import NO_COUNTERS, Counters
from bluffsim.sim.games.cheat.cards import Cards, Ranks
from bluffsim.sim.games.cheat.rules import CheatRules

if TYPE_CHECKING:

    class Rules(CheatRules):
        max_cards: int

else:
    Rules = view_rules_class(CheatRules, __name__)


@value
class Player:
    """What I know of one player, in this game so far."""

    seat: int  # from 1
    hand_size: int  # under `miscount`, an opponent's is as announced
    seen: Cards  # seen going into that hand and not since claimed or shown; a lie may have taken some away
    rumoured: Cards  # what the piles that they took were said or shown to be, less what they claimed or showed since
    claimed: Ranks  # the ranks that they have claimed, and have not since been heard to pick up
    plays: int
    passes: int
    called: int  # plays that were called
    caught: int  # of those, the lies
    chances: int  # to call
    calls: int
    right_calls: int


@value
class PastTurn:
    """What I know of a turn that is over. Seats count from 1, and 0 is NOBODY."""

    turn: int  # from 1
    mover: int
    rank: int  # as claimed; 0 for a pass
    count: int
    is_lead: bool
    is_last_play: bool
    laid: Cards  # if I laid them or they were shown; else none
    spotted_miscount: bool  # by me
    declined: Seats  # those who were asked, and did not call
    caller: int
    shown: Cards  # none without a call
    caught: bool  # the call showed a lie
    taker: int  # of the pile, or of what a rule file gave them of it

    @property
    def passed(self) -> bool:
        return self.count == 0

    @property
    def called(self) -> bool:
        return self.caller != 0


@value
class Move:
    """Cards that changed places, other than by being played. A place is a seat, PILE, STOCK or OUT."""

    turn: int  # 0 before the first
    source: int
    target: int
    count: int  # under `miscount`, a whole pile that I did not see is as announced
    cards: Cards  # if I saw them; else none


@dataclass(frozen=True)
class View:
    """All that a strategy is told. In `doubt`, the play in question is already on the pile."""

    hand: Cards
    allowed: Ranks  # what the mover may claim this turn
    may_pass: bool
    is_lead: bool
    rank: int  # of the last claim, which in `doubt` is the one in question; 0 before the first
    count: int  # of the last claim
    is_last_play: bool  # the play in question emptied the mover's hand
    spotted_miscount: bool
    pile_size: int  # under `miscount`, as announced
    my_pile: Cards  # what I put in the pile, and know to be there still
    pile_claims: Cards  # what the cards in the pile were claimed to be, up to 15 of a rank
    unseen: Cards  # every card but those in my hand, those in `my_pile`, and those that I know to be out of play
    in_play: Ranks  # the pack's, but for those removed under `discard_fours`
    passes: int  # in a row, before this turn
    turn: int  # from 1
    me: Player
    mover: Player
    opponents: tuple[Player, ...]  # clockwise from my left
    rules: Rules
    luck: float  # one random number from 0 up to 1
    dice: Dice
    memory: NDArray[np.float64]  # mine alone; zeros at the start of each game
    stock_size: int = 0
    counters: Counters = NO_COUNTERS  # that rule files keep
    history: tuple[PastTurn, ...] = field(default=(), repr=False)  # the last 5,000 turns, the oldest first
    moves: tuple[Move, ...] = field(default=(), repr=False)  # likewise
