"""The settings of Cheat: their defaults and limits, the values derived from them, and their description in words."""

from collections.abc import Mapping
from math import gcd
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from bluffsim.sim.core.settings import HOUSE_RULE_MARK, READING_MARK, BaseRules, NumericSetting, setting
from bluffsim.sim.errors import IncompatibleError, InputError
from bluffsim.sim.util.parsing import match_choice
from bluffsim.sim.util.text import counted, format_value

RANK_NAMES = dict(enumerate(["2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A", "joker"], start=2))
MAX_CARDS = 3 * 54

OpeningRank = Literal["any", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A"]
HandSize = Annotated[int, Field(ge=1, le=MAX_CARDS)]
_COURT_CARDS = {"jack": "J", "queen": "Q", "king": "K", "ace": "A"}
_DIRECTIONS = {
    "up": "each claim one rank up",
    "down": "each claim one rank down",
    "either": "each claim one rank up or down",
    "same": "each claim the rank that was led",
    "any": "any rank claimed",
}
_CALLERS = {
    "clockwise": "opponents may call clockwise†",
    "random": "opponents may call in random order†",
    "next": "only the next player may call†",
}
_AFTER_CALL = {
    "continue": "play goes on after a call†",
    "winner-leads": "the winner of a call leads†",
    "loser-leads": "the loser of a call leads†",
}
_LEFTOVER = {"aside": "are set aside", "pile": "start the pile", "stock": "form a stock"}


class CheatRules(BaseRules):
    """The settings of one game of Cheat. The kernels and `view.rules` get the numeric ones."""

    players: int = setting(4, "The number of players.", "a whole number from 2 to 10", ge=2, le=10)
    decks: Literal["auto"] | Annotated[int, Field(ge=1, le=3)] = setting(
        "auto", "The number of decks; auto is one for up to four players, or else two.", "auto, 1, 2 or 3"
    )
    max_cards: Literal["all"] | Annotated[int, Field(ge=1, le=MAX_CARDS)] = setting(
        1,
        "The most cards in one claim; all means four for each deck.",
        f"all, or a whole number from 1 to {MAX_CARDS}",
        in_play=lambda rules: rules.most_cards,
    )
    direction: Literal["up", "down", "either", "same", "any"] = setting(
        "up", "Which rank may follow the last one claimed.", "up, down, either, same or any"
    )
    repeat: bool = setting(False, "The last rank may be claimed again.", "true or false", visible=False)
    passing: bool = setting(False, "A player may pass, except on a lead.", "true or false")
    miscount: int = setting(0, "How far the cards laid may differ from the count claimed.", "0, 1, 2 or 3", ge=0, le=3)
    notice: float = setting(
        0.25,
        "Each opponent's chance of spotting each miscounted card.",
        "a chance from 0 to 1",
        READING_MARK,
        ge=0,
        le=1,
    )
    opening_rank: OpeningRank = setting(
        "any", "The rank that the first turn must claim.", "any, 2 to 10, J, Q, K or A", READING_MARK
    )
    callers: Literal["clockwise", "random", "next"] = setting(
        "clockwise", "Who may call, and in what order.", "clockwise, random or next", READING_MARK
    )
    after_call: Literal["continue", "winner-leads", "loser-leads"] = setting(
        "continue", "Who moves after a call.", "continue, winner-leads or loser-leads", READING_MARK
    )
    call_last_play: bool = setting(True, "A play that empties the hand can be called.", "true or false", READING_MARK)
    jokers: int = setting(
        0,
        "The number of jokers in each deck; a joker counts as any rank.",
        "0, 1 or 2",
        HOUSE_RULE_MARK,
        in_play=lambda rules: rules.jokers * rules.deck_count,
        ge=0,
        le=2,
    )
    discard_fours: bool = setting(
        False,
        "Whoever takes the pile discards any rank, except aces, of which they hold every card.",
        "true or false",
        HOUSE_RULE_MARK,
    )
    lowest_rank: int = setting(
        2,
        "The lowest rank in the pack; lower ones are left out.",
        "a whole number from 2 to 10",
        HOUSE_RULE_MARK,
        ge=2,
        le=10,
    )
    deal: Literal["all", "even"] | HandSize | tuple[HandSize, ...] = setting(
        "all",
        "How many cards each player gets; even deals the largest equal hands.",
        "all, even, a number of cards each, or one such number a seat, as 14/12/9",
        HOUSE_RULE_MARK,
    )
    leftover: Literal["aside", "pile", "stock"] = setting(
        "aside", "Where undealt cards go; whoever passes draws from a stock.", "aside, pile or stock", HOUSE_RULE_MARK
    )
    all_pass: Literal["keep", "clear"] = setting(
        "keep", "What becomes of the pile when every player has passed.", "keep or clear", HOUSE_RULE_MARK
    )
    play_until: Literal["first-out", "last-left"] = setting(
        "first-out",
        "Whether the game ends when a player is out, or goes on for places until one is left.",
        "first-out or last-left",
        HOUSE_RULE_MARK,
    )
    max_turns: int = setting(
        5000, "A game not won by then is unfinished.", "a whole number from 1 to 1,000,000", ge=1, le=1_000_000
    )

    copies = NumericSetting(int, lambda rules: 4 * rules.deck_count)  # how many cards each rank has
    goes_up = NumericSetting(bool, lambda rules: rules.direction in ("up", "either"))
    goes_down = NumericSetting(bool, lambda rules: rules.direction in ("down", "either"))
    stays = NumericSetting(bool, lambda rules: rules.repeat or rules.direction == "same")
    any_rank = NumericSetting(bool, lambda rules: rules.direction == "any")
    only_next_calls = NumericSetting(bool, lambda rules: rules.callers == "next")
    calls_by_lot = NumericSetting(bool, lambda rules: rules.callers == "random", visible=False)
    winner_leads = NumericSetting(bool, lambda rules: rules.after_call == "winner-leads")
    loser_leads = NumericSetting(bool, lambda rules: rules.after_call == "loser-leads")
    pass_draws = NumericSetting(bool, lambda rules: rules.passing and rules.leftover == "stock" and rules.undealt > 0)
    passes_clear = NumericSetting(bool, lambda rules: rules.passing and rules.all_pass == "clear")
    rule_files = NumericSetting(int, lambda rules: len(rules.house_rules))
    last_left = NumericSetting(bool, lambda rules: rules.play_until == "last-left")
    plays_on = NumericSetting(bool, lambda rules: rules.last_left or rules.replaces("winner"), visible=False)

    @property
    def has_places(self) -> bool:
        return self.last_left or self.replaces("after_turn", "winner")

    @property
    def plays_for_place(self) -> bool:
        return self.last_left

    @classmethod
    def read(cls, name: str, value: Any) -> Any:
        if name == "opening_rank":
            value = _COURT_CARDS.get(match_choice(value, _COURT_CARDS), value)
        return cls.by_seat(name, value) if name == "deal" else super().read(name, value)

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        if self.opening_rank.isdigit() and int(self.opening_rank) < self.lowest_rank:
            raise InputError(f"opening_rank={self.opening_rank} is not in a pack of lowest_rank={self.lowest_rank}.")
        if len(self.hand_sizes) != self.players:
            raise IncompatibleError(
                f"deal={format_value(self.deal)} is for {counted(len(self.hand_sizes), 'seat')}, but there are "
                f"{self.players} players. Give one number, or one a seat."
            )
        if self.undealt < 0:
            raise IncompatibleError(
                f"deal={format_value(self.deal)} takes {sum(self.hand_sizes)} cards for {self.players} players, "
                f"but the pack has {self.cards}."
            )
        return self

    @classmethod
    def seat_settings(cls) -> tuple[str, ...]:
        return ("deal",)

    def with_handicaps(self, name: str, own: Mapping[int, int]) -> tuple[int, ...]:
        """Return each seat's hand size, given those in `own`. If the whole pack is dealt, the others share the rest."""
        sizes, others = dict(enumerate(self.hand_sizes)), [seat for seat in range(self.players) if seat not in own]
        if others and self.deal in ("all", "even"):
            share, extra = divmod(self.cards - sum(own.values()), len(others))
            sizes |= {seat: max(share + (self.deal == "all" and index < extra), 1) for index, seat in enumerate(others)}
        return tuple((sizes | dict(own)).values())

    @property
    def ranks(self) -> range:
        return range(self.lowest_rank, 15)

    @property
    def cards(self) -> int:
        return len(self.ranks) * self.copies + self.jokers * self.deck_count

    @property
    def hand_sizes(self) -> tuple[int, ...]:
        if self.deal == "all":
            return self._whole_pack
        size = self.cards // self.players if self.deal == "even" else self.deal
        return (size,) * self.players if isinstance(size, int) else size

    @property
    def _whole_pack(self) -> tuple[int, ...]:
        """The hand sizes when every card is dealt, one at a time from the first seat. Early seats may get one more."""
        return tuple(len(range(seat, self.cards, self.players)) for seat in range(self.players))

    @property
    def undealt(self) -> int:
        return self.cards - sum(self.hand_sizes)

    @property
    def deck_count(self) -> int:
        return (1 if self.players <= 4 else 2) if self.decks == "auto" else self.decks

    @property
    def most_cards(self) -> int:
        return self.copies if self.max_cards == "all" else self.max_cards

    def clauses(self) -> list[str]:
        may_repeat = self.repeat and self.direction not in ("same", "any")
        equal = len(set(sizes := self.hand_sizes)) == 1
        hands = f"{counted(sizes[0], 'card')} dealt to each" if equal else f"{format_value(sizes)} cards dealt by seat"
        clauses = [
            f"Cheat for {self.players} players",
            "one deck" if self.deck_count == 1 else f"{self.deck_count} decks",
            self.lowest_rank > 2 and f"ranks from {self.lowest_rank} up‡",
            self.jokers and f"{counted(self.jokers, 'wild joker')} a deck‡",
            self.hand_sizes != self._whole_pack and f"{hands}‡",
            self.undealt > 0 and f"undealt cards {_LEFTOVER[self.leftover]}‡",
            "one card a turn" if self.most_cards == 1 else f"up to {self.most_cards} cards a turn",
            _DIRECTIONS[self.direction] + (" or the same again" if may_repeat else ""),
            f"opening on {'any rank' if self.opening_rank == 'any' else self.opening_rank}†",
            self.passing and "passing allowed",
            self.pass_draws and "whoever passes draws a card‡",
            self.passes_clear and "the pile is cleared when all pass‡",
            self.miscount and f"the count may be off by {self.miscount} (a card is spotted with chance {self.notice}†)",
            _CALLERS[self.callers],
            f"the last play {'can' if self.call_last_play else 'cannot'} be called†",
            _AFTER_CALL[self.after_call],
            self.discard_fours and "complete ranks are removed‡",
            self.last_left and "play goes on until one player is left‡",
            f"cut off after {counted(self.max_turns, 'turn')}",
        ]
        return [clause for clause in clauses if isinstance(clause, str)]

    def warnings(self) -> list[str]:
        without_effect = {
            "leftover=stock changes nothing without passing, since only a player who passes draws.": (
                self.leftover == "stock" and self.undealt and not self.passing and not self.house_rules
            ),
            f"leftover={self.leftover} changes nothing, since every card is dealt. See the setting deal.": (
                self.leftover != "aside" and not self.undealt
            ),
            "all_pass=clear changes nothing without passing.": self.all_pass == "clear" and not self.passing,
        }
        return [*self._ranks_in_step(), *(warning for warning, applies in without_effect.items() if applies)]

    def _ranks_in_step(self) -> list[str]:
        """Return a warning if the ranks and the seats cycle together, so that a seat never gets to claim some ranks."""
        fixed_order = self.direction in ("up", "down") and self.after_call == "continue"
        order_can_shift = self.repeat or self.passing or self.replaces("allowed_ranks", "next_mover")
        if order_can_shift or not fixed_order or (common := gcd(len(self.ranks), self.players)) == 1:
            return []
        met = counted(len(self.ranks) // common, "rank")
        return [
            f"With {len(self.ranks)} ranks and {self.players} players, each seat meets only {met} in a whole game, and "
            "can shed the others only by lying, so games can stall. Try another lowest_rank or number of players, or "
            "add passing."
        ]

    def decisions(self) -> tuple[str, ...]:
        return ("play", "doubt", *self.choices)

    def other_readings(self) -> dict[str, list[object]]:
        readings: dict[str, list[object]] = {
            "opening_rank": ["2" if self.opening_rank == "any" else "any"],
            "after_call": [choice for choice in _AFTER_CALL if choice != self.after_call],
            "call_last_play": [not self.call_last_play],
        }
        if self.players > 2:
            readings["callers"] = [order for order in _CALLERS if order != self.callers]
        if self.miscount:
            readings["notice"] = [0.25 if self.notice >= 0.5 else 0.75]
        return readings
