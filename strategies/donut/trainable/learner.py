"""The features and actions of a learned player of Dog Hat Donut. Saved players depend on every one of them.

A number is counted from the player's own card, among the cards that it thinks are not discarded, and seats from the
player. So what it learns with one set of discards holds with the next. `learner_of` finds `LEARNER` here.
"""

from bluffsim.donut import ANIMAL, CLOTHING, DONUT, HIGHER, LIE, LOWER, NUMBER, SAME, TRUE, Cards, Claim, Claims, View
from bluffsim.sim.engine.batch.record import Array1D
from bluffsim.sim.engine.policy.features import clamp, house_rule_words, one_hot8, pack8, write_house_rule_features
from bluffsim.sim.engine.policy.policy_net import Actor
from bluffsim.sim.games.donut.critic_features import count_below
from bluffsim.sim.games.donut.rules import DonutRules
from bluffsim.strategies.donut.trainable.habits import HABITS
from bluffsim.strategies.learned.learner_spec import Hyperparams, LearnerSpec, PolicyHead

FURTHEST = TRUTH = 11  # the actions on either side of the truth claim the card that many places lower or higher
GONE_BELOW, GONE_ABOVE = 23, 24  # the nearest discarded number
POSSIBLE_LIE, GONE_LIE = 25, 26  # any animal that could be mine or that could not; the first is a donut's lie too
WEARS = 27  # and the next two: each kind of clothing
NO, YES = 30, 31  # a response's action is the answer itself
SPEAKING_WORDS, RESPONDING_WORDS = 12, 14  # the row's length, before `_extra_words`
OWN_CARD_WORDS = 3  # at a rule's choice, these follow a responder's row
NEIGHBOUR, JOINER, JUDGE, CHALLENGER = range(4)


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
    write_speaking_features(view, False, actor.add_option(legal))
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


def declare(view: View, actor: Actor) -> bool:
    write_speaking_features(view, True, actor.add_option(1 << NO | 1 << YES))
    return actor.choose(view.dice)[1] == YES


def write_speaking_features(view: View, declaring: bool, row: Array1D) -> None:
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
    row[7] = row[8] = row[9] = row[10] = row[11] = 0
    if leaked:
        _write_leak_features(view, unseen, card.place, row, 7)
    _write_seat_features(view, row, SPEAKING_WORDS)


def _kinds(cards: Cards) -> tuple[int, int, int, int]:
    """Return how many of the cards have glasses, a hat, a bowtie and a donut."""
    deck = cards.deck
    return (
        len(cards & Cards(deck.glasses, deck)),
        len(cards & Cards(deck.hats, deck)),
        len(cards & Cards(deck.bowties, deck)),
        len(cards & Cards(deck.donuts, deck)),
    )


def _write_leak_features(view: View, cards: Cards, place: int, row: Array1D, at: int) -> None:
    """Write five words on how the last claim compares with these cards, and with the card at `place`."""
    said, shown = view.last_turn.claim, view.last_turn.card
    lower, true = count_below(cards, said.value), len(cards & said.cards)
    fits = said.cards.bits >> (place & 63) & 1
    row[at] = one_hot8(said.style) | one_hot8(4 + clamp(said.value, 2)) * (said.style == CLOTHING)
    row[at + 1] = pack8(fits, true, shown in said.cards, shown.place < said.value, 0, 0, 0, 0)
    if said.style == NUMBER:
        apart = count_below(cards, place) - lower
        row[at + 1] |= pack8(0, 0, 0, 0, lower, len(cards) - lower, place < said.value, place > said.value)
        row[at + 2] = one_hot8(4 + apart - (place < said.value)) * (not fits)
        row[at + 3] = one_hot8(lower)
        row[at + 4] = one_hot8(len(cards) - lower - true)


def _write_seat_features(view: View, row: Array1D, at: int) -> int:
    """Write a word for each seat, and any for rule files, from index `at`. Return the next free index."""
    for step in range(view.rules.players):
        player = view.opponents[step - 1] if step else view.me
        lives, response = player.lives, view.responses.of(player)
        believes, speaks = response == view.claim.believed, player.seat == view.speaker.seat
        denies = response != 0 and response != HIGHER and not believes
        row[at + step] = pack8(lives, lives == 0, lives == 1, lives == 2, speaks, believes, response == HIGHER, denies)
    at += view.rules.players
    if view.rules.rule_files:
        at = write_house_rule_features(row, at, view.turn, 0, view.counters, view.me.seat - 1, view.rules.players)
    if view.rules.shows_cards:
        at = _write_seen_features(view, row, at)
    return at


