"""The facts of a block of Dog Hat Donut games.

Whose turn it is differs from lane to lane, so what each seat has (a card, lives, a counter) is one byte of an
integer, which a shift reaches in any lane. No count passes 255: every turn costs one of at most 120 lives.
"""

from typing import Any

import numpy as np

from bluffsim.sim.engine.lanes import layout
from bluffsim.sim.games.donut.cards import ANIMAL, CLOTHING, NUMBER, Deck
from bluffsim.sim.games.donut.rules import MOST_PLAYERS, DonutRules
from bluffsim.sim.jit.compiler import compiled_as, numbers_at, shared

CLAIM, GUESS, DECLARE, JOIN, JUDGE, CHALLENGE, BETWEEN_TURNS = range(7)
NO_SOUND, FORGOTTEN, RIGHT_SOUND, WRONG_SOUND = range(4)

COUNTERS = (
    *("claims", "lies", "caught", "guesses", "doubts", "right_guesses", "last_standing", "idle"),
    *("lost_speaking", "lost_guessing", "lost_donut", "lost_forgetting", "lost_sound", "lost_challenge"),
    *("donuts", "donut_wins", "declined", "declined_won", "join_chances", "joins", "judgements", "sounds"),
)
CLAIMS, LIES, CAUGHT, GUESSES, DOUBTS, RIGHT_GUESSES, LAST_STANDING, IDLE = range(8)
LOST_SPEAKING, LOST_GUESSING, LOST_DONUT, LOST_FORGETTING, LOST_SOUND, LOST_CHALLENGE = range(8, 14)
DONUTS, DONUT_WINS, DECLINED, DECLINED_WON, JOIN_CHANCES, JOINS, JUDGEMENTS, SOUNDS = range(14, 22)

LAYOUT = layout(
    scalars=[
        *((name, "i8") for name in ["deck", "glasses", "hats", "bowties", "donuts", "first_lives", "first_style"]),
        *((name, "?") for name in ["alternating", "by_lap", "most_lives_speaks", "donut_round", "donut_last_two"]),
        *((name, "?") for name in ["open_season", "has_judge", "judge_is_latest", "simultaneous", "loses_each"]),
        *((name, "?") for name in ["animal_activity", "keeps_last_turn", "names_one_card"]),
        *((name, "f8") for name in ["recall", "forget", "misremember"]),
        ("numbers", "i8", (64,)),
        ("step", "i8"),  # how many seats left of the speaker the open question is
    ],
    columns=[
        ("cards", "i8"),  # by seat
        ("lives", "i8"),  # by seat
        ("counts", "i8", (len(COUNTERS),)),  # by seat
        ("living", "i8"),  # a bit a seat; the game is over when one is left
        ("stock", "i8"),
        ("discards", "i8"),
        ("draws", "i8"),
        ("first_out", "i8"),
        ("latest_out", "i8"),
        ("usual_style", "i8"),  # unless a Donut Round is declared
        # This turn.
        ("moving", "i8"),
        ("speaker", "i8"),
        ("neighbour", "i8"),
        ("style", "i8"),
        ("claim", "i8"),
        ("guess", "i8"),  # of the seat asked
        ("responses", "i8"),  # by seat; 0 for none
        ("right_answer", "i8"),
        ("right_responses", "i8"),
        ("drawing", "i8"),
        ("sound", "i8"),
        ("challenger", "i8"),
        ("seems_wrong", "i8"),  # to the seat asked
        # The turn before. All but its speaker are kept only if a strategy reads them.
        *((f"last_{name}", "i8") for name in ["speaker", "neighbour", "style", "claim", "card", "responses"]),
        # Kept only if recall is below 1.
        ("noted", "i8"),  # the discards that each seat has had its chance to remember
        ("forgotten", "i8", (MOST_PLAYERS,)),  # the cards that a seat missed when they were last discarded
        ("forgot", "i8"),  # the same, for the seat asked
    ],
)

_numbers_at = numbers_at(np.int64)


@shared
def of_seat(by_seat: int, seat: int) -> int:
    return by_seat >> 8 * (seat & 7) & 255


@shared
def for_seat(amount: int, seat: int) -> int:
    return amount << 8 * (seat & 7)


@compiled_as(lambda t: Deck(_numbers_at(t.numbers.ctypes.data), t.deck, t.glasses, t.hats, t.bowties, t.donuts))
def deck_of(t: Any) -> Deck:
    deck: Deck = t.printed_deck
    return deck


def deck_from(rules: DonutRules) -> Deck:
    faces = rules.faces
    kinds = [[face.clothing == kind for face in faces] for kind in ("glasses", "hat", "bowtie")]
    sets = [[True] * len(faces), *kinds, [face.donut for face in faces]]
    return Deck(faces, *(sum(member << place for place, member in enumerate(members)) for members in sets))


def set_up(t: Any, rules: DonutRules, names_read: frozenset[str]) -> None:
    deck = vars(t)["printed_deck"] = deck_from(rules)
    t.deck, t.glasses, t.hats, t.bowties, t.donuts = deck.cards, deck.glasses, deck.hats, deck.bowties, deck.donuts
    np.asarray(t.numbers)[:] = [face.number for face in rules.faces] + [-1] * (64 - len(rules.faces))
    t.first_lives = sum(for_seat(lives, seat) for seat, lives in enumerate(rules.starting_lives))
    t.first_style = {"clothing": CLOTHING, "animal": ANIMAL}.get(rules.style, NUMBER)
    t.alternating, t.by_lap = rules.style == "alternating", rules.alternate_every == "lap"
    t.most_lives_speaks = rules.next_speaker == "most-lives"
    t.donut_round, t.donut_last_two = rules.donut_round, rules.donut_when == "last-two"
    t.open_season, t.has_judge, t.judge_is_latest = rules.open_season, rules.judge, rules.judge_is == "latest"
    t.simultaneous, t.loses_each = rules.responses == "simultaneous", rules.speaker_loses == "each"
    t.animal_activity, t.forget, t.misremember = rules.animal_activity, rules.forget, rules.misremember
    t.names_one_card = rules.style in ("number", "animal") and not rules.donut_round
    t.keeps_last_turn = "last_turn" in names_read
    t.recall, t.decision, t.width = rules.recall, BETWEEN_TURNS, 0
