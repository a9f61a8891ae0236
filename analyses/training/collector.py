"""Collects experience for `ppo.py`, and computes its advantages and value targets.

A collector's games continue from one round to the next, while the policy changes under them.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bluffsim.analyses.training import losses
from bluffsim.analyses.training.layers import Bytes, Floats
from bluffsim.analyses.training.losses import Ints
from bluffsim.analyses.training.network import logits_of
from bluffsim.analyses.training.rewards import Rewards
from bluffsim.sim.engine.batch.block import NOBODY
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.isolation.seat_state import SharedDataChanged
from bluffsim.sim.engine.match import Match
from bluffsim.sim.engine.policy.policy_net import PolicyNet
from bluffsim.sim.engine.policy.position_entry import position_entry
from bluffsim.sim.engine.policy.rollout_buffer import CHOICE_WORDS, RolloutBuffer
from bluffsim.sim.engine.rollout import CompiledCodeFailed, Rollout
from bluffsim.sim.engine.rollout_modes import BatchMode
from bluffsim.sim.errors import RuleError
from bluffsim.strategies.learned.learner_spec import Hyperparams
from bluffsim.strategies.learned.player import LEARNED, Layers, LearnedPlayer, learner_of, load_weights

_GAMES_PER_ROLLOUT = 8192
_LANES = 64
_MIN_KEEP_CHANCE = 1 / 16
_LONG_GAME = 300  # late shaping starts at this turn of a game, and has its full strength by twice as many
_CRITIC_SHARE = 0.25  # of the states that the critic trains on, since those of one game are much alike
_KEEP_FACTOR = 2  # a step is kept for certain if its advantage is at least half the average in size
_IN_PROGRESS = -3  # in place of a game's winner


@dataclass(frozen=True)
class CriticBatch:
    """The critic's training data: the features of whole game states, and each seat's expected reward from them."""

    rows: Bytes
    targets: Floats


@dataclass(frozen=True)
class PolicyBatch:
    """One policy head's training data. `rows` and `legal` have an entry per option, and the rest one per step."""

    rows: Bytes
    legal: NDArray[np.int64]
    options: Ints
    chosen: Ints
    chance: Floats
    weight: Floats
    advantage: Floats  # in reward, over what the critic expected


@dataclass(frozen=True)
class Experience:
    """The training data from one collector in one round, with a batch in `steps` for each policy head."""

    positions: CriticBatch
    steps: Sequence[PolicyBatch]
    choices: int
    games: int  # that ended in this round


