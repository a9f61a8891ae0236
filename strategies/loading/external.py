"""Seats a policy that was trained with other tools, giving it the same features and actions as a learned player.

`reading.py` calls `bot_for`. The engine calls `space_spec_for` through the bot, once it knows the rules.
"""

from dataclasses import replace
from typing import Any

from bluffsim.sim.compiler.inspection.dependencies import fingerprint
from bluffsim.sim.compiler.program import Program
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.batch.game_kernels import GameKernels
from bluffsim.sim.engine.bot import EVEN_CHOICE, Bot
from bluffsim.sim.engine.policy.external_policy import ExternalPolicy
from bluffsim.sim.engine.policy.obs_buffer import HeadSpec, SpaceSpec
from bluffsim.sim.engine.policy.policy_net import PolicyNet
from bluffsim.sim.envs.choice_space import ChoiceSpace
from bluffsim.sim.errors import InputError
from bluffsim.strategies.learned.player import bot_with, learner_of
from bluffsim.strategies.loading.strategy_like import Policy


def _ask_policy(view: Any) -> None:
    """Stand for a policy at a rule's choice. It is never called, since the engine asks the policy itself."""


_BY_POLICY = Program(_ask_policy)


def space_spec_for(ruleset: Ruleset) -> SpaceSpec:
    """Return the layout of the observations and actions under these rules.

    Each policy head has its own features, since one network must tell them apart. Actions with one name are merged.
    """
    learner = learner_of(ruleset.game)
    decisions = [decision.name for decision in GameKernels.of(ruleset.game).decisions]
    names = list(dict.fromkeys(name for head in learner.heads for name in head.actions.values()))
    picking = len(decisions)
    offset = picking + bool(learner.options)
    fields, heads = {"decision": slice(0, offset)}, []
    for head in learner.heads:
        fields[head.name] = features = slice(offset, offset := offset + 8 * sum(head.parts(ruleset.rules).values()))
        numbers = {action: names.index(name) for action, name in head.actions.items()}
        heads.append(HeadSpec([decisions.index(name) for name in head.decisions], features, numbers))
    actions = [*names, *learner.options]
    if not ruleset.rules.choices:
        return SpaceSpec(fields, actions, heads, len(names), picking)
    choices = ChoiceSpace(ruleset, len(actions))
    fields |= {name: slice(offset + part.start, offset + part.stop) for name, part in choices.fields.items()}
    return SpaceSpec(fields, [*actions, *choices.actions], heads, len(names), picking, choices)


def bot_for(policy: Policy, ruleset: Ruleset) -> Bot:
    """Return a bot that asks the policy for every decision."""
    function, game = policy.function, ruleset.game
    if game.is_file:
        raise InputError(
            f"A Policy cannot play a game file such as {game.title}. Call your network from a strategy's functions."
        )

    def reached() -> Any:  # a fingerprint starts from a plain function, and this may be anything that can be called
        return function

    external = ExternalPolicy(function, policy.name, policy.chances, fingerprint(reached), space_spec_for)  # type: ignore[arg-type]
    bot = bot_with([PolicyNet() for _ in learner_of(game).heads], game, policy.name)
    fns = {decision: replace(fn, external_policy=external) for decision, fn in bot.decision_fns.items()}
    in_python = replace(EVEN_CHOICE, program=_BY_POLICY, owner=policy.name, may_compile=False, external_policy=external)
    fns |= dict.fromkeys(ruleset.rules.choices, in_python)
    return replace(bot, summary="Trained outside.", decision_fns=fns)
