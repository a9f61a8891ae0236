"""Reads Cheat's cards and claims as people type them, for `advise` and `play`."""

import re
from contextlib import suppress

from bluffsim.sim.errors import InputError
from bluffsim.sim.games.cheat.cards import JOKER, Cards
from bluffsim.sim.games.cheat.interactive.view_builder import make_cards
from bluffsim.sim.util.text import NUMBERS, quoted

_SUIT_NAMES = r"\bof (spades|hearts|diamonds|clubs)\b|[♠♥♦♣♤♡♢♧\ufe0f]"
_CARD = r"(10|[2-9tjqka])"
# "A" and "a" are aces, except in a phrase such as "a king and a 7".
_PROSE = re.compile(r"(?i:\b(and|an|pair)\b)|(^|,) *a [a-z]{3}|^A (?!joker)[a-z]{3}")
_ARTICLE = re.compile(r"(\ba +(?=\w)|^A +(?=[a-z]{3}))(?!and\b|a\b)")
_COUNTS = {"a": 1, "an": 1, "single": 1, "pair": 2, "couple": 2, "triple": 3}


def number_in(word: str) -> int | None:
    return NUMBERS.index(word) if word in NUMBERS else int(word) if re.fullmatch("[0-9]{1,3}", word) else None


def rank_in(word: str) -> int:
    """Return the rank, or JOKER, that a word names, even in a plural such as `kings`, `5's` or `sixes`; or else 0."""
    for stem in (word, re.sub("['’]?s$", "", word), word.removesuffix("es")):
        with suppress(InputError):
            return make_cards([2 if stem == "deuce" else number_in(stem) or stem]).nth(0)
    return 0


def _words(text: str) -> list[str]:
    """Return the words that matter. A count such as `3x7` becomes `3 7s`, and suits are dropped."""
    text = re.sub(_SUIT_NAMES, " ", text.lower())
    if re.search(rf"\b{_CARD}[hdc]\b", text):  # then 7s is a spade, and not a plural
        text = re.sub(rf"\b{_CARD}[shdc]\b", r"\1", text)
    text = re.sub(r"\b([0-9]+) ?[x×*] ?([0-9]+|[a-z]+?)s?\b", r"\1 \2's", text)
    text = re.sub(r"\ba (?=pair|couple|single|triple)|\b(and|of|the)\b", " ", text)
    return re.findall(r"""[^\s,;+&/.\[\]()"]+""", re.sub(r"(?<=\w)-(?=\w)|(?<!\w)'|'(?!s)", " ", text))


def _count_before(word: str, following: str) -> int | None:
    """Return the number that a word stands for, if it counts the next word and is not a card itself."""
    if not rank_in(following):
        return None
    if word in ("one", "1") or (word in _COUNTS and word != "a"):
        return _COUNTS.get(word, 1)
    return number_in(word) if following.endswith("s") else None


def read_cards(cards: object) -> Cards:
    """Return the cards in text such as `2 2 7 K`, `227K`, `2h 2d 7s Kc` or `two 2s, a seven and a king`."""
    if not isinstance(cards, str):
        return make_cards(cards)  # type: ignore[arg-type]
    words, ranks = _words(_ARTICLE.sub("", cards) if _PROSE.search(cards) else cards), list[int]()
    while words:
        word, count = words.pop(0), 1
        if words and (number := _count_before(word, words[0])) is not None:
            word, count = words.pop(0), number
        if rank := rank_in(word):
            ranks += [rank] * count
        elif re.fullmatch(f"{_CARD}+", word):
            ranks += map(rank_in, re.findall(_CARD, word))
        else:
            make_cards([word])  # to raise its error
    return make_cards(ranks)


def read_claim(claim: object) -> tuple[int, int | None]:
    """Return the rank and the count in text such as `three 7s`, `3 sevens`, `7 7 7`, `3x7` or `a king`.

    The count is None for a plural alone, such as `kings`.
    """
    words = _words(str(claim))
    if len(words) == 1 and (rank := rank_in(words[0])) not in (0, JOKER) and not re.fullmatch("1[1-4]", words[0]):
        return rank, None if words[0].endswith("s") else 1
    if len(words) == 2 and (rank := rank_in(words[1])) not in (0, JOKER):
        count = _COUNTS.get(words[0], number_in(words[0]))
        if words[0] == words[1] and count != 2 and words[0].isdigit():
            raise InputError(f"{quoted(claim)} may be two cards or {count}. Spell out the count, as in two {count}s.")
        if count is not None and words != ["a", "a"]:
            return rank, count
    with suppress(InputError):
        if len((cards := read_cards(str(claim))).ranks) == 1 and JOKER not in cards:
            return cards.ranks.lowest, len(cards)
    raise InputError(f"{quoted(claim)} is not a claim. Give a count and one rank, such as three 7s or a king.")
