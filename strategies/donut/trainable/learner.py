"""The features and actions of a learned player of Dog Hat Donut. Saved players depend on every one of them.

A number is counted from the player's own card, among the cards that it thinks are not discarded, and seats from the
player. So what it learns with one set of discards holds with the next. `learner_of` finds `LEARNER` here.
"""

from functools import partial

from bluffsim.donut import (
    ANIMAL,
    CLOTHING,
    DONUT,
    HIGHER,
    LIE,
    LOWER,
    NUMBER,
    SAME,
    TRUE,
    Card,
    Cards,
    Claim,
    Claims,
    Turn,
    View,
)
from bluffsim.sim.engine.policy.actor import Actor, first_option
from bluffsim.sim.engine.policy.features import (
    Row,
    clamp,
    house_rule_words,
    one_hot8,
    pack8,
    quotient,
    write_house_rule_features,
)
from bluffsim.sim.games.donut.critic_features import count_below
from bluffsim.sim.games.donut.rules import DonutRules
from bluffsim.strategies.learned.learner_spec import Hyperparams, LearnerSpec, PolicyHead, opponent_parts

FURTHEST = TRUTH = 11  # the actions on either side of the truth claim the card that many places lower or higher
GONE_BELOW, GONE_ABOVE = 23, 24  # the nearest discarded number
POSSIBLE_LIE, GONE_LIE = 25, 26  # any animal that could be mine or that could not; the first is a donut's lie too
WEARS = 27  # and the next two: each kind of clothing
NO, YES = 30, 31  # a response's action is the answer itself
SPEAKING_WORDS, RESPONDING_WORDS = 12, 14  # the row's length, before its seats
OWN_CARD_WORDS = 3  # at a rule's choice, these follow a responder's row
EARLIER_TURNS, EARLIER_TURN_WORDS = (2, 3), 3  # how many turns ago, and the words on each
NEIGHBOUR, JOINER, JUDGE, CHALLENGER = range(4)


def _write_claim(view: View, row: Row) -> None:
    _write_speaker(view, False, row)


@first_option(_write_claim)
def claim(view: View, actor: Actor) -> Claim:
    card, style, deck = view.card, view.style, view.deck.deck
    possible = Cards(view.unseen.bits | 1 << card.place, deck)
    lower, gone_lower = count_below(possible, card.place), count_below(view.discards, card.place)
    if style == NUMBER:
        below, above = min(lower, FURTHEST), min(len(possible) - 1 - lower, FURTHEST)
        legal = (2 << below + above) - 1 << TRUTH - below
        legal |= (gone_lower > 0) << GONE_BELOW | (gone_lower < len(view.discards)) << GONE_ABOVE
    elif style == CLOTHING:
        legal = 0b111 << WEARS
    else:
        legal = 1 << TRUTH | 1 << POSSIBLE_LIE | (style == ANIMAL and len(view.discards) > 0) << GONE_LIE
    actor.add_option(legal)
    action = actor.choose(view.dice)[1]
    if action >= WEARS:
        return Claim(style, action - WEARS, deck)
    if action == TRUTH:
        return view.truth
    if action == POSSIBLE_LIE:
        return (view.lies if style == DONUT else view.unseen.claims(style)).pick(view.dice)
    gone = Claims(style, view.discards.bits, deck)
    if action == GONE_LIE:
        return gone.pick(view.dice)
    if action >= GONE_BELOW:
        return gone[gone_lower - (action == GONE_BELOW)]
    return possible.claims(style)[lower + action - TRUTH]


def _write_declare(view: View, row: Row) -> None:
    _write_speaker(view, True, row)


@first_option(_write_declare)
def declare(view: View, actor: Actor) -> bool:
    return _says_yes(view, actor)


def _says_yes(view: View, actor: Actor) -> bool:
    actor.add_option(1 << NO | 1 << YES)
    return actor.choose(view.dice)[1] == YES


