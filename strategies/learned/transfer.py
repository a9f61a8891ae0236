"""Carries a learned player's weights over to other rules of its game, or to newer features, for more training."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from bluffsim.strategies.learned.player import Layers, LearnedPlayer, learner_of


def transferred(player: LearnedPlayer, blank: LearnedPlayer) -> LearnedPlayer:
    """Return `blank`, an untrained player, with the policy heads of `player`. A feature that is new gets zero weights.

    The networks of a rule's choices stay untrained, unless the rules are the same.
    """
    old, new = player.ruleset.rules, blank.ruleset.rules
    heads = learner_of(blank.ruleset.game).heads
    networks = [
        _rearranged(layers, head.row_parts(old), head.row_parts(new))
        for head, layers in zip(heads, player.networks, strict=False)
    ]
    source = player if old.plays_as(new) else blank
    return replace(blank, networks=[*networks, *source.networks[len(heads) :]], layouts=source.layouts)


def _rearranged(layers: Layers, old: Mapping[str, int], new: Mapping[str, int]) -> Layers:
    """Return a network that reads a row of the `new` parts as this one reads a row of the `old`."""
    (weights, biases), *later = layers
    rows = dict(zip(_features(old), weights, strict=False))
    return [(np.array([rows.get(feature, np.zeros_like(weights[0])) for feature in _features(new)]), biases), *later]


def _features(parts: Mapping[str, int]) -> list[tuple[str, int]]:
    return [(name, place) for name, words in parts.items() for place in range(8 * words)]


def softened(player: LearnedPlayer) -> LearnedPlayer:
    """Return a player with half the logits, which still tries the moves that its old rules had taught it to avoid."""
    heads = len(learner_of(player.ruleset.game).heads)
    halved = [[*hidden, (weights // 2, biases // 2)] for *hidden, (weights, biases) in player.networks[:heads]]
    return replace(player, networks=[*halved, *player.networks[heads:]])
