"""The odds of the optional rules."""

from bluffsim.donut import DONUT, NUMBER, View


def donut_in_doubt(view: View) -> bool:
    """Whether the discards leave open if my card bears a donut."""
    return len((view.deck - view.discards).claims(DONUT)) == 2


def ordinary_turn_wins(view: View) -> bool:
    """Whether a wrong guess wins me the game anyway, and with three answers to choose from rather than two."""
    return view.living == 2 and view.neighbour.lives == 1 and view.style == NUMBER


def sound_is_wrong(view: View) -> float:
    """The chance of it. My memory is no better than the speaker's, so a sound that seems wrong is only an even bet."""
    slip = view.rules.misremember
    return 0.5 if view.sound_seems_wrong else slip * slip / (slip * slip + (1 - slip) * (1 - slip))


def break_even(view: View) -> float:
    """The chance at which to stake my life against an opponent's. All the others share the gain, but not the loss."""
    return 1 - 1 / view.living