def _write_speaker(view: View, declaring: bool, row: Row) -> None:
    card, unseen, deck, last = view.card, view.unseen, view.deck.deck, view.last_turn
    lower = count_below(unseen, card.place)
    higher, leaked = len(unseen) - lower, last.responses.of(view.me)
    row[0] = one_hot8(view.style) | one_hot8(4 + card.clothing)
    row[1] = one_hot8(lower)
    row[2] = one_hot8(higher)
    row[3] = one_hot8(len(unseen) - view.living + 1)  # cards left to draw
    glasses, hats, bowties, donuts = _kinds(unseen)
    alike = len(unseen & Claim(CLOTHING, card.clothing, deck).cards)
    row[4] = pack8(glasses, hats, bowties, alike, donuts, card.donut, declaring, view.living)
    row[5] = pack8(lower, higher, len(unseen), min(lower, higher), view.turn == 1, 0, 0, 0)
    # My last response said something about this card.
    row[6] = one_hot8(leaked)
    _write_leak_features(last, leaked != 0, unseen, card.place, row, 7)
    _write_seat_features(view, row, SPEAKING_WORDS)
    _write_earlier_turns(view, card.place, row, SPEAKING_WORDS + _seat_words(view))


def _kinds(cards: Cards) -> tuple[int, int, int, int]:
    """Return how many of the cards have glasses, a hat, a bowtie and a donut."""
    deck = cards.deck
    return (
        len(cards & Cards(deck.glasses, deck)),
        len(cards & Cards(deck.hats, deck)),
        len(cards & Cards(deck.bowties, deck)),
        len(cards & Cards(deck.donuts, deck)),
    )


def _write_leak_features(turn: Turn, applies: bool, cards: Cards, place: int, row: Row, at: int) -> None:
    """Write five words on how a turn's claim compares with these cards, and with the card at `place`; or else zeros."""
    said, by_number = turn.claim, applies and turn.claim.style == NUMBER
    lower, (matches, distance) = count_below(cards, said.value), _comparison(said, turn.card, cards, place)
    row[at] = (one_hot8(said.style) | one_hot8(4 + clamp(said.value, 2)) * (said.style == CLOTHING)) * applies
    row[at + 1], row[at + 2] = matches * applies, distance * applies
    row[at + 3] = one_hot8(lower) * by_number
    row[at + 4] = one_hot8(len(cards) - lower - len(cards & said.cards)) * by_number


def _comparison(said: Claim, shown: Card, cards: Cards, place: int) -> tuple[int, int]:
    """Return a word on how a claim fits these cards and the one at `place`, and one on its distance from that one."""
    lower, by_number = count_below(cards, said.value), said.style == NUMBER
    fits, apart = said.cards.bits >> (place & 63) & 1, count_below(cards, place) - lower
    matches = pack8(fits, len(cards & said.cards), shown in said.cards, shown.place < said.value, 0, 0, 0, 0)
    order = pack8(0, 0, 0, 0, lower, len(cards) - lower, place < said.value, place > said.value)
    return matches | order * by_number, one_hot8(4 + apart - (place < said.value)) * (by_number and not fits)


def _write_seat_features(view: View, row: Row, at: int) -> None:
    """Write a word for each seat, and any for rule files, from index `at`."""
    for step in range(view.rules.players):
        player = view.opponents[step - 1] if step else view.me
        lives, response = player.lives, view.responses.of(player)
        believes, speaks = response == view.claim.believed, player.seat == view.speaker.seat
        denies = response != 0 and response != HIGHER and not believes
        row[at + step] = pack8(lives, lives == 0, lives == 1, lives == 2, speaks, believes, response == HIGHER, denies)
    players = view.rules.players
    if view.rules.rule_files:
        write_house_rule_features(row, at + players, view.turn, 0, view.counters, view.me.seat - 1, players)
    if view.rules.shows_cards:
        _write_seen_features(view, row, at + _seat_words(view) - players)


def _seat_words(view: View) -> int:
    """Return how many words `_write_seat_features` writes. An index that it handed back could not be vectorised."""
    rules = view.rules
    return rules.players * (1 + rules.shows_cards) + house_rule_words(len(view.counters)) * (rules.rule_files != 0)


