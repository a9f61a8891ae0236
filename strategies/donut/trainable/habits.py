"""The behaviour statistics that describe how a learned player of Dog Hat Donut plays. `learner.py` uses them."""

from bluffsim.donut import ANIMAL, CLOTHING, NUMBER, Claim, View
from bluffsim.strategies.learned.learner_spec import Habit, Test, When, cases, kinds


def _lies(view: View, claim: Claim) -> bool:
    return view.card not in claim.cards


def _below(view: View, number: int) -> int:
    """Return how many of the unseen cards are lower than this number."""
    return sum(card.number < number for card in view.unseen)


def _is_extreme(view: View) -> bool:
    return _below(view, view.card.number) in (0, len(view.unseen))


def _is_commonest(view: View, claim: Claim) -> bool:
    left = view.deck - view.discards
    return all(len(left & claim.cards) >= len(left & other.cards) for other in view.claims)


def _is_next(view: View, claim: Claim) -> bool | None:
    low, high = sorted((claim.number, view.card.number))
    return not any(low < card.number < high for card in view.unseen) if view.style == NUMBER else None


def _is_inwards(view: View, claim: Claim) -> bool | None:
    is_low = 2 * _below(view, view.card.number) < len(view.unseen)
    return is_low == (claim.number > view.card.number) if view.style == NUMBER else None


def _is_impossible(view: View) -> bool:
    return not view.unseen & view.claim.cards


def _is_sure(view: View) -> bool:
    return any(not view.unseen - view.claim.cards_where(answer) for answer in view.claim.answers)


def _says_yes(view: View, answer: bool) -> bool:
    return answer


_SPEAKING: dict[str, When] = {
    "with the lowest or highest number left": lambda view: view.style == NUMBER and _is_extreme(view),
    "with a number in between": lambda view: view.style == NUMBER and not _is_extreme(view),
    "with the commonest clothing left": lambda view: view.style == CLOTHING and _is_commonest(view, view.truth),
    "with rarer clothing": lambda view: view.style == CLOTHING and not _is_commonest(view, view.truth),
    "about its animal": lambda view: view.style == ANIMAL,
    "on its last life": lambda view: view.me.lives == 1,
}
_KINDS_OF_LIE: dict[str, Test] = {
    "the nearest number that could be true": _is_next,
    "towards the middle of the numbers left": _is_inwards,
    "the commonest clothing left": lambda view, claim: _is_commonest(view, claim) if view.style == CLOTHING else None,
    "of a card that is known to be gone": lambda view, claim: not view.unseen & claim.cards,
}
_GUESSING: dict[str, When] = {
    "when the claim cannot be true": _is_impossible,
    "when it could be true": lambda view: not _is_impossible(view),
}
_NUMBERS: dict[str, Test] = {
    "the one that fits most of the cards that it can't see": lambda view, guess: (
        guess in view.claim.likeliest(view.unseen) if view.style == NUMBER else None
    ),
}
_DECLARING: dict[str, When] = {
    "with two players left": lambda view: view.living == 2,
    "with more": lambda view: view.living > 2,
}
_JOINING: dict[str, When] = {"when sure of the answer": _is_sure, "when not": lambda view: not _is_sure(view)}
_HEARING: dict[str, When] = {
    "when it seems wrong": lambda view: view.sound_seems_wrong,
    "when it seems right": lambda view: not view.sound_seems_wrong,
}

HABITS = (
    Habit("It {} lies", "claim", cases(_lies, _SPEAKING)),
    Habit("Its lies are {}", "claim", kinds(_lies, _KINDS_OF_LIE)),
    Habit("It {} calls a lie", "guess", cases(lambda view, guess: guess != view.claim.believed, _GUESSING)),
    Habit("Its guess at a number is {}", "guess", _NUMBERS),
    Habit("It {} declares a Donut Round", "declare", cases(_says_yes, _DECLARING)),
    Habit("It {} joins in", "join", cases(_says_yes, _JOINING)),
    Habit("It {} challenges a sound", "challenge", cases(_says_yes, _HEARING)),
)
