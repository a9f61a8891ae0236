"""Lies that beat people who reason from the cards, and ways to notice them in others. `champion` uses them."""

from bluffsim.donut import CLOTHING, HIGHER, LOWER, NUMBER, Cards, Claim, View
from bluffsim.strategies.donut.helpers.odds import Odds, odds_of, scaled

_NOTED_TURN, _LIES, _SLYNESS = 0, 8, 16  # places in the memory; a seat's number is added to the last two


def lopsidedness(claim: Claim, cards: Cards) -> float:
    """Return where a claimed number lies: from -1 if the other cards are all above it, to 1 if all are below."""
    below, above = len(cards & claim.cards_where(HIGHER)), len(cards & claim.cards_where(LOWER))
    return (below - above) / max(below + above, 1)


def sly_number(view: View) -> Claim:
    """Return the lie one step from my card towards the middle.

    A doubter picks the side with more cards, and mine is on the other.
    """
    below, above = view.unseen & view.truth.cards_where(HIGHER), view.unseen & view.truth.cards_where(LOWER)
    return above.claims(NUMBER).lowest if len(above) > len(below) else below.claims(NUMBER).highest


def likeliest_lie(view: View) -> Claim:
    """Return the lie that is true of the most unseen cards."""
    lie = view.lies.lowest
    for other in view.lies:
        if len(view.unseen & other.cards) > len(view.unseen & lie.cards):
            lie = other
    return lie


def note_last_turn(view: View) -> None:
    """If the last claim was a false number, record in memory whether the card was on the side with fewer cards."""
    last, memory = view.last_turn, view.memory
    if memory[_NOTED_TURN] == view.turn or not last.card or last.claim.style != NUMBER or last.card in last.claim.cards:
        return
    lean = lopsidedness(last.claim, (view.deck - view.discards) | last.card.claims(NUMBER).lowest.cards)
    side = 1.0 if last.claim.answer_for(last.card) == HIGHER else -1.0
    memory[_NOTED_TURN] = view.turn
    memory[_LIES + last.speaker] += 1
    memory[_SLYNESS + last.speaker] += abs(lean) - (side if lean > 0 else -side if lean < 0 else 0.0)


def slyness(view: View, patience: float) -> float:
    """Return the speaker's score: about 0 if they lie at random, and 1 or more if they lie as `sly_number` does."""
    seat = view.speaker.seat
    return float(view.memory[_SLYNESS + seat] / (view.memory[_LIES + seat] + patience))


def wary_odds(view: View, truth: float, sly: float) -> Odds:
    """Return `odds_of`, adjusted for sly numbers, and for cards that wear nothing and so force a lie."""
    true, too_high, too_low = odds_of(view, truth)
    if view.style == NUMBER and too_high > 0 and too_low > 0:
        shift = min(max(sly, 0.0), 1.0) * (max(too_high, too_low) if too_high != too_low else 0.0)
        shift = shift if too_high < too_low else -shift
        return true, too_high + shift, too_low - shift
    if view.style == CLOTHING:
        bare = view.unseen
        for claim in view.claims:
            bare -= claim.cards
        forced = len(bare) / max(len(view.unseen - view.claim.cards), 1)
        return scaled((true, too_high * (1 - forced + forced * 2 / 3 / max(1 - truth, 0.001)), 0.0))
    return true, too_high, too_low
