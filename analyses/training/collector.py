"""A table at which the learner practises. Its games go on from round to round, while the player changes under them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bluffsim.analyses.training import losses
from bluffsim.analyses.training.losses import Ints
from bluffsim.analyses.training.network import Bytes, Floats, Network
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.batch.block import NOBODY
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.isolation.seat_state import SharedDataChanged
from bluffsim.sim.engine.match import Match
from bluffsim.sim.engine.policy.policy_net import PolicyNet
from bluffsim.sim.engine.policy.rollout_buffer import RolloutBuffer
from bluffsim.sim.engine.rollout import CompiledCodeFailed, Rollout
from bluffsim.sim.engine.rollout_modes import BatchMode
from bluffsim.sim.errors import RuleError
from bluffsim.strategies.learned.learner_spec import Hyperparams
from bluffsim.strategies.learned.player import LEARNED, Layers, bot_with, learner_of, load_weights

_GAMES_A_SITTING = 8192
_LANES = 64
_LEAST_KEPT = 1 / 16
_EARLY = 0.5  # the stage by which impatience has faded
_LATE, _LONG_GAME = 0.6, 300  # but this share of it comes back by this turn of a game
_SOFTNESS = 0.1  # a seat that stands this much better is e times as likely to be given a game


@dataclass(frozen=True)
class CriticBatch:
    """For the critic: whole tables, and each seat's chance of winning from there."""

    rows: Bytes
    targets: Floats


@dataclass(frozen=True)
class PolicyBatch:
    """For one skill. `rows` and `legal` have an entry for each option of each step."""

    rows: Bytes
    legal: NDArray[np.int64]
    options: Ints
    chosen: Ints
    chance: Floats
    weight: Floats
    advantage: Floats  # in the chance of winning, over what the critic expected


@dataclass(frozen=True)
class Experience:
    positions: CriticBatch
    steps: Sequence[PolicyBatch]
    choices: int
    games: int  # that ended


class Collector:
    def __init__(
        self, ruleset: Ruleset, others: Sequence[Bot | None], seed: int, deals: range, handicap: str = ""
    ) -> None:
        """The learner takes each seat that is None, under the handicap if there is one."""
        learner = learner_of(ruleset.game)
        self._ruleset = ruleset.changed(**learner.training_settings(ruleset.rules))
        self._cuts_short = self._ruleset.rules != ruleset.rules
        self._buffer, self._nets = RolloutBuffer(), [PolicyNet() for _ in learner.heads]
        self._buffer.min_keep_chance = _LEAST_KEPT
        for skill, net in enumerate(self._nets):
            net.head, net.rollout_buffer = skill, self._buffer.address
        pupil = bot_with(self._nets, ruleset.game, LEARNED)
        pupil = pupil.barred_from(handicap) if handicap else pupil
        self.bots = [other or pupil for other in others]
        self.match = Match(self._ruleset, self.bots)
        self._seed, self._deals = seed, deals
        self._rollout: Rollout | None = None

    def _sit(self) -> Rollout:
        deals, self._deals = self._deals[:_GAMES_A_SITTING], self._deals[_GAMES_A_SITTING:]
        rollout = self.match.start(self._seed, deals, BatchMode(lanes=_LANES))
        rollout.rows.winner[:] = losses.IN_PROGRESS
        return rollout

    def collect(self, networks: Sequence[Layers]) -> None:
        """Until the notebook is full."""
        for net, layers in zip(self._nets, networks, strict=True):
            load_weights(net, layers)
        buffer = self._buffer
        buffer.positions = buffer.steps = buffer.rows = buffer.choices = 0
        if self._rollout is None or not self._rollout.block.stop:
            self._rollout = self._sit()
        self._rollout.block.stop = False
        before = np.sum(self._rollout.rows.winner == losses.IN_PROGRESS)
        try:
            self._outcomes = self._rollout.finish()
        except (CompiledCodeFailed, SharedDataChanged) as failure:
            # These games cannot be played again, as the learner has changed since they began. Others are dealt.
            if isinstance(failure, CompiledCodeFailed):
                failure.user.fall_back([failure.problem])
                failure.user.announce()
            self._rollout = None
            return self.collect(networks)
        except RuleError as error:
            advice = "`bluffsim run` with the same rules is likely to meet it too, and will name a game to replay."
            raise RuleError(f"{error.cause}\nIt was in a game of practice. {advice}") from error.__cause__
        self._games = int(before - np.sum(self._outcomes.winner == losses.IN_PROGRESS))

    @property
    def positions(self) -> Bytes:
        return self._rows("table", self._buffer.positions, self._buffer.table_words)

    def _rows(self, name: str, count: int, words: int) -> Bytes:
        return np.asarray(getattr(self._buffer, name))[:count, :words].view(np.uint8)

    def experience(self, critic: Network, hyperparams: Hyperparams, stage: float) -> Experience:
        """What the games just played have to teach."""
        buffer, outcomes = self._buffer, self._outcomes
        tables = self._rows("table", buffer.positions, len(critic.mean) // 8)  # under some rules a seat never chooses
        first_seat, standing, game, turn = (
            np.asarray(column)[: buffer.positions]
            for column in (buffer.first_seat, buffer.standing, buffer.game, buffer.turn)
        )
        judged = critic.forward(tables)[-1]
        losses.softmax(judged)
        winners, targets = outcomes.winner, np.empty_like(judged)
        if self._cuts_short:
            winners = np.where(winners == NOBODY, losses.TRUNCATED, winners)
        standing = standing[:, : len(self.bots)].astype(np.float32) / np.float32(_SOFTNESS)
        losses.softmax(standing)
        late = _LATE * np.minimum(turn / _LONG_GAME, 1)
        impatience = hyperparams.shaping_coef * np.maximum(1 - stage / _EARLY, late, dtype=np.float32)
        known = losses.td_lambda_targets(
            judged, standing, first_seat, game, turn, winners, hyperparams.bootstrap_weight, impatience, targets
        )

        position, seat, skill, options, chosen, chance, weight = (
            np.asarray(column)[: buffer.steps]
            for column in (
                buffer.position,
                buffer.seat,
                buffer.head,
                buffer.options,
                buffer.chosen,
                buffer.chance,
                buffer.weight,
            )
        )
        gain = (targets - judged)[position, (seat - first_seat[position]) % len(self.bots)]
        steps = []
        for net in self._nets:
            own = (skill == net.head) & known[position]
            rows = np.repeat(own, options)
            features = self._rows("row", buffer.rows, net.features // 8)[rows]
            legal = np.asarray(buffer.legal)[: buffer.rows][rows]
            steps.append(
                PolicyBatch(features, legal, *(column[own] for column in (options, chosen, chance, weight, gain)))
            )
        positions = CriticBatch(tables[known], targets[known])
        return Experience(positions, steps, buffer.choices, self._games)
