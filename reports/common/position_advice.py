"""Puts advice on a position into words, for the result of `advise` and for the hints of `play`."""

from collections.abc import Sequence

from bluffsim.analyses.advice.advise import Option, PositionAdvice
from bluffsim.analyses.advice.like_positions import flag_in_question
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.reports.render.numbers import percent, with_interval
from bluffsim.sim.util.text import counted, join_words

_RARE = 0.01
_FALSE = {"lie": "such a claim was a lie", "sound_wrong": "the sound was wrong"}


def how_often(chance: Estimate) -> str:
    """Format a chance, with its interval unless it is exact."""
    if chance.low < chance.high:
        return with_interval(chance) if chance.high >= _RARE or not chance.value else "under 1%"
    if chance.value in (0, 1) or _RARE <= chance.value <= 1 - _RARE:
        return percent(chance.value, 0)
    return "under 1%" if chance.value < _RARE else "over 99%"


def listed(options: Sequence[Option], most: int) -> list[tuple[str, str]]:
    """Return the name and the chance of the likeliest options. A long tail is summed up in one more pair."""
    shown = options if len(options) <= 3 else [option for option in options[:most] if option.chance.value >= _RARE]
    shown = shown or options[:most]
    pairs = [(option.name, how_often(option.chance)) for option in shown]
    rest = sum(option.chance.value for option in options[len(shown) :])
    return [*pairs, ("anything else", f"about {percent(rest, 0)}" if rest >= _RARE else "under 1%")] if rest else pairs


def about_lies(advice: PositionAdvice) -> list[str]:
    """Return the sentences on how often the adviser lies here, or on how often the claim in question is a lie."""
    if advice.lying is not None:
        return [f"Its chance of lying here is {how_often(advice.lying)}."]
    if certainty := advice.position.certainty():
        return [f"{certainty.reason}, so the claim is certainly {'a lie' if certainty.is_lie else 'true'}."]
    if not (found := advice.lie_rate):
        return []
    games = f"{counted(found.games, 'game')} among {join_words(bot.label for bot in advice.among)} players"
    like = "; ".join(f"{label}: {value}" for label, value in found.like.items())
    meaning = [f'"Like" means the same decision, with {like}.'] if like else []
    if found.rate is None:
        return [f"No like position came up in {games}, so nothing is known of how often it is a bluff.", *meaning]
    what = _FALSE[flag_in_question(advice.position) or "lie"]
    positions = counted(found.positions, "like position")
    return [f"In {positions}, from {games}, {what} {with_interval(found.rate)} of the time.", *meaning]
