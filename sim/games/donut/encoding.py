"""Encodes Dog Hat Donut's views as numbers, and each answer as one action, for the environments in `sim/envs/`."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from bluffsim.sim.envs.encoding import Encoding, Features, one_hot
from bluffsim.sim.games.donut.cards import ANIMAL, CLOTHING, DONUT, HIGHER, LIE, LOWER, NUMBER, SAME, TRUE, Claim
from bluffsim.sim.games.donut.interactive.view_builder import make_view
from bluffsim.sim.games.donut.kernels.block import CHALLENGE, WRONG_SOUND, DonutBlock, deck_from, of_seat
from bluffsim.sim.games.donut.rules import MAX_LIVES_WON, MAX_TURNS
from bluffsim.sim.games.donut.view import View

_ANSWERS = {HIGHER: "higher", LOWER: "lower", SAME: "same", TRUE: "true", LIE: "lie"}
_FIRST_ANSWER, _FIRST_CLAIM = 2, 2 + len(_ANSWERS)
_RECORD = ("claims", "lies", "caught", "guesses", "doubts", "right_guesses")


class DonutEncoding(Encoding):
    private_columns = ("seems_wrong", "forgot")
    last_turn = MAX_TURNS

    @cached_property
    def _claims(self) -> list[Claim]:
        deck, cards = deck_from(self.rules), len(self.rules.faces)
        sizes = {NUMBER: cards, CLOTHING: 3, ANIMAL: cards, DONUT: 2}
        return [Claim(style, value, deck) for style, size in sizes.items() for value in range(size)]

    def _actions(self) -> Iterator[str]:
        yield from _ANSWERS.values()
        yield from (f"claim {claim}" for claim in self._claims)

    def sample(self) -> View:
        return make_view("claim", settings=dict(self.rules))

    def features(self, view: View, draft: Sequence[int]) -> Features:
        table, last, cards = (view.me, *view.opponents), view.last_turn, list(view.deck)
        turns, lives = sum(self.rules.starting_lives), max(self.rules.starting_lives)  # each turn costs a life
        if self.rules.rule_files:
            turns, lives = MAX_TURNS, lives + MAX_LIVES_WON
        true = view.card.claims(view.style)
        return {
            "card": ([card == view.card for card in cards], 1),
            "discards": ([card in view.discards for card in cards], 1),
            "unseen": ([card in view.unseen for card in cards], 1),
            "style": (one_hot(view.style, DONUT + 1), 1),
            "truth": ([claim in true for claim in self._claims], 1),
            "claim": ([claim == view.claim for claim in self._claims], 1),
            "responses": ([view.responses.of(player) == answer for player in table for answer in _ANSWERS], 1),
            "sound_seems_wrong": ([view.sound_seems_wrong], 1),
            "turn": ([view.turn], turns),
            "seat": (one_hot(view.me.seat - 1, len(table)), 1),
            "speaker": ([player.seat == view.speaker.seat for player in table], 1),
            "neighbour": ([player.seat == view.neighbour.seat for player in table], 1),
            "lives": ([player.lives for player in table], lives),
            "last_speaker": ([player.seat == last.speaker for player in table], 1),
            "last_claim": ([claim == last.claim for claim in self._claims], 1),
            "last_card": ([card == last.card for card in cards], 1),
            "last_responses": ([last.responses.of(player) == answer for player in table for answer in _ANSWERS], 1),
            **{f"record_{name}": ([getattr(player, name) for player in table], turns) for name in _RECORD},
            **self.counters(view),
            **self._seen(view),
        }

    def _seen(self, view: View) -> Features:
        """Return the opponents' cards that a rule has shown, or nothing if no rule file shows any."""
        if not self.rules.shows_cards:
            return {}
        return {"seen": ([card == view.seen.of(player) for player in view.opponents for card in view.deck], 1)}

    def hidden(self, t: DonutBlock, seats: Sequence[int]) -> Features:
        places = range(len(self.rules.faces))
        held = [of_seat(t.cards[0], seat) if t.living[0] >> seat & 1 else None for seat in seats]
        return {
            "cards": ([place == own for own in held for place in places], 1),
            "stock": ([t.stock[0] >> place & 1 for place in places], 1),
            "sound_wrong": ([t.decision == CHALLENGE and t.sound[0] == WRONG_SOUND], 1),
        }

    def legal(self, decision: str, view: View, draft: Sequence[int]) -> list[int]:
        if decision == "claim":
            return [action for action, claim in enumerate(self._claims, _FIRST_CLAIM) if claim in view.claims]
        return [action for action, answer in enumerate(_ANSWERS, _FIRST_ANSWER) if answer in view.claim.answers]

    def answer(self, decision: str, view: View, draft: Sequence[int]) -> Claim | int:
        return [*_ANSWERS, *self._claims][draft[0] - _FIRST_ANSWER]  # type: ignore[return-value]


ENCODING = DonutEncoding
