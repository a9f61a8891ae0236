"""Connects Dog Hat Donut to strategies: how a view's fields are read from a block, and how answers are checked.

The engine finds `KERNELS` here through `GameKernels.of`.
"""

from collections.abc import Callable

from bluffsim.sim.compiler.bits import count_bits
from bluffsim.sim.compiler.jit import shared
from bluffsim.sim.compiler.values import from_record
from bluffsim.sim.engine.batch.game_kernels import Decision, GameKernels, opponents_reader
from bluffsim.sim.engine.hooks.rule_counters import seen_counters
from bluffsim.sim.games.donut import counters as c
from bluffsim.sim.games.donut.cards import (
    ANIMAL,
    ANSWER_NAMES,
    CLOTHING,
    DONUT,
    NO_PLACE,
    NUMBER,
    Card,
    Cards,
    Claim,
    Claims,
    Deck,
    believes,
)
from bluffsim.sim.games.donut.critic_features import write_critic_features
from bluffsim.sim.games.donut.kernels import block as b
from bluffsim.sim.games.donut.kernels import history
from bluffsim.sim.games.donut.kernels.block import DonutBlock, deck_of, for_seat, of_seat
from bluffsim.sim.games.donut.kernels.deal import replace_games
from bluffsim.sim.games.donut.kernels.turn import advance
from bluffsim.sim.games.donut.view import PastTurn, Player, Responses, Rules, SeenCards, Turn, View

view_rules = from_record(Rules)


@shared
def style(t: DonutBlock, i: int) -> int:
    """Return this turn's style.

    Where every claim names one card, the mask tells the compiler so, and it drops the other styles from the loop.
    """
    own = t.style[i]
    return own & (NUMBER | ANIMAL) if t.names_one_card else own


@shared
def card(t: DonutBlock, i: int, seat: int) -> Card:
    """Return the card that this seat holds, or no card if the seat is out."""
    place = of_seat(t.cards[i], seat)
    return Card(place if t.living[i] >> (seat & 7) & 1 else NO_PLACE, deck_of(t))


@shared
def claims(t: DonutBlock, i: int) -> Claims:
    """Return every claim that is legal this turn."""
    turn_style, deck = style(t, i), deck_of(t)
    return Claims(turn_style, 0b111 if turn_style == CLOTHING else 0b11 if turn_style == DONUT else deck.cards, deck)


@shared
def claim(t: DonutBlock, i: int) -> Claim:
    return Claim(style(t, i), t.claim[i], deck_of(t))


def truth(t: DonutBlock, i: int, seat: int) -> Claim:
    """Return the true claim about this seat's card, or the lowest legal claim if none is true."""
    true, legal = card(t, i, seat).claims(style(t, i)), claims(t, i)
    return (true if true else legal).lowest


def unseen(t: DonutBlock, i: int, seat: int) -> Cards:
    deck = deck_of(t)
    return Cards(deck.cards & ~(t.discards[i] & ~t.forgot[i] | 1 << card(t, i, seat).place), deck)


def seen(t: DonutBlock, i: int, seat: int) -> SeenCards:
    by_seat = 0
    for holder in range(t.players):
        is_known = of_seat(t.seen_by[i], holder) >> seat & t.living[i] >> holder & 1
        by_seat |= for_seat(is_known * (of_seat(t.cards[i], holder) + 1), holder)
    return SeenCards(by_seat, deck_of(t))


def responses(t: DonutBlock, i: int, seat: int) -> Responses:
    """Return the responses heard so far. Simultaneous ones are hidden until the card is shown."""
    by_seat = t.responses[i]
    return Responses(0 if t.rules.simultaneous & (t.decision != b.CHALLENGE) else by_seat)


def last_turn(t: DonutBlock, i: int, seat: int) -> Turn:
    deck, shown, by_seat, guesser = deck_of(t), t.last_card[i], t.last_responses[i], t.last_neighbour[i]
    remembered = Card(NO_PLACE if t.forgot[i] >> shown & 1 else shown, deck)
    said = Claim(t.last_style[i], t.last_claim[i], deck)
    return Turn(t.last_speaker[i] + 1, said, remembered, guesser + 1, of_seat(by_seat, guesser), Responses(by_seat))


@shared
def player(t: DonutBlock, i: int, seat: int, other: int) -> Player:
    """Return the public record of the seat `other` in game `i`."""
    counts = t.counts
    return Player(
        other + 1,
        of_seat(t.lives[i], other),
        of_seat(counts[c.CLAIMS, i], other),
        of_seat(counts[c.LIES, i], other),
        of_seat(counts[c.CAUGHT, i], other),
        of_seat(counts[c.GUESSES, i], other),
        of_seat(counts[c.DOUBTS, i], other),
        of_seat(counts[c.RIGHT_GUESSES, i], other),
    )


