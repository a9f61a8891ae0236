"""The strongest of the roster: adapts to the table, and allows for what its own record tells others.

It lies so that people who reason from the cards go wrong, and mixes in more of `expert`'s balanced claims when
caught. It joins, judges and challenges as `expert` does. Its numbers come from benchmarks/tune_champion_donut.py.
"""

from math import exp, log
from typing import Annotated

from bluffsim.donut import ANIMAL, CLOTHING, NUMBER, Between, Chance, Claim, View
from bluffsim.strategies.donut.helpers.claims import borrowed, middling
from bluffsim.strategies.donut.helpers.deception import (
    likeliest_lie,
    lopsidedness,
    note_last_turn,
    sly_number,
    slyness,
    wary_odds,
)
from bluffsim.strategies.donut.helpers.odds import best, in_style
from bluffsim.strategies.donut.helpers.opponent_model import suspicion, truth_rate
from bluffsim.strategies.donut.helpers.optional_rules import donut_in_doubt

BASE = "expert"

Lean = Annotated[float, Between(-6, 6)]  # in log odds
Weight = Annotated[float, Between(0, 30)]
Patience = Annotated[float, Between(0.1, 10)]  # how many observations a prior is worth


def _logistic(log_odds: float) -> float:
    return 1 / (1 + exp(-min(max(log_odds, -30.0), 30.0)))


def _wariness(view: View, alike: float, patience: float) -> float:
    """Return the neighbour's `suspicion`, from a prior that they are somewhat like the rest of the table."""
    others = 0.0
    for player in view.opponents:
        if player.seat != view.neighbour.seat:
            others += suspicion(view, player, 0.0, patience) / (view.rules.players - 2)
    return suspicion(view, view.neighbour, alike * others, patience)


def _share(view: View) -> float:
    """Return the share of the unseen cards that my true claim also fits."""
    return len(view.unseen & view.truth.cards) / len(view.unseen)


def claim(
    view: View,
    number: Lean = 0.78,
    clothing: Lean = -0.24,
    animal: Lean = -0.4,
    donut: Lean = -4.57,
    adapt: Weight = 29.08,
    adapt_number: Weight = 16.89,
    doubters_alike: Chance = 0.96,
    doubt_patience: Patience = 0.54,
    image: Weight = 23.31,
    rarity: Weight = 5.01,
    middle: Lean = 5.98,
    sly: Lean = 3.59,
    shy: Weight = 0.74,
) -> Claim:
    note_last_turn(view)
    me, wary = view.me, _wariness(view, doubters_alike, doubt_patience)
    lean = image * (in_style(view, 0.5) - truth_rate(me, in_style(view, 0.5), 2.0))  # a known liar does well to be true
    if view.style == NUMBER:
        if not view.dice.chance(_logistic(sly - shy * (2 * me.caught - me.lies) / (me.lies + 1))):
            return middling(view, 0.0)
        lean += number + adapt_number * wary + middle * (1 - 2 * abs(lopsidedness(view.truth, view.unseen)))
        return view.truth if view.luck < _logistic(lean) else sly_number(view)
    if view.style == ANIMAL:
        return borrowed(view, _logistic(lean + animal + adapt * wary))
    lean += (
        (clothing if view.style == CLOTHING else donut) + adapt * wary + rarity * (1 / len(view.claims) - _share(view))
    )
    lie = likeliest_lie(view)
    return view.truth if view.can_tell_truth and (view.luck < _logistic(lean) or not view.unseen & lie.cards) else lie


def guess(
    view: View,
    trust: Chance = 0.5,
    trust_clothing: Chance = 0.47,
    trust_number: Chance = 0.48,
    speakers_alike: Chance = 0.47,
    patience: Patience = 3.46,
    mirror: Chance = 0.46,
    sly_patience: Patience = 0.22,
) -> int:
    note_last_turn(view)
    usual = in_style(
        view, trust_number if view.style == NUMBER else trust_clothing if view.style == CLOTHING else trust
    )
    truths, claims = usual * patience, patience
    for player in view.opponents:
        counts = 1.0 if player.seat == view.speaker.seat else speakers_alike
        truths += counts * (player.claims - player.lies)
        claims += counts * player.claims
    truth = truths / claims + mirror * suspicion(view, view.me, 0.0, 2.0)  # people are honest with a known doubter
    return best(view, wary_odds(view, truth, slyness(view, sly_patience)))


def declare(
    view: View, dare: Lean = -2.42, dare_number: Lean = -5.4, behind: Weight = 29.05, plain: Weight = 29.69
) -> bool:
    lives = 0
    for player in view.opponents:
        lives += player.lives
    like_mine = 0
    for card in view.unseen:
        like_mine += card.donut == view.card.donut
    lean = dare_number if view.style == NUMBER else dare
    return donut_in_doubt(view) and lean + behind * log(lives) > plain * (2 * like_mine / len(view.unseen) - 1)
