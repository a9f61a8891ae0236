"""Estimates how likely each answer to a claim is, and chooses one, for the built-in strategies."""

from bluffsim.donut import HIGHER, LIE, LOWER, NUMBER, View

# The chances that the claim is true; that it is too high or, unless it is a number, simply a lie; that it is too low.
Odds = tuple[float, float, float]


def in_style(view: View, honesty: float) -> float:
    """Return the chance of a true claim at this honesty. A number can be wrong in two ways, so is true less often."""
    return honesty / (2 - honesty) if view.style == NUMBER else honesty


def odds_of(view: View, truth: float) -> Odds:
    """Return the odds for a speaker who is truthful with this chance, and otherwise tells any believable lie."""
    lies = max(len((view.deck - view.discards).claims(view.style)) - 1, 1)
    true = len(view.unseen & view.claim.cards)
    too_low = len(view.unseen & view.claim.cards_where(LOWER))
    other = len(view.unseen) - true - too_low
    truth = min(max(truth, 0.001), 0.999)  # the cards outrank any opinion of the speaker
    return scaled((true * truth * lies, other * (1 - truth), too_low * (1 - truth)))


def scaled(weights: Odds) -> Odds:
    share = 1 / max(weights[0] + weights[1] + weights[2], 1e-300)
    return weights[0] * share, weights[1] * share, weights[2] * share


def answers(view: View) -> tuple[int, int, int]:
    """Return the three answers in the order of `Odds`."""
    number = view.style == NUMBER
    return view.claim.believed, HIGHER if number else LIE, LOWER if number else LIE


def best(view: View, odds: Odds) -> int:
    """Return the likeliest answer. A tie between too high and too low is broken at random."""
    true, too_high, too_low = answers(view)
    if odds[0] >= max(odds[1], odds[2]):
        return true
    return too_high if odds[1] > odds[2] or (odds[1] == odds[2] and view.luck < 0.5) else too_low


def hunch(view: View, odds: Odds) -> int:
    """Return a random answer, weighted by the square of its chance."""
    true, too_high, too_low = answers(view)
    first, second, third = odds[0] * odds[0], odds[1] * odds[1], odds[2] * odds[2]
    mark = view.luck * (first + second + third)
    return true if mark < first else too_high if mark < first + second else too_low


def unheard_odds(view: View, odds: Odds) -> Odds:
    """Return the odds with 0 for answers already given, since repeating one cannot cost the speaker another life."""
    if view.rules.speaker_loses_each:
        return odds
    true, too_high, too_low = answers(view)
    heard = view.responses
    fresh = (
        0.0 if heard.count(true) else odds[0],
        0.0 if heard.count(too_high) else odds[1],
        0.0 if heard.count(too_low) else odds[2],
    )
    return fresh


def verdict(view: View, odds: Odds) -> int:
    """Return a Judge's answer. A Judge risks nothing, so gives the likeliest one not yet given, if any can be right."""
    fresh = unheard_odds(view, odds)
    return best(view, fresh if max(fresh) > 0 else odds)


def worth_joining(view: View, odds: Odds, sure: float) -> bool:
    """Return whether the likeliest answer has at least the chance `sure`, and could cost the speaker a life."""
    return max(unheard_odds(view, odds)) >= max(max(odds), sure - 1e-9)
