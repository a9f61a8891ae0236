"""A learned player: quantised networks with the rules that they were trained for, and the bot that runs them."""

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.compiler.dense_layer import GROUP
from bluffsim.sim.core.game import Game
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.bot import Bot, DecisionFn, program_of
from bluffsim.sim.engine.policy.policy_net import PolicyNet
from bluffsim.strategies.learned.choice_layout import ChoiceLayout, choice_nets
from bluffsim.strategies.learned.evidence import Evidence
from bluffsim.strategies.learned.learner_spec import LearnerSpec

LEARNED = "learned"
Layers = Sequence[tuple[NDArray[np.int16], NDArray[np.int32]]]
"""One network: for each layer, its weights by input and output, and its biases. policy_net.py has their scales."""

_NO_VERDICT = ", so take no verdict on the game from it."


def learner_of(game: Game) -> LearnerSpec:
    learner: LearnerSpec = import_module(f"bluffsim.strategies.{game.package}.trainable.learner").LEARNER
    return learner


@dataclass(frozen=True, eq=False)
class LearnedPlayer:
    ruleset: Ruleset
    networks: Sequence[Layers]  # one for each of the game's policy heads, and then one for each layout
    evidence: Evidence | None = None  # None unless it has been measured after self-play
    layouts: Mapping[str, ChoiceLayout] = field(default_factory=dict)  # for each choice of a game file or a rule file

    @cached_property
    def name(self) -> str:
        """A name made from a hash of the weights, so that a result which names a player identifies it exactly."""
        arrays = (array for layers in self.networks for layer in layers for array in layer)
        digest = hashlib.sha256(b"".join(array.astype("<i4").tobytes() for array in arrays))
        for layout in self.layouts.values():
            digest.update(repr([sorted(vars(fact).items()) for fact in layout.slots.values()]).encode())
        return f"{LEARNED}-{digest.hexdigest()[:12]}"

    @property
    def holds(self) -> bool:
        return self.evidence is not None and self.evidence.holds

    @cached_property
    def unchecked_bot(self) -> Bot:
        """The bot without its warning, for where it is meant to be weak."""
        nets = [load_weights(net, layers) for net, layers in zip(self.blank_nets(), self.networks, strict=True)]
        return self.bot_running(nets, self.name)

    @cached_property
    def bot(self) -> Bot:
        """The bot, which carries the evidence, and a warning unless the player holds."""
        bot, shortcoming = self.unchecked_bot, (self.evidence or Evidence(rounds=0)).shortcoming
        marks: dict[str, Any] = {"caveat": shortcoming and shortcoming + _NO_VERDICT, "evidence": self.evidence}
        return replace(bot, decision_fns={decision: replace(fn, **marks) for decision, fn in bot.decision_fns.items()})

    def bot_running(self, nets: Sequence[PolicyNet], name: str) -> Bot:
        """Return a bot that runs these records of its networks."""
        heads, rules = learner_of(self.ruleset.game).heads, self.ruleset.rules
        sizes = zip(heads, (len(layers[0][0]) for layers in self.networks), strict=False)
        reads_later_parts = any(features > 8 * sum(head.parts(rules).values()) for head, features in sizes)
        return bot_with(nets, self.ruleset.game, name, list(self.layouts), reads_later_parts)

    def blank_nets(self) -> list[PolicyNet]:
        """Return the engine's record for each network, ready for `load_weights`."""
        spec, rules = learner_of(self.ruleset.game), self.ruleset.rules
        return [*(PolicyNet() for _ in spec.heads), *choice_nets(self.layouts, rules.players, spec.view_words(rules))]


def feature_counts(ruleset: Ruleset, layouts: Mapping[str, ChoiceLayout]) -> list[int]:
    """Return the number of inputs of each of a player's networks."""
    spec, rules = learner_of(ruleset.game), ruleset.rules
    of_choices = (spec.view_words(rules) + layout.row_words(rules.players) for layout in layouts.values())
    return [8 * words for words in (*(sum(head.row_parts(rules).values()) for head in spec.heads), *of_choices)]


def is_players_name(name: str) -> bool:
    return bool(re.fullmatch(LEARNED + "-[0-9a-f]{12}", name))


def is_trusted(bot: Bot) -> bool:
    """Return False if a learned player that does not hold makes any of the bot's decisions, even as its base."""
    return not has_caveat(fn.caveat for fn in bot.decision_fns.values())


def evidence_of(bot: Bot) -> Evidence | None:
    """Return the evidence on the learned player that makes all of this bot's decisions, if one does and has any."""
    first, *others = [fn.evidence for fn in bot.decision_fns.values()] or [None]  # a game may ask for no decision
    return first if all(other == first for other in others) else None


def has_caveat(warnings: Iterable[str]) -> bool:
    """Return whether any of these warnings says that a learned player does not hold."""
    return any(warning.endswith(_NO_VERDICT) for warning in warnings)


def identities(bots: Iterable[Any], where: str = "") -> list[str]:
    """Return a sentence that names the learned player behind each bot whose label is not that name."""
    names = {bot.label: bot.name for bot in bots if is_players_name(bot.name) and bot.label != bot.name}
    return [f"{label}{where} is the player {name}." for label, name in names.items()]


def load_weights(net: PolicyNet, layers: Layers) -> PolicyNet:
    """Copy the layers into `net`, in the layout that its kernels read, and return it."""
    for number, (weights, biases) in enumerate(layers, 1):
        paired = weights.reshape(-1, 2, len(biases) // GROUP, GROUP).transpose(2, 0, 3, 1)
        np.asarray(getattr(net, f"weights_{number}"))[: weights.size] = paired.ravel()
        np.asarray(getattr(net, f"biases_{number}"))[: len(biases)] = biases
    net.features, net.first_units, net.second_units = (len(weights) for weights, _ in layers)
    return net


def bot_with(
    nets: Sequence[PolicyNet], game: Game, name: str, choices: Sequence[str] = (), reads_later_parts: bool = False
) -> Bot:
    """Return a bot that runs these networks. Every learned player of a game shares the same machine code."""
    spec = learner_of(game)
    heads = [*(head.decisions for head in spec.heads), *({choice: spec.write_view} for choice in choices)]
    unread = frozenset[str]() if reads_later_parts else spec.later_fields
    fns = {
        decision: DecisionFn(program_of(function), (), name, built_in=True, net=net.memory, unread=unread)
        for decisions, net in zip(heads, nets, strict=True)
        for decision, function in decisions.items()
    }
    return Bot(name, name, "Learned by playing.", fns)
