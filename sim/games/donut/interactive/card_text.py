"""Reads Dog Hat Donut's cards, claims and responses as people type them, for `advise`."""

import re
from collections.abc import Iterable
from typing import Any

from bluffsim.sim.errors import InputError
from bluffsim.sim.games.donut.cards import ANIMAL, ANSWER_NAMES, CLOTHING, DONUT, NUMBER, Card, Cards, Claim, Deck
from bluffsim.sim.games.donut.interactive.view_builder import claim_named, claims_in
from bluffsim.sim.interactive.prompts import chosen
from bluffsim.sim.util.text import NUMBERS, quoted, suggest

STYLES = ("number", "clothing", "animal", "donut")
_SPELLINGS = {"bow tie": "bowtie", "bow-tie": "bowtie", "doughnut": "donut"}
_SPELLINGS |= dict.fromkeys(("no donut", "no doughnut"), "nothing")
_SPELLINGS |= {word: str(number) for number, word in enumerate(NUMBERS) if number}


def _names(deck: Deck, styles: Iterable[int]) -> set[str]:
    return {str(claim).casefold() for style in styles for claim in claims_in(style, deck)}


def _read(text: object, deck: Deck, noun: str, *styles: int) -> Claim:
    """Return the claim that is named. The deck's own names come first, since they are free text."""
    word, names = " ".join(str(text).casefold().split()), _names(deck, styles)
    plain = re.sub(r"^((a|an|the|number|wearing) )+| \(.*\)$", "", word)
    spellings = (word, plain, _SPELLINGS.get(plain), plain.removesuffix("s"))
    return claim_named(next((name for name in spellings if name in names), text), deck, *styles, noun=noun)


def read_claim(claim: object, deck: Deck) -> Claim:
    """Return the claim in text such as `9`, `nine`, `a hat`, `the owl` or `no donut`."""
    return claim if isinstance(claim, Claim) else _read(claim, deck, "claim", NUMBER, CLOTHING, ANIMAL, DONUT)


def read_card(card: object, deck: Deck) -> Card:
    return card if isinstance(card, Card) else Card(_read(card, deck, "card", NUMBER, ANIMAL).value, deck)


def read_cards(cards: object, deck: Deck) -> Cards:
    """Return the cards in a list, or in text such as `1 2 owl`, `the dog, 3 and nine` or `none`."""
    items: list[object] = list(cards) if isinstance(cards, Iterable) else [cards]
    if isinstance(cards, str):
        names = sorted(_names(deck, [ANIMAL]), key=len, reverse=True)  # one may have a space in it
        found = re.findall("|".join([*(rf"{re.escape(name)}(?!\w)" for name in names), r"[^\s,;/]+"]), cards.casefold())
        items = [word for word in found if word in names or word not in ("a", "an", "the", "and", "none")]
    places = [read_card(item, deck).place for item in items]
    for place in places:
        if places.count(place) > 1:
            raise InputError(f"The deck has only one {Card(place, deck)}, but it is named twice.")
    return Cards(sum(1 << place for place in places), deck)


def read_style(style: object) -> int:
    if (name := str(style).lower().removesuffix("s")) not in STYLES:
        raise InputError(f"{quoted(style)} is not a style of claim. {suggest(str(style), STYLES)}")
    return STYLES.index(name)


def read_responses(responses: object, claim: Claim) -> tuple[int, ...]:
    """Return the answers in a list, or in text such as `higher, the same`."""
    answers = {ANSWER_NAMES[answer].split()[-1]: answer for answer in claim.answers}
    items: list[Any] = list(responses) if isinstance(responses, list | tuple) else [responses]
    words = re.findall(r"[^\s,;/]+", " ".join(str(ANSWER_NAMES.get(item, item)) for item in items).lower())
    return tuple(chosen(word, answers) for word in words if word not in ("a", "the", "and", "none"))