READERS: dict[str, Callable[[DonutBlock, int, int], object]] = {
    "card": lambda t, i, seat: card(t, i, seat),
    "style": lambda t, i, seat: style(t, i),
    "claims": lambda t, i, seat: claims(t, i),
    "truth": truth,
    "can_tell_truth": lambda t, i, seat: bool(card(t, i, seat).claims(style(t, i))),
    "lies": lambda t, i, seat: claims(t, i) - card(t, i, seat).claims(style(t, i)),
    "claim": lambda t, i, seat: claim(t, i),
    "responses": responses,
    "sound_seems_wrong": lambda t, i, seat: t.seems_wrong[i] != 0,
    "deck": lambda t, i, seat: Cards(deck_of(t).cards, deck_of(t)),
    "discards": lambda t, i, seat: Cards(deck_of(t).cards & t.discards[i] & ~t.forgot[i], deck_of(t)),
    "unseen": unseen,
    "living": lambda t, i, seat: count_bits(t.living[i]),
    "turn": lambda t, i, seat: t.turns[i] + 1,
    "last_turn": last_turn,
    "me": lambda t, i, seat: player(t, i, seat, seat),
    "speaker": lambda t, i, seat: player(t, i, seat, t.speaker[i]),
    "neighbour": lambda t, i, seat: player(t, i, seat, t.neighbour[i]),
    "opponents": opponents_reader(player, Player, DonutBlock),
    "counters": seen_counters,
    "seen": seen,
    "history": history.TURNS.reader(history.known_turn, PastTurn, DonutBlock),
    "rules": lambda t, i, seat: view_rules(t.rules),
}


@shared
def claim_fault(t: DonutBlock, i: int, seat: int, value: int, its_style: int) -> int:
    return 0 if Claim(its_style, value, deck_of(t)) in claims(t, i) else 1


@shared
def claim_words(claim: Claim) -> tuple[int, ...]:
    """Return a claim as the integers that the block's columns store."""
    return claim.value, claim.style


@shared
def guess_fault(t: DonutBlock, i: int, seat: int, guess: int) -> int:
    return 0 if guess in claim(t, i).answers else 1


@shared
def seat_asked(t: DonutBlock, i: int) -> int:
    return max(t.who[i], 0)


@shared
def is_asked(t: DonutBlock, who: int) -> bool:
    """Return whether the seat `who` plays the strategy that is now being called."""
    return t.same_strategy[t.player] >> (who & 15) & 1 == 1


HIDDEN_STATE: dict[str, tuple[object, Callable[[DonutBlock, int, int], object]]] = {
    "lie": (bool, lambda t, i, seat: card(t, i, t.speaker[i]) not in claim(t, i).cards),
    "speakers_card": (Card, lambda t, i, seat: Card(of_seat(t.cards[i], t.speaker[i]), deck_of(t))),
    "sound_wrong": (bool, lambda t, i, seat: t.sound[i] == b.WRONG_SOUND),
}


def _response(name: str, prompt: str) -> Decision:
    return Decision(
        name,
        prompt,
        returns=int,
        expected="HIGHER, LOWER, SAME, TRUE or LIE",
        columns=("guess",),
        decode=lambda t, i: t.guess[i],
        fault=guess_fault,
        describe=lambda guess: ANSWER_NAMES.get(guess, str(guess)),
        reasons=("a number is answered HIGHER, LOWER or SAME, and any other claim TRUE or LIE",),
        is_call=lambda guess: not believes(guess),
        hides=("lie", "speakers_card"),
    )


KERNELS = GameKernels(
    block=DonutBlock,
    advance=advance,
    replace_games=replace_games,
    set_up=b.set_up,
    decisions=(
        Decision(
            "claim",
            "Your claim",
            returns=Claim,
            expected="a claim, such as view.truth or one of view.claims",
            columns=("claim", "style"),
            encode=claim_words,
            decode=claim,
            fault=claim_fault,
            reasons=("that is not one of view.claims",),
            hides=("speakers_card",),
            reveals=("lie",),
        ),
        _response("guess", "Your guess"),
        Decision("declare", "Declare a Donut Round?", hides=("speakers_card",)),
        Decision("join", "Respond too?", hides=("lie", "speakers_card")),
        _response("judge", "Your judgement"),
        Decision("challenge", "Challenge the sound?", hides=("speakers_card", "sound_wrong")),
    ),
    view=View,
    readers=READERS,
    logs={"history": history.TURNS},
    constants={Rules: lambda t: view_rules(t.rules), Deck: deck_of},
    seat_asked=seat_asked,
    is_asked=is_asked,
    hidden_state=HIDDEN_STATE,
    critic_features=write_critic_features,
)
