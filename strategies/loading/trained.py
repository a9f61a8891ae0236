"""A policy that was trained outside takes a seat as a learned player does, with the same features and actions."""

from dataclasses import replace
from typing import Any

from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.interface import Engine
from bluffsim.sim.engine.mind import Net
from bluffsim.sim.engine.outside import Outside
from bluffsim.sim.engine.panel import Form, Part
from bluffsim.sim.jit.reach import fingerprint
from bluffsim.sim.rules.game import Game
from bluffsim.sim.rules.variants import Ruleset
from bluffsim.strategies.loading.learned import bot_with, learner_of
from bluffsim.strategies.loading.spec import Policy


def form_for(ruleset: Ruleset) -> Form:
    """Each skill has its own features, since one network must tell them apart. Actions of one name are one action."""
    learner, decisions = learner_of(ruleset.game), [each.name for each in Engine.of(ruleset.game).decisions]
    names = list(dict.fromkeys(name for skill in learner.skills for name in skill.actions.values()))
    picking = len(decisions)
    at = picking + bool(learner.options)
    fields, parts = {"decision": slice(0, at)}, []
    for skill in learner.skills:
        fields[skill.name] = features = slice(at, at := at + 8 * skill.words(ruleset.rules))
        numbers = {action: names.index(name) for action, name in skill.actions.items()}
        parts.append(Part([decisions.index(name) for name in skill.decisions], features, numbers))
    return Form(fields, [*names, *learner.options], parts, len(names), picking)


def bot_for(policy: Policy, game: Game) -> Bot:
    function = policy.function

    def reached() -> Any:  # a fingerprint starts from a plain function, and this may be anything that can be called
        return function

    outside = Outside(function, policy.name, policy.chances, fingerprint(reached), form_for)  # type: ignore[arg-type]
    bot = bot_with([Net() for _ in learner_of(game).skills], game, policy.name)
    ways = {decision: replace(way, outside=outside) for decision, way in bot.ways.items()}
    return replace(bot, summary="Trained outside.", ways=ways)
