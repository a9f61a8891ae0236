"""What the rules of a crib sheet for Dog Hat Donut may count and do. Their code calls `helpers/rules_of_thumb.py`."""

from collections.abc import Iterator
from typing import Any

from bluffsim.strategies.crib.rules import Count, Flag, Move, Vocabulary

_LIVES = Count("you have {} left", "view.me.lives", "life")
_UNSEEN = Count("you have yet to see {}", "len(view.unseen)", "card")
COUNTS_AT_A_CHOICE = (_LIVES, Count("the game has {} left", "view.living", "player"), _UNSEEN)

_OPENING = Flag("you open the game", "view.turn == 1")
_NEIGHBOUR = Count("your neighbour has {} left", "view.neighbour.lives", "life")
_SPEAKER = Count("the speaker has {} left", "view.speaker.lives", "life")
_NUMBERS = "view.style == NUMBER"
_NOTES = {"disbelief": "To disbelieve a number, say “higher” or “lower”. The likelier fits more of the unseen cards."}


def vocabularies(rules: Any) -> list[Vocabulary]:
    """Return the vocabulary of each of the game's own decisions under these rules."""
    numbers, others = rules.style in ("number", "alternating"), rules.style != "number" or rules.donut_round
    styles = [*_style_flags(rules), *COUNTS_AT_A_CHOICE]
    own = [_OPENING, *_own_counts(numbers, others), _NEIGHBOUR, *styles]
    heard = [*_claim_counts(numbers, others), _SPEAKER, *styles]
    if (rules.open_season or rules.judge) and not rules.simultaneous:
        believed = "view.responses.of(view.neighbour) == view.claim.believed"
        heard.append(Flag("the neighbour has believed it", believed, opposite="the neighbour has not believed it"))
    answers = [*_answers(numbers, _only_for_numbers(others))]
    donuts = Count("you have yet to see {}", "len([card for card in view.unseen if card.donut])", "donut card")
    has_donut = Flag("your card has a donut", "view.card.donut", opposite="your card has no donut")
    sound = Flag("the sound seems wrong", "view.sound_seems_wrong", opposite="the sound seems right")
    every = [
        Vocabulary("claim", "When you speak", own, [*_claims(numbers, others)]),
        Vocabulary("guess", "When you respond", heard, answers, notes=_NOTES),
        Vocabulary(
            "declare",
            "On your last life",
            [has_donut, donuts, _NEIGHBOUR, *COUNTS_AT_A_CHOICE],
            _yes_or_no("declare a Donut Round"),
        ),
        Vocabulary("join", "In Open Season", heard, _yes_or_no("join in")),
        Vocabulary("judge", "As the Judge", heard, answers, notes=_NOTES),
        Vocabulary(
            "challenge", "After an animal sound", [sound, _SPEAKER, *COUNTS_AT_A_CHOICE], _yes_or_no("challenge it")
        ),
    ]
    return [vocabulary for vocabulary in every if vocabulary.decision in rules.decisions()]


def _yes_or_no(words: str) -> list[Move]:
    return [Move(words, "True"), Move(f"do not {words}", "False")]


def _only_for_numbers(others: bool) -> dict[str, Any]:
    """Return what a count or a move with a number needs, if the rules have other styles of claim too."""
    return {"needs": _NUMBERS, "needs_words": "it is a turn of numbers"} if others else {}


def _style_flags(rules: Any) -> Iterator[Flag]:
    if rules.style == "alternating":
        for style, words in (("NUMBER", "numbers"), ("CLOTHING", "clothing"), ("ANIMAL", "animals")):
            yield Flag(f"it is a turn of {words}", f"view.style == {style}", opposite=f"it is not a turn of {words}")
    if rules.donut_round:
        yield Flag("it is a Donut Round", "view.style == DONUT", opposite="it is an ordinary turn")


def _record(who: str, player: str) -> Iterator[Count]:
    surplus = f"2 * view.{player}.lies - view.{player}.claims"
    yield Flag(f"{who} lied more often than not", f"{surplus} > 0", opposite=f"{who} lied half the time or less")
    yield Flag(
        f"{who} told the truth more often than not", f"{surplus} < 0", opposite=f"{who} lied half the time or more"
    )


