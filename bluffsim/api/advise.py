"""Defines `bluffsim.advise`, which says what a strong player does in one position. The command calls it."""

from collections.abc import Iterable
from typing import Any

from bluffsim.analyses.advice.advise import advise_on_typed, advise_on_view, table_of
from bluffsim.analyses.advice.adviser import best_adviser
from bluffsim.api.common.advisers import announce_solving, named_adviser
from bluffsim.api.common.arguments import seed_or_drawn
from bluffsim.api.common.options import Players, Settings, with_shared_options
from bluffsim.reports.render.progress import ProgressBar
from bluffsim.reports.results.advise import AdviseResult
from bluffsim.sim.core.variant_like import VariantLike
from bluffsim.sim.engine.jobs.runner import Progress
from bluffsim.sim.errors import InputError
from bluffsim.sim.interactive.view_builder import origin_of
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import load
from bluffsim.strategies.loading.strategy_like import StrategyLike

Typed = str | int | Iterable[Any] | None


@with_shared_options
def advise(
    variant: VariantLike | None = None,
    *,
    settings: Settings = None,
    players: Players = None,
    view: object = None,
    strategy: StrategyLike | None = None,
    among: StrategyLike | None = None,
    decision: str | None = None,
    hand: Typed = None,
    claim: Typed = None,
    due: Typed = None,
    after: Typed = None,
    pile: Typed = None,
    my_pile: Typed = None,
    left: Typed = None,
    others: Typed = None,
    card: Typed = None,
    discards: Typed = None,
    lives: Typed = None,
    style: str | None = None,
    responses: Typed = None,
    sound: str | None = None,
    seat: Typed = None,
    claimant: Typed = None,
    seed: int | str | None = 0,
    progress: bool = True,
) -> AdviseResult:
    """Say how often a strong player takes each option in a position, and how often a claim there is a lie.

    Describe the position as far as you know it, and the rest is drawn from real games:
    `advise("multi-card", hand="2 2 7 K", claim="three 7s", pile=9)`. Or give a whole view, and no game is played:
    `advise(view=make_view("doubt", hand="2 2 K"), strategy="expert").chances`.

    Args:
        variant: The rules, as for `run`; classic by default.
        view: A view from `make_view`, in place of the rules and the position.
        strategy: Whose choices to give. By default it is a solved policy, or else a learned player that holds, or else
            champion.
        among: Whose games to find like positions in; by default that same player's. With a `view`, lies are counted
            only if this is given.
        decision: Only needed for Dog Hat Donut's declare, join and judge. The others follow from what is given.
        hand: In Cheat, your cards, such as "2 2 7 K".
        claim: The claim that you may call or must answer, such as "three 7s", 9 or "hat".
        due: In Cheat, on your own turn, the rank that you must claim.
        after: In Cheat, on your own turn, the last rank claimed. Give neither this nor `due` if you lead.
        pile: In Cheat, the number of cards in the pile, counting those of the claim.
        my_pile: In Cheat, the cards that you have put in the pile.
        left: In Cheat, how many cards the claimant has left.
        others: In Cheat, how many cards each other player has, clockwise from your left.
        card: In Dog Hat Donut, your card's number or animal.
        discards: In Dog Hat Donut, the discards that you remember, or "none".
        lives: In Dog Hat Donut, your lives, and then perhaps everybody else's, clockwise from your left.
        style: In Dog Hat Donut, what your claim is to be about: number, clothing, animal or donut.
        responses: In Dog Hat Donut, the responses that you have heard this turn, in order.
        sound: In Dog Hat Donut, whether the speaker's sound seems "wrong" or "right".
        seat: Your seat. Seat 1 moved first.
        claimant: The seat that made the claim.
        seed: The seed of the games and of the player's luck. It is fixed, so that a question has one answer.
        progress: Say on stderr when something is being compiled or solved.
    """
    cheat = {"hand": hand, "due": due, "after": after, "pile": pile, "my_pile": my_pile, "left": left, "others": others}
    donut = {"card": card, "discards": discards, "lives": lives, "style": style, "responses": responses, "sound": sound}
    shared = {"decision": decision, "claim": claim, "seat": seat, "claimant": claimant}
    parts = {name: value for name, value in (shared | cheat | donut).items() if value is not None}
    if view is None and origin_of(variant):
        view, variant = variant, None
    if view is None:
        rules = ruleset("classic" if variant is None else variant, settings, players)
        if rules.game.is_file:
            raise InputError("A position of a game file cannot be typed. Type hint in `bluffsim play` instead.")
        position = rules.game.module("interactive.position_reader").read_position(rules, parts)
    elif not (origin := origin_of(view)):
        raise InputError("The view must be one that make_view returned, and no copy, so that its rules are known.")
    elif parts or settings or variant is not None or players is not None:
        raise InputError("A view already holds the rules and the whole position. Give those to make_view.")
    else:
        rules, decision = origin
    game_seed, bar = seed_or_drawn(seed), ProgressBar() if progress else Progress()
    table = None if among is None else load(among, rules)
    adviser = named_adviser(strategy, rules) or best_adviser(rules, announce_solving if progress else lambda: None)
    if view is None:
        advice = advise_on_typed(position, adviser, table or adviser.bot, game_seed, bar.compiling)
    else:
        match = table_of(table, rules) if table else None
        advice = advise_on_view(adviser, str(decision), view, match, game_seed, bar.compiling)
    return AdviseResult(advice, game_seed)
