"""The `View` that a Cheat strategy is given, and the records in it. `binding.py` reads each field from a game."""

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
    """What you know about one player, from this game so far.

    Attributes:
        seat: The player's seat, from 1.
        hand_size: How many cards they hold. Under `miscount`, an opponent's size follows the counts that were claimed.
        seen: The cards that you saw go into their hand, or that a rule showed you there, and that they have not claimed
            or shown since. They may have shed some in a lie. For yourself, it is your hand.
        rumoured: What the piles that they took were claimed or shown to hold, less what they have claimed or shown
            since.
        claimed: The ranks that they have claimed, and are not rumoured to have picked up since.
        plays: How many times they laid cards.
        passes: How many times they passed.
        called: How many of their plays were called.
        caught: How many of those called plays were lies.
        chances: How many times they were asked whether to call.
        calls: How many times they called.
        right_calls: How many of their calls caught a lie.
    """

    seat: int
    hand_size: int
    seen: Cards
    rumoured: Cards
    claimed: Ranks
    plays: int
    passes: int
    called: int
    caught: int
    chances: int
    calls: int
    right_calls: int


@value
class PastTurn:
    """What you know about a finished turn.

    Seats count from 1, and 0 is NOBODY.

    Attributes:
        turn: The number of the turn, from 1.
        mover: The seat that played or passed.
        rank: The rank claimed, or 0 for a pass.
        count: The number of cards claimed, or 0 for a pass.
        is_lead: Whether the turn was a lead, which follows no earlier claim.
        is_last_play: Whether the play emptied the mover's hand.
        laid: The cards laid, if you laid them. Otherwise it has those that a call showed.
        spotted_miscount: Whether you noticed that the count was wrong.
        declined: The seats that were asked whether to call, and did not.
        caller: The seat that called, or NOBODY.
        shown: The cards that the call showed. It is empty if nobody called.
        caught: Whether the call showed a lie, or a play that a rule file counts as one.
        taker: The seat that took the pile, or the part of it that a rule file gave them; or NOBODY.
    """

    turn: int
    mover: int
    rank: int
    count: int
    is_lead: bool
    is_last_play: bool
    laid: Cards
    spotted_miscount: bool
    declined: Seats
    caller: int
    shown: Cards
    caught: bool
    taker: int

    @property
    def passed(self) -> bool:
        """Whether the mover passed."""
        return self.count == 0

    @property
    def called(self) -> bool:
        """Whether anybody called the play."""
        return self.caller != 0


@value
class Move:
    """Cards that changed places other than by being played, as when a player takes the pile.

    Attributes:
        turn: The number of the turn, or 0 before the first.
        source: Where the cards came from: a seat, PILE, STOCK or OUT.
        target: Where the cards went: a seat, PILE, STOCK or OUT.
        count: How many cards moved. Under `miscount`, a whole pile that you did not see has its claimed size.
        cards: The cards, if you saw them. Otherwise it is empty.
    """

    turn: int
    source: int
    target: int
    count: int
    cards: Cards


@dataclass(frozen=True)
class View:
    """Everything that your seat knows when it decides.

    In `doubt`, the play in question is already on the pile.

    Attributes:
        hand: Your cards.
        allowed: The ranks that the mover may claim this turn.
        may_pass: Whether the mover may pass this turn.
        is_lead: Whether this turn is a lead, which follows no earlier claim.
        rank: The rank of the last claim, or 0 before the first. In `doubt`, that is the claim in question.
        count: The number of cards in the last claim.
        is_last_play: Whether the play in question emptied the mover's hand.
        spotted_miscount: Whether you noticed that the play in question has the wrong number of cards.
        pile_size: How many cards are in the pile. Under `miscount`, it follows the counts that were claimed.
        my_pile: The cards that you put in the pile, or that a rule showed you there, and know are still there.
        pile_claims: What the cards in the pile were claimed to be, up to 15 of a rank.
        unseen: Every card except those in your hand, those in `my_pile`, and those that you know are out of play.
        in_play: The ranks of the pack, without those that `discard_fours` has removed.
        passes: The number of passes in a row before this turn.
        turn: The number of this turn, from 1.
        me: Your own record.
        mover: The player whose turn it is.
        opponents: The other players, clockwise from your left.
        rules: The settings of this game.
        luck: One random number, from 0 up to but not including 1.
        dice: A source of more random numbers.
        memory: An array for your own notes, which holds zeros at the start of each game.
        stock_size: How many cards are in the stock.
        counters: The counters that rule files keep.
        players_in: How many players had cards when this turn began. It is below `rules.players` only if the game goes
            on after a player is out.
        history: The last 5,000 turns, oldest first.
        moves: The last 5,000 times that cards moved other than by being played, oldest first.
    """

    hand: Cards
    allowed: Ranks
    may_pass: bool
    is_lead: bool
    rank: int
    count: int
    is_last_play: bool
    spotted_miscount: bool
    pile_size: int
    my_pile: Cards
    pile_claims: Cards
    unseen: Cards
    in_play: Ranks
    passes: int
    turn: int
    me: Player
    mover: Player
    opponents: tuple[Player, ...]
    rules: Rules
    luck: float
    dice: Dice
    memory: NDArray[np.float64]
    stock_size: int = 0
    counters: Counters = NO_COUNTERS
    history: tuple[PastTurn, ...] = field(default=(), repr=False)
    moves: tuple[Move, ...] = field(default=(), repr=False)
    players_in: int = field(default=0, kw_only=True)
