"""The odds behind the built-in strategies' choices in a Donut Round, Open Season and Animal Activity."""

from bluffsim.donut import DONUT, NUMBER, View


def donut_in_doubt(view: View) -> bool:
    """Return whether the discards leave it open whether my card has a donut."""
    return len((view.deck - view.discards).claims(DONUT)) == 2


def ordinary_turn_wins(view: View) -> bool:
    """Return whether a wrong guess would win me the game anyway, with three answers to choose from and not two."""
    return view.living == 2 and view.neighbour.lives == 1 and view.style == NUMBER


def sound_is_wrong(view: View) -> float:
    """Return the chance that the sound is wrong. My memory is no better, so one that seems wrong is an even bet."""
    slip = view.rules.misremember
    return 0.5 if view.sound_seems_wrong else slip * slip / (slip * slip + (1 - slip) * (1 - slip))


def break_even(view: View) -> float:
    """Return the chance needed to stake my life against an opponent's. The others share the gain, but not the loss."""
    return 1 - 1 / view.living