def _own_counts(numbers: bool, others: bool) -> Iterator[Count]:
    if numbers:
        only = _only_for_numbers(others)
        yield Flag(
            "your number is in the middle third of those not discarded",
            "view.truth in middle_numbers(view)",
            opposite="your number is not in the middle third of those not discarded",
            **only,
        )
        yield Count("your number has {} below it", "len(unseen_below(view, view.truth))", "unseen card", **only)
        yield Count("your number has {} above it", "len(unseen_above(view, view.truth))", "unseen card", **only)
    if others:
        yield Count("the truth fits {}", "len(view.unseen & view.truth.cards)", "unseen card")
    yield from _record("you have", "me")
    doubts = "2 * view.neighbour.doubts - view.neighbour.guesses"
    for sign, more, less in ((">", "doubted", "believed"), ("<", "believed", "doubted")):
        yield Flag(
            f"your neighbour has {more} more claims than they have {less}",
            f"{doubts} {sign} 0",
            opposite=f"your neighbour has {less} at least half of the claims put to them",
        )


def _claim_counts(numbers: bool, others: bool) -> Iterator[Count]:
    fits = "len(view.unseen & view.claim.cards)"
    yield Flag("your card or the discards disprove the claim", f"{fits} == 0", opposite="the claim could be true")
    if others:
        yield Count("the claim fits {}", fits, "unseen card")
    if numbers:
        only = _only_for_numbers(others)
        below, above = "len(unseen_below(view, view.claim))", "len(unseen_above(view, view.claim))"
        yield Count("the number claimed has {} below it", below, "unseen card", **only)
        yield Count("the number claimed has {} above it", above, "unseen card", **only)
        gap = f"abs({below} - {above})"
        yield Count("the unseen cards above and below the claim differ in number by {}", gap, **only)
    yield from _record("the speaker has", "speaker")


def _claims(numbers: bool, others: bool) -> Iterator[Move]:
    def at_random(words: str, claims: str, **needs: str) -> Move:
        return Move(words, f"{claims}.pick(view.dice)", among=f"list({claims})", **needs)

    yield Move("tell the truth", "view.truth", "view.can_tell_truth" if others else "")
    yield at_random("tell any lie that the discards do not give away", "believable_lies(view)")
    yield at_random("tell any lie", "view.lies")
    if others:
        yield Move("tell the lie that fits the most unseen cards", "likeliest_lie(view)")
    if numbers:
        only = _only_for_numbers(others)
        yield at_random("claim any number in the middle third of those not discarded", "middle_numbers(view)", **only)
        middle = "view.unseen.claims(NUMBER)[len(view.unseen) // 2]"
        yield Move("claim the middle one of the unseen numbers", middle, **only)
        for side, nearest, furthest in (("above", "lowest", "highest"), ("below", "highest", "lowest")):
            claims = f"unseen_{side}(view, view.truth)"
            needs = {"needs": f"len({claims}) >= 1", "needs_words": f"there is an unseen number {side} yours"}
            yield Move(f"claim the nearest unseen number {side} yours", f"{claims}.{nearest}", **needs)
            yield Move(f"claim the {furthest} unseen number", f"{claims}.{furthest}", **needs)
            yield at_random(f"claim any unseen number {side} yours", claims, **needs)
    yield at_random("make any claim", "view.claims")


def _answers(numbers: bool, only: dict[str, str]) -> Iterator[Move]:
    likeliest = "view.claim.likeliest(view.unseen)"
    yield Move("believe it", "view.claim.believed")
    yield Move(
        "disbelieve it the likelier way" if numbers else "call it a lie", "disbelief(view, True)" if numbers else "LIE"
    )
    if numbers:
        yield Move("disbelieve it the less likely way", "disbelief(view, False)")
        yield Move("say that the claim is higher than the card", "HIGHER", **only)
        yield Move("say that the claim is lower than the card", "LOWER", **only)
    yield Move(
        "give the answer that fits the most unseen cards", f"{likeliest}.pick(view.dice)", among=f"list({likeliest})"
    )
    yield Move("answer at random", "view.claim.answers.pick(view.dice)", among="list(view.claim.answers)")