class Collector:
    """Plays training games with one seating, and records the learner's states and actions in a rollout buffer."""

    def __init__(
        self, player: LearnedPlayer, others: Sequence[Bot | None], seed: int, deals: range, handicap: str = ""
    ) -> None:
        """Seat a learner like `player` wherever `others` has None, barred from any move that `handicap` names."""
        ruleset = player.ruleset
        spec = learner_of(ruleset.game)
        self._ruleset = ruleset.changed(**spec.training_settings(ruleset.rules))
        self._truncates = self._ruleset.rules != ruleset.rules
        self._buffer, self._nets = RolloutBuffer(), player.blank_nets()
        self._buffer.min_keep_chance = _MIN_KEEP_CHANCE
        self._buffer.choice_words = CHOICE_WORDS if player.layouts else 0
        self._buffer.position_entry = position_entry(ruleset.game).address if spec.heads else 0
        for head, net in enumerate(self._nets):
            net.head, net.rollout_buffer = head, self._buffer.address
        trainee = player.bot_running(self._nets, LEARNED)
        trainee = trainee.barred_from(handicap) if handicap else trainee
        self.bots = [other or trainee for other in others]
        self.match = Match(self._ruleset, self.bots)
        self._seed, self._deals = seed, deals
        self._rollout: Rollout | None = None

    def _start_rollout(self) -> Rollout:
        deals, self._deals = self._deals[:_GAMES_PER_ROLLOUT], self._deals[_GAMES_PER_ROLLOUT:]
        rollout = self.match.start(self._seed, deals, BatchMode(lanes=_LANES))
        rollout.rows.winner[:] = _IN_PROGRESS
        return rollout

    def collect(self, networks: Sequence[Layers]) -> None:
        """Play with these policy networks until the rollout buffer is full."""
        for net, layers in zip(self._nets, networks, strict=True):
            load_weights(net, layers)
        buffer = self._buffer
        buffer.positions = buffer.steps = buffer.rows = buffer.choices = 0
        if self._rollout is None or not self._rollout.block.stop:
            self._rollout = self._start_rollout()
        self._rollout.block.stop = False
        before = np.sum(self._rollout.rows.winner == _IN_PROGRESS)
        try:
            self._outcomes = self._rollout.finish()
        except (CompiledCodeFailed, SharedDataChanged) as failure:
            # These games cannot be played again, as the policy has changed since they began. New ones are dealt.
            if isinstance(failure, CompiledCodeFailed):
                failure.user.fall_back([failure.problem])
                failure.user.announce()
            self._rollout = None
            return self.collect(networks)
        except RuleError as error:
            advice = "`bluffsim run` with the same rules is likely to meet it too, and will name a game to replay."
            raise RuleError(f"{error.cause}\nIt was in a training game. {advice}") from error.__cause__
        self._games = int(before - np.sum(self._outcomes.winner == _IN_PROGRESS))

    @property
    def positions(self) -> Bytes:
        """The critic's features for each state in the buffer."""
        return self._rows("table", self._buffer.positions, self._buffer.table_words)

    def _rows(self, name: str, count: int, words: int) -> Bytes:
        return np.asarray(getattr(self._buffer, name)).view(np.uint8)[:count, : 8 * words]

    def experience(
        self, critic: PolicyNet, hyperparams: Hyperparams, shaping_share: float, random: np.random.Generator
    ) -> Experience:
        """Return the training data of the last `collect`. `shaping_share` is how much of the early shaping is left."""
        buffer, outcomes = self._buffer, self._outcomes
        states = self._rows("table", buffer.positions, critic.features // 8)  # under some rules a seat never chooses
        first_seat, scores, game, turn = (
            np.asarray(column)[: buffer.positions]
            for column in (buffer.first_seat, buffer.scores, buffer.game, buffer.turn)
        )
        rewards = Rewards(self._ruleset.rules)
        values, heuristic = (
            rewards.expected(logits_of(critic, states, len(self.bots) + 1)),
            rewards.of_scores(scores[:, : len(self.bots)]),
        )
        is_over = (outcomes.winner != _IN_PROGRESS) & ~(self._truncates & (outcomes.winner == NOBODY))
        endings, targets = (rewards.of_games(outcomes), is_over), np.empty_like(values)
        late = hyperparams.late_shaping * np.clip(turn / _LONG_GAME - 1, 0, 1)
        shaping = hyperparams.shaping_coef * np.maximum(shaping_share, late, dtype=np.float32)
        has_target = losses.td_lambda_targets(
            values, heuristic, first_seat, game, turn, *endings, hyperparams.bootstrap_weight, shaping, targets
        )

        position, seat, head, options, chosen, chance, weight = (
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
        advantage = (targets - values)[position, (seat - first_seat[position]) % len(self.bots)]
        # A step whose result was as expected teaches little, so those are subsampled and weighted up.
        surprise = np.abs(advantage) * weight
        keep_chance = np.clip(
            _KEEP_FACTOR * surprise / (surprise.sum() / max(len(surprise), 1) + 1e-9), hyperparams.min_keep_chance, 1
        )
        is_kept, weight = has_target[position] & (random.random(len(weight)) < keep_chance), weight / keep_chance
        steps = []
        for net in self._nets:
            of_head = (head == net.head) & is_kept
            rows, of_head = np.flatnonzero(np.repeat(of_head, options)), np.flatnonzero(of_head)
            features = self._rows("row", buffer.rows, net.features // 8)[rows]
            legal = np.asarray(buffer.legal)[: buffer.rows][rows]
            steps.append(
                PolicyBatch(
                    features, legal, *(column[of_head] for column in (options, chosen, chance, weight, advantage))
                )
            )
        sample = np.flatnonzero(has_target & (random.random(len(states)) < _CRITIC_SHARE))
        positions = CriticBatch(states[sample], targets[sample])
        return Experience(positions, steps, buffer.choices, self._games)