def _write_seen_features(view: View, row: Array1D, at: int) -> int:
    """Write the answer that is known to be right, if any, and then a word on each opponent's card that was shown."""
    said, held = view.claim, view.seen.of(view.speaker)
    row[at] = one_hot8(said.answer_for(held)) if held else 0
    for player in view.opponents:
        card, at = view.seen.of(player), at + 1
        lower, alike = count_below(view.unseen, card.place), card.clothing == view.card.clothing
        compared = pack8(
            1, lower, card in said.cards, card.place < said.value, card.place < view.card.place, alike, card.donut, 0
        )
        row[at] = compared | card.clothing << 56 if card else 0
    return at + 1


def guess(view: View, actor: Actor) -> int:
    write_responding_features(
        view, NEIGHBOUR if view.me.seat == view.neighbour.seat else JOINER, actor.add_option(view.claim.answers.bits)
    )
    return actor.choose(view.dice)[1]


def judge(view: View, actor: Actor) -> int:
    write_responding_features(view, JUDGE, actor.add_option(view.claim.answers.bits))
    return actor.choose(view.dice)[1]


def join(view: View, actor: Actor) -> bool:
    write_responding_features(view, JOINER, actor.add_option(1 << NO | 1 << YES))
    return actor.choose(view.dice)[1] == YES


def challenge(view: View, actor: Actor) -> bool:
    write_responding_features(view, CHALLENGER, actor.add_option(1 << NO | 1 << YES))
    return actor.choose(view.dice)[1] == YES


def write_responding_features(view: View, role: int, row: Array1D) -> int:
    """Write a responder's row, and return its length."""
    said, card, unseen, last = view.claim, view.card, view.unseen, view.last_turn
    true, mine, leaked = len(unseen & said.cards), card in said.cards, last.responses.of(view.speaker)
    row[0] = one_hot8(view.style) | one_hot8(4 + role)
    row[1] = one_hot8(len(unseen) - view.living + 1)
    eighths = 8 * true // max(len(unseen), 1)  # a sound is heard after the card is shown, which may be the last unseen
    row[2] = pack8(true, len(unseen), true == 0, mine, view.sound_seems_wrong, view.living, view.turn == 1, eighths)
    row[3] = row[4] = row[5] = row[6] = row[7] = 0
    if view.style == NUMBER:
        lower = count_below(unseen, said.value)
        higher, apart = len(unseen) - lower - true, count_below(unseen, card.place) - lower
        row[3] = one_hot8(lower)
        row[4] = one_hot8(higher)
        row[5] = one_hot8(4 + apart - (card.place < said.value)) * (bool(card) and not mine)
        row[6] = pack8(lower, higher, card.place < said.value, 0, 0, 0, 0, 0)
    elif view.style != ANIMAL:
        glasses, hats, bowties, donuts = _kinds(unseen)
        row[3] = one_hot8(true)
        row[6] = pack8(0, 0, 0, glasses, hats, bowties, donuts, 0)
        row[7] = one_hot8(said.value) | one_hot8(4 + card.clothing)
    # The speaker's last response said something about the card.
    row[8] = one_hot8(leaked)
    row[9] = row[10] = row[11] = row[12] = row[13] = 0
    if leaked:
        _write_leak_features(view, unseen, said.value if view.style == NUMBER or view.style == ANIMAL else 63, row, 9)
        row[8] |= one_hot8(7) * (last.claim == said)
    return _write_seat_features(view, row, RESPONDING_WORDS)


def write_view(view: View, actor: Actor) -> None:
    """Describe the view at a rule's choice: what a responder sees, and the player's own card."""
    row, card = actor.add_option(0), view.card
    at = write_responding_features(view, NEIGHBOUR if view.me.seat == view.neighbour.seat else JOINER, row)
    lower = count_below(view.unseen, card.place)
    row[at] = one_hot8(card.clothing) | pack8(0, 0, 0, 0, bool(card), card.donut, lower, 0)
    row[at + 1], row[at + 2] = one_hot8(lower), one_hot8(len(view.unseen) - lower)


def _extra_words(rules: DonutRules) -> int:
    return rules.players + (house_rule_words(rules) if rules.rule_files else 0) + rules.players * rules.shows_cards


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
            lambda rules: SPEAKING_WORDS + _extra_words(rules),
            name="speaking",
            actions=_CLAIMS | {NO: "no", YES: "yes"},
        ),
        PolicyHead(
            {"guess": guess, "join": join, "judge": judge, "challenge": challenge},
            lambda rules: RESPONDING_WORDS + _extra_words(rules),
            name="responding",
            actions=_RESPONSES | {NO: "no", YES: "yes"},
        ),
    ),
    hyperparams=Hyperparams(
        900, learning_rate=0.002, entropy_coef=(0.2, 0.03), magnet_coef=0.4, magnet_rate=0.07, bootstrap_weight=0.05
    ),
    habits=HABITS,
    write_view=write_view,
    view_words=lambda rules: RESPONDING_WORDS + _extra_words(rules) + OWN_CARD_WORDS,
)
