"""A policy that was trained outside takes a seat as a learned player does, with the same features and actions."""

from dataclasses import replace
from typing import Any

from bluffsim.sim.compiler.inspection.dependencies import fingerprint
from bluffsim.sim.core.game import Game
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.batch.game_kernels import GameKernels
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.policy.external_policy import ExternalPolicy
from bluffsim.sim.engine.policy.obs_buffer import HeadSpec, SpaceSpec
from bluffsim.sim.engine.policy.policy_net import PolicyNet
from bluffsim.strategies.learned.player import bot_with, learner_of
from bluffsim.strategies.loading.strategy_like import Policy


def space_spec_for(ruleset: Ruleset) -> SpaceSpec:
    """Each skill has its own features, since one network must tell them apart. Actions of one name are one action."""
    learner, decisions = learner_of(ruleset.game), [each.name for each in GameKernels.of(ruleset.game).decisions]
    names = list(dict.fromkeys(name for skill in learner.heads for name in skill.actions.values()))
    picking = len(decisions)
    at = picking + bool(learner.options)
    fields, parts = {"decision": slice(0, at)}, []
    for skill in learner.heads:
        fields[skill.name] = features = slice(at, at := at + 8 * skill.row_words(ruleset.rules))
        numbers = {action: names.index(name) for action, name in skill.actions.items()}
        parts.append(HeadSpec([decisions.index(name) for name in skill.decisions], features, numbers))
    return SpaceSpec(fields, [*names, *learner.options], parts, len(names), picking)


def bot_for(policy: Policy, game: Game) -> Bot:
    function = policy.function

    def reached() -> Any:  # a fingerprint starts from a plain function, and this may be anything that can be called
        return function

    outside = ExternalPolicy(function, policy.name, policy.chances, fingerprint(reached), space_spec_for)  # type: ignore[arg-type]
    bot = bot_with([PolicyNet() for _ in learner_of(game).heads], game, policy.name)
    fns = {decision: replace(fn, external_policy=outside) for decision, fn in bot.decision_fns.items()}
    return replace(bot, summary="Trained outside.", decision_fns=fns)
