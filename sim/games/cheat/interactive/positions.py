"""A position of Cheat, as far as it is known: a claim that may be called, or a turn to play."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np

from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.games.cheat.cards import JOKER, NO_CARDS, NO_RANKS, PASS, Cards, Ranks, as_claimed, is_lie
from bluffsim.sim.games.cheat.interactive.narrator import count_in_words, rank_name
from bluffsim.sim.games.cheat.interactive.view_builder import make_cards
from bluffsim.sim.games.cheat.rules import CheatRules
from bluffsim.sim.games.cheat.view import Move, PastTurn, Player, View
from bluffsim.sim.interactive.positions import (
    Certainty,
    Column,
    Columns,
    Position,
    Trait,
    Unknown,
    near,
    required,
    required_up_to,
    seat_traits,
)
from bluffsim.sim.util.text import counted, join_words


@dataclass(frozen=True)
class CheatPosition(Position):
    hand: Cards
    rank: int = 0  # of the claim in question, or else of the last claim. It is 0 at a lead
    count: int = 0  # of the claim in question
    allowed: Ranks = NO_RANKS  # empty if a rule file decides
    pile: int | None = None
    my_pile: Cards | None = None
    left: int | None = None  # the claimant's cards, after the play
    others: tuple[int, ...] = ()  # the opponents' cards, clockwise
    seat: int | None = None
    away: int | None = None  # the claimant's place, clockwise
    spotted: bool = False

    @property
    def rules(self) -> Any:
        return self.ruleset.rules

    @classmethod
    def seen_in(cls, ruleset: Ruleset, decision: str, view: View) -> Self:
        known: dict[str, Any] = {"allowed": view.allowed, "pile": view.pile_size, "my_pile": view.my_pile}
        if decision == "doubt":
            known |= {"count": view.count, "left": view.mover.hand_size, "spotted": view.spotted_miscount}
        return cls(ruleset, decision, view.hand, view.rank * (decision == "doubt" or not view.is_lead), **known)

    @property
    def pile_limits(self) -> tuple[int, int]:
        """The fewest and the most cards in the pile, given that the others have played between my turns."""
        rules, mine = self.rules, len(self.my_pile or NO_CARDS)
        if self.my_pile is None or rules.passing or rules.miscount or rules.plays_on or rules.house_rules:
            return self.count + mine * (not rules.miscount), rules.cards
        others, turns = rules.players - 1, -(-mine // rules.most_cards)
        since = self.count + (self.away or 1) - 1 if self.count else others
        least = mine + (turns - 1) * others + since if mine else self.count
        return least, mine + (mine + 1) * others * rules.most_cards + rules.undealt * (rules.leftover == "pile")

    @property
    def is_opening(self) -> bool:
        """Whether this is the game's first turn, as far as anything typed can tell."""
        sizes, undealt = self.rules.hand_sizes, self.rules.undealt * (self.rules.leftover == "pile")
        as_dealt = len(self.hand) == sizes[0] and self.others in ((), sizes[1:]) and self.pile in (None, undealt)
        return not self.rank and as_dealt and self.seat in (None, 1) and not self.my_pile

    def describe(self) -> str:
        sentences = [f"You hold {self.hand}."]
        if self.decision == "doubt":
            left = "" if self.left is None else f", and has {counted(self.left, 'card') if self.left else 'none'} left"
            sentences.append(f"A player claims {count_in_words(self.count, rank_name(self.rank))}{left}.")
        elif not self.rank:
            sentences.append("You open the game." if self.is_opening else "You lead.")
        elif 0 < len(self.allowed) <= 3:
            sentences.append(f"You are to claim {join_words((f'{rank_name(rank)}s' for rank in self.allowed), 'or')}.")
        else:
            sentences.append(f"It is your turn, after a claim of {rank_name(self.rank)}s.")
        if self.pile is not None:
            claim = ", counting that play" if self.count else ""
            sentences.append(f"The pile has {counted(self.pile, 'card')}{claim}." if self.pile else "There is no pile.")
        if self.my_pile:
            sentences.append(f"You have put {self.my_pile} in the pile.")
        if self.others:
            sentences.append(f"From your left, the others' hands have {join_words(self.others)}.")
        return " ".join(sentences)

    def name(self, answer: Any) -> str:
        if self.decision == "doubt":
            return "call" if answer else "let it go"
        if answer == PASS:
            return "pass"
        claim = count_in_words(answer.count, rank_name(answer.rank) if 2 <= answer.rank < JOKER else "unknown card")
        return f"lay {answer.cards} as {claim}{' (a lie)' if self.lies(answer) else ''}"

    def lies(self, answer: Any) -> bool | None:
        return None if self.decision == "doubt" else answer != PASS and is_lie(answer.cards, answer.rank, answer.count)

    def answers(self) -> list[bool]:
        return [True, False] if self.decision == "doubt" else []

    def certainty(self) -> Certainty | None:
        if self.spotted:
            return Certainty(True, "You noticed that the count is wrong")
        unseen = pack_of(self.rules) - self.hand - (self.my_pile or NO_CARDS)
        if self.count > (elsewhere := unseen.count(self.rank) + unseen.count(JOKER)):
            others = f"only {elsewhere} of the" if elsewhere else "none of the"
            kinds = f"{rank_name(self.rank)}s{' and jokers' if self.rules.jokers else ''}"
            return Certainty(True, f"Your own cards leave {others} {kinds} for anybody else")
        return None

    def traits(self) -> Iterator[Trait]:
        rules = self.rules
        if self.decision == "doubt":
            yield from self._claim_traits()
        else:
            yield required("is_lead", not self.rank)
            if not self.rank:
                yield Trait("", lambda columns: columns["turn"] == 1, self.is_opening, is_required=True)
            elif self.allowed:
                yield Trait("", _true_cards, len(self.hand.among(self.allowed)), step=1)
        if self.rank and rules.house_rules:  # a rule may treat the ranks differently
            yield required("rank", self.rank, "the rank claimed", rank_name(self.rank))
        yield near("cards in your hand", "me_hand_size", len(self.hand))
        if self.pile is not None:
            yield near("cards in the pile", "pile_size", self.pile)
        yield from seat_traits(self.seat, self.away, "mover", rules.players)
        for away, size in enumerate(self.others, 1):
            yield required_up_to(1, f"opponents_{away}_hand_size", size)

    def _claim_traits(self) -> Iterator[Trait]:
        places, mine = ["hand"], self.hand
        if self.my_pile is not None:
            places, mine = ["hand", "my_pile"], mine + self.my_pile

        def fitting(columns: Columns) -> Column:
            cards = sum(columns[place] for place in places)
            return np.asarray((cards >> 4 * columns["rank"] & 15) + (cards >> 4 * JOKER & 15))

        where = "in your hand" if self.my_pile is None else "that you hold or put in the pile"
        label = f"cards of that rank{', and jokers,' if self.rules.jokers else ''} {where}"
        yield Trait("cards claimed", lambda columns: columns["count"], self.count)
        yield Trait(label, fitting, mine.count(self.rank) + mine.count(JOKER))
        yield required("spotted_miscount", self.spotted)
        yield required("is_last_play", self.left == 0, "a last play", "yes" if self.left == 0 else "no")
        if self.left:
            yield near("cards that the claimant has left", "mover_hand_size", self.left)

    def fit(self, view: View, rng: np.random.Generator) -> View:
        """Turn the view's ranks round until its claim is of this rank, and then put in all that was typed."""
        pack, ranks, hand = pack_of(self.rules), list(self.rules.ranks), self.hand
        steps = self.rank - view.rank if self.rank else 0
        turned = {rank: ranks[(place + steps) % len(ranks)] for place, rank in enumerate(ranks)}
        view = replace(view, **{name: _renamed(name, value, turned) for name, value in vars(view).items()})
        count = self.count or view.count
        pile, sizes = self._sizes(view)
        beneath = max(pile - self.count, 0)
        my_pile = _some(view.my_pile & pack - hand, beneath, rng) if self.my_pile is None else self.my_pile
        in_play = view.in_play | (hand + my_pile).ranks | (self.allowed if self.rank else NO_RANKS)
        out = (pack - view.unseen - view.hand - view.my_pile).without(in_play - view.in_play)
        unseen = pack - hand - my_pile - out
        claims = _some(view.pile_claims - as_claimed(view.rank, view.count * bool(self.count)), beneath, rng)
        # As many of my cards are common knowledge as were in the real game.
        rumoured = _some(hand, len(view.me.rumoured & view.hand), rng)
        me = replace(view.me, hand_size=len(hand), seen=hand, rumoured=rumoured)
        opponents = tuple(
            replace(other, hand_size=size, seen=other.seen & unseen)
            for other, size in zip(view.opponents, sizes, strict=True)
        )
        return replace(
            view,
            hand=hand,
            count=count,
            pile_size=pile,
            my_pile=my_pile,
            pile_claims=claims + as_claimed(view.rank, min(self.count, 15 - claims.count(view.rank))),
            unseen=unseen,
            in_play=in_play,
            allowed=self.allowed or (in_play if view.allowed == view.in_play else view.allowed),
            me=me,
            mover=next(player for player in (me, *opponents) if player.seat == view.mover.seat),
            opponents=opponents,
        )

    def _sizes(self, view: View) -> tuple[int, list[int]]:
        """Return the pile's size and the opponents'. Those that were not typed change so that no card is lost."""
        before = [view.pile_size, *(other.hand_size for other in view.opponents)]
        lefts = [self.left if other.seat == view.mover.seat else None for other in view.opponents]
        typed = [self.pile, *(self.others or lefts)]
        least = max(self.pile_limits[0], self.count + len(self.my_pile or NO_CARDS))
        floors = [least, *(min(size, 1) for size in before[1:])]
        sizes = [max(old, floor) if new is None else new for old, new, floor in zip(before, typed, floors, strict=True)]
        free = [place for place, new in enumerate(typed) if new is None and (place == 0 or before[place])]
        while spare := sum(before) + len(view.hand) - sum(sizes) - len(self.hand):
            if not (able := [place for place in free if spare > 0 or sizes[place] > floors[place]]):
                break
            sizes[max(able, key=lambda place: (place > 0, sizes[place]))] += 1 if spare > 0 else -1
        return sizes[0], sizes[1:]

    def unknowns(self) -> Iterator[Unknown]:
        if self.pile is None:
            yield Unknown("cards in the pile", "--pile", lambda view: view.pile_size)
        if self.my_pile is None:
            yield Unknown("cards that you put in the pile", "--my-pile", lambda view: len(view.my_pile))
        if self.decision == "doubt" and self.left is None:
            yield Unknown("cards that the claimant has left", "--left", lambda view: view.mover.hand_size)
        if not self.others:
            yield Unknown("the smallest other hand", "--others", _smallest_hand)
        yield Unknown("the turn's number", "", lambda view: view.turn)

    def assumptions(self) -> Iterator[str]:
        if self.decision == "doubt" and self.left is None:
            yield "The claim is not of the player's last cards. If it is, give --left 0."
        if self.decision == "doubt" and self.away and self.seat is None:
            yield f"The claimant is number {self.away} from your left. To say otherwise, give --seat and --claimant."
        if self.decision == "doubt" and self.rules.miscount:
            yield "You have not noticed that the count is wrong."
        seats = "Who sits where, what" if self.seat is None else "What"
        yield f"{seats} was claimed before and what each player was seen to pick up are as in those games."