def _write_seen_features(view: View, row: Row, at: int) -> None:
    """Write the answer that is known to be right, if any, and then a word on each opponent's card that was shown."""
    said, held = view.claim, view.seen.of(view.speaker)
    row[at] = one_hot8(said.answer_for(held)) if held else 0
    for step in range(1, view.rules.players):
        card = view.seen.of(view.opponents[step - 1])
        lower, alike = count_below(view.unseen, card.place), card.clothing == view.card.clothing
        compared = pack8(
            1, lower, card in said.cards, card.place < said.value, card.place < view.card.place, alike, card.donut, 0
        )
        row[at + step] = compared | card.clothing << 56 if card else 0


def _answer(view: View, actor: Actor) -> int:
    actor.add_option(view.claim.answers.bits)
    return actor.choose(view.dice)[1]


def _write_guess(view: View, row: Row) -> None:
    _write_responder(view, NEIGHBOUR if view.me.seat == view.neighbour.seat else JOINER, row)


@first_option(_write_guess)
def guess(view: View, actor: Actor) -> int:
    return _answer(view, actor)


def _write_judge(view: View, row: Row) -> None:
    _write_responder(view, JUDGE, row)


@first_option(_write_judge)
def judge(view: View, actor: Actor) -> int:
    return _answer(view, actor)


def _write_join(view: View, row: Row) -> None:
    _write_responder(view, JOINER, row)


@first_option(_write_join)
def join(view: View, actor: Actor) -> bool:
    return _says_yes(view, actor)


def _write_challenge(view: View, row: Row) -> None:
    _write_responder(view, CHALLENGER, row)


@first_option(_write_challenge)
def challenge(view: View, actor: Actor) -> bool:
    return _says_yes(view, actor)


def _write_responder(view: View, role: int, row: Row) -> None:
    place = view.claim.value if view.style == NUMBER or view.style == ANIMAL else 63
    _write_responding_features(view, role, row)
    _write_earlier_turns(view, place, row, RESPONDING_WORDS + _seat_words(view))


def _write_earlier_turns(view: View, place: int, row: Row, at: int) -> None:
    """Describe the turns before the last, and compare what the speaker answered in them with the card at `place`.

    With two players, both cards have been replaced since those turns, so they are left out.
    """
    if view.rules.players > 2:
        holds_card = view.last_turn.speaker != view.speaker.seat
        holds_card = _write_earlier_turn(view, EARLIER_TURNS[0], holds_card, place, row, at)
        _write_earlier_turn(view, EARLIER_TURNS[1], holds_card, place, row, at + EARLIER_TURN_WORDS)


def _write_earlier_turn(view: View, ago: int, holds_card: bool, place: int, row: Row, at: int) -> bool:
    """Write one turn. `holds_card` says if the speaker has held their card since its end; return if since its start."""
    summary = matches = distance = 0
    if len(view.history) >= ago:
        turn = view.history[-ago]
        holds_card = holds_card and turn.speaker != view.speaker.seat
        response, was_right = (
            turn.responses.of(view.speaker) * holds_card,
            turn.guess == turn.claim.answer_for(turn.card),
        )
        summary = one_hot8(response) & ~1 | pack8(turn.card in turn.claim.cards, 0, 0, 0, 0, 0, was_right, 1)
        matches, distance = _comparison(turn.claim, turn.card, view.unseen, place)
        matches, distance = matches * (response != 0), distance * (response != 0)
    row[at], row[at + 1], row[at + 2] = summary, matches, distance
    return holds_card


def _write_responding_features(view: View, role: int, row: Row) -> None:
    said, card, unseen, last = view.claim, view.card, view.unseen, view.last_turn
    true, mine, leaked = len(unseen & said.cards), card in said.cards, last.responses.of(view.speaker)
    row[0] = one_hot8(view.style) | one_hot8(4 + role)
    row[1] = one_hot8(len(unseen) - view.living + 1)
    eighths = quotient(
        8 * true, max(len(unseen), 1)
    )  # a sound is heard after the card is shown, which may be the last unseen
    row[2] = pack8(true, len(unseen), true == 0, mine, view.sound_seems_wrong, view.living, view.turn == 1, eighths)
    by_number, by_looks = view.style == NUMBER, view.style != NUMBER and view.style != ANIMAL
    lower = count_below(unseen, said.value)
    higher, apart = len(unseen) - lower - true, count_below(unseen, card.place) - lower
    glasses, hats, bowties, donuts = _kinds(unseen)
    order, looks = (
        pack8(lower, higher, card.place < said.value, 0, 0, 0, 0, 0),
        pack8(0, 0, 0, glasses, hats, bowties, donuts, 0),
    )
    row[3] = one_hot8(lower if by_number else true) * (by_number or by_looks)
    row[4] = one_hot8(higher) * by_number
    row[5] = one_hot8(4 + apart - (card.place < said.value)) * (by_number and bool(card) and not mine)
    row[6] = order * by_number | looks * by_looks
    row[7] = (one_hot8(said.value) | one_hot8(4 + card.clothing)) * by_looks
    # The speaker's last response said something about the card.
    row[8] = one_hot8(leaked) | one_hot8(7) * (leaked != 0 and last.claim == said)
    _write_leak_features(last, leaked != 0, unseen, 63 if by_looks else said.value, row, 9)
    _write_seat_features(view, row, RESPONDING_WORDS)


