"""Ways of choosing a claim that the built-in strategies share."""

from bluffsim.donut import HIGHER, Claim, View


def believable(view: View, truth: float) -> Claim:
    """Return the truth with the chance `truth`, or else a lie that the discards don't give away, if there is one."""
    lies = view.lies & view.unseen.claims(view.style)
    if view.can_tell_truth and (view.luck < truth or not lies):
        return view.truth
    return (lies if lies else view.lies).pick(view.dice)


def borrowed(view: View, truth: float) -> Claim:
    """Return a claim as `believable` does, but make a lie true of a random unseen card.

    Rare things are then seldom claimed.
    """
    others = view.unseen - view.truth.cards if view.can_tell_truth else view.unseen
    if others and view.luck >= truth:
        lie = others.pick(view.dice).claims(view.style)
        if lie:
            return lie.lowest
    return believable(view, truth)


def middling(view: View, lean: float) -> Claim:
    """Return a number from the middle third of the cards in play, which is my own if it is among them.

    Such a claim is as often too high as too low or true. A `lean` above 0 is the chance of the truth about any other
    card too, and one below 0 the chance of a lie about a middle card.
    """
    in_play = view.deck - view.discards
    outer = (len(in_play) + 1) // 3
    middle = max(len(in_play) - 2 * outer, 1)
    mine = len(in_play & view.truth.cards_where(HIGHER)) - outer  # my place among the middle cards
    if view.luck < (1 + lean if 0 <= mine < middle else lean):
        return view.truth
    place = view.dice.below(middle)
    if place == mine:
        place += 1 if 2 * mine < middle - 1 else -1
    return in_play.claims(view.style)[outer + place]