def pack_of(rules: CheatRules) -> Cards:
    return make_cards([*rules.ranks] * (4 * rules.deck_count) + [JOKER] * (rules.jokers * rules.deck_count))


def _true_cards(columns: Columns) -> Column:
    held = columns["hand"] & columns["allowed"] * 15
    return np.asarray(sum(held >> 4 * rank & 15 for rank in range(2, JOKER)))


def _smallest_hand(view: View) -> int:
    return min((other.hand_size for other in view.opponents if other.hand_size), default=0)


def _some(cards: Cards, most: int, rng: np.random.Generator) -> Cards:
    return cards if len(cards) <= most else make_cards(rng.permutation(list(cards))[:most].tolist())


def _renamed(name: str, value: Any, ranks: Mapping[int, int]) -> Any:
    """Return a field of a view, or of a record in it, with each rank replaced by another."""
    if isinstance(value, Cards | Ranks):
        return type(value)(sum(1 << 4 * ranks.get(rank, rank) for rank in value))
    if isinstance(value, Player | PastTurn | Move):
        return type(value)(*(_renamed(field.name, getattr(value, field.name), ranks) for field in fields(value)))
    if isinstance(value, tuple):
        return tuple(_renamed("", item, ranks) for item in value)
    return ranks.get(value, value) if name == "rank" else value


POSITION = CheatPosition