def write_view(view: View, actor: Actor) -> None:
    """Describe the view at a rule's choice: what a responder sees, and the player's own card."""
    row, card = actor.add_option(0), view.card
    at = RESPONDING_WORDS + _seat_words(view)
    _write_responding_features(view, NEIGHBOUR if view.me.seat == view.neighbour.seat else JOINER, row)
    lower = count_below(view.unseen, card.place)
    row[at] = one_hot8(card.clothing) | pack8(0, 0, 0, 0, bool(card), card.donut, lower, 0)
    row[at + 1], row[at + 2] = one_hot8(lower), one_hot8(len(view.unseen) - lower)


def _parts(own_words: int, rules: DonutRules) -> dict[str, int]:
    house_rules = house_rule_words(rules.rule_counters) if rules.rule_files else 0
    seats = {"me": 1, **opponent_parts(rules.players, 1)}
    return {"own": own_words, **seats, "house rules": house_rules, "seen": rules.players * rules.shows_cards}


def _earlier_turn_parts(rules: DonutRules) -> dict[str, int]:
    return {"earlier turns": EARLIER_TURN_WORDS * len(EARLIER_TURNS) * (rules.players > 2)}


def _hyperparams(rules: DonutRules) -> Hyperparams:
    """A speaker has many numbers to pick from, and so profits from any noise in how they are answered.

    So the responding head is held steadier, most of all at a small table, where one turn weighs most.
    """
    return Hyperparams(
        1000,
        learning_rate=0.007,
        entropy_coef=(0.065, 0.014),
        magnet_coef=0.35,
        magnet_rate=0.04,
        bootstrap_weight=0.025 * min(rules.players - 2, 2),
        early_magnet_rate=0.15,
        caution={1: 12 / rules.players if rules.style in ("number", "alternating") else 1.3},
    )


_CLAIMS = {
    **{TRUTH + off: f"claim {off:+}" if off else "claim truth" for off in range(-FURTHEST, FURTHEST + 1)},
    GONE_BELOW: "claim discard below",
    GONE_ABOVE: "claim discard above",
    POSSIBLE_LIE: "claim possible lie",
    GONE_LIE: "claim discarded animal",
    **{WEARS + kind: f"claim {name}" for kind, name in enumerate(("glasses", "hat", "bowtie"))},
}
_RESPONSES = {HIGHER: "higher", LOWER: "lower", SAME: "same", TRUE: "true", LIE: "lie"}

LEARNER = LearnerSpec(
    version=1,
    heads=(
        PolicyHead(
            {"claim": claim, "declare": declare},
            partial(_parts, SPEAKING_WORDS),
            later_parts=_earlier_turn_parts,
            name="speaking",
            actions=_CLAIMS | {NO: "no", YES: "yes"},
        ),
        PolicyHead(
            {"guess": guess, "join": join, "judge": judge, "challenge": challenge},
            partial(_parts, RESPONDING_WORDS),
            later_parts=_earlier_turn_parts,
            hidden=(32, 32),
            name="responding",
            actions=_RESPONSES | {NO: "no", YES: "yes"},
        ),
    ),
    hyperparams=_hyperparams,
    later_fields=frozenset({"history"}),
    write_view=write_view,
    view_words=lambda rules: sum(_parts(RESPONDING_WORDS, rules).values()) + OWN_CARD_WORDS,
)
