"""A player that is learning: it plays a round at every practice table, and then each of its networks takes a lesson."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import partial
from typing import TypeVar

import numpy as np

from bluffsim.analyses.training import losses
from bluffsim.analyses.training.collector import Collector, CriticBatch, Experience, PolicyBatch
from bluffsim.analyses.training.network import Network
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.jobs.runner import ThreadPool
from bluffsim.sim.engine.policy.obs_buffer import ACTIONS
from bluffsim.sim.errors import InputError
from bluffsim.strategies.learned.player import Layers, LearnedPlayer, learner_of

R = TypeVar("R")
T = TypeVar("T", CriticBatch, PolicyBatch)

_TABLES = 8  # however many threads there are, so that those don't change the player
_BATCHES = 16  # in a lesson
_CRITICS_RATE, _LEAST_SHARE_OF_RATE = 0.004, 0.02
_CRITICS_SHARE = 0.5  # of the positions, since those of one game are much alike
_UNLIKELY = -4  # a new critic's score for nobody winning


@dataclass(frozen=True)
class TrainState:
    """All that is needed to learn on."""

    player: LearnedPlayer
    critic: Layers | None = None
    rounds: int = 0
    games: int = 0
    choices: int = 0
    stage: float = 0  # how far along the schedule of rates it is, from 0 to 1


def initial_state(ruleset: Ruleset) -> TrainState:
    networks = []
    for skill in learner_of(ruleset.game).heads:
        networks.append(network := Network(8 * skill.row_words(ruleset.rules), ACTIONS))
        for action, score in skill.initial_biases.items():
            network.layers[-1][1][action] = score
    return TrainState(LearnedPlayer(ruleset, [network.quantised() for network in networks]))


class PPO:
    """It plays itself or, alone and in each seat, a table of each of `against`."""

    def __init__(
        self, ruleset: Ruleset, start: TrainState, against: Sequence[Bot], seed: int, handicap: str = ""
    ) -> None:
        hyperparams = learner_of(ruleset.game).hyperparams
        self.state, self._ruleset, self._hyperparams = (
            start,
            ruleset,
            hyperparams.for_best_response() if against else hyperparams,
        )
        self._random, self._rounds = np.random.default_rng([seed, start.rounds]), 0
        seats = range(ruleset.rules.players)
        seatings = [[None if seat == own else other for seat in seats] for other in against for own in seats]
        seatings = seatings or [[None for _ in seats]]
        seatings *= -(-_TABLES // len(seatings))
        dealer = int(self._random.integers(2**63))  # not the user's seed, whose deals stay fresh
        self.collectors = [
            Collector(ruleset, seating, dealer, range(place, 2**62, len(seatings)), handicap)
            for place, seating in enumerate(seatings)
        ]
        # The eager networks practise. The settled ones are their running averages, and are the player.
        self._eager = [Network.of(layers) for layers in start.player.networks]
        self._settled = [Network.of(layers) for layers in start.player.networks]
        self._critic = Network.of(start.critic) if start.critic else None

    def train_round(self, stage: float, threads: ThreadPool) -> None:
        rounds = self._play(stage, threads)
        self._rounds += 1
        steps = [[each.steps[skill] for each in rounds] for skill in range(len(self._eager))]
        spread, fade = _spread([part for parts in steps for part in parts]), max(1 - stage, _LEAST_SHARE_OF_RATE)
        curiosity = float(np.interp(stage, (0, 1), self._hyperparams.entropy_coef)) * spread
        critics, *others = self._random.spawn(1 + len(steps))
        training_jobs = [
            partial(self._teach_critic, [each.positions for each in rounds], critics, _CRITICS_RATE * fade)
        ]
        for skill, (parts, random) in enumerate(zip(steps, others, strict=True)):
            pulls = curiosity, self._hyperparams.magnet_coef * spread
            training_jobs.append(
                partial(self._teach, skill, parts, random, self._hyperparams.learning_rate * fade, *pulls)
            )
        threads.run_all(training_jobs)
        before = self.state
        self.state = TrainState(
            LearnedPlayer(self._ruleset, [network.quantised() for network in self._settled]),
            self._critic.quantised() if self._critic else None,
            before.rounds + 1,
            before.games + sum(each.games for each in rounds),
            before.choices + sum(each.choices for each in rounds),
            stage,
        )

    def _play(self, stage: float, threads: ThreadPool) -> list[Experience]:
        networks = [network.quantised() for network in self._eager]
        critic = self._critic = self._critic or self._new_critic(networks, threads)

        def play(collector: Collector) -> Experience:
            collector.collect(networks)
            return collector.experience(critic, self._hyperparams, stage)

        return self._at_tables([partial(play, collector) for collector in self.collectors], threads)

    def _at_tables(self, tasks: Sequence[Callable[[], R]], threads: ThreadPool) -> list[R]:
        """Strategies in plain Python run on this thread, as they do in a run."""
        in_python = any(collector.match.in_python for collector in self.collectors)
        return [task() for task in tasks] if in_python else threads.run_all(tasks)

    def _new_critic(self, networks: Sequence[Layers], threads: ThreadPool) -> Network:
        for first in self.collectors:
            self._at_tables([partial(first.collect, networks)], threads)
            if len(first.positions):
                break
        else:
            raise InputError("These rules leave a player no choice to make, so there is nothing to learn.")
        critic = Network(first.positions.shape[1], len(first.bots) + 1)
        critic.layers[-1][1][-1] = _UNLIKELY
        critic.fit_normalisation(first.positions)
        critic.randomise(self._random)
        return critic

    @property
    def _adapts(self) -> bool:
        """Play changes most at first."""
        return self._rounds.bit_count() == 1

    def _teach_critic(self, parts: Sequence[CriticBatch], random: np.random.Generator, rate: float) -> None:
        positions, critic = _joined(parts), self._critic
        if critic is None or len(positions.rows) < _BATCHES / _CRITICS_SHARE:
            return
        if self._adapts:
            critic.fit_normalisation(positions.rows)
        some = random.permutation(len(positions.rows))[: int(_CRITICS_SHARE * len(positions.rows))]
        for batch in np.array_split(some, _BATCHES):
            units = critic.forward(positions.rows.take(batch, axis=0))
            losses.softmax(units[-1])
            critic.backward(units, units[-1] - positions.targets.take(batch, axis=0))
            critic.adam_step(rate)

    def _teach(
        self,
        skill: int,
        parts: Sequence[PolicyBatch],
        random: np.random.Generator,
        rate: float,
        curiosity: float,
        steadiness: float,
    ) -> None:
        """`curiosity` pulls it towards choosing evenly, and `steadiness` towards its settled self."""
        steps, eager, settled = _joined(parts), self._eager[skill], self._settled[skill]
        if len(steps.options) < _BATCHES:
            return
        if self._adapts:
            eager.fit_normalisation(steps.rows)
            settled.fit_normalisation(steps.rows)
        if eager.is_blank:
            eager.randomise(random)
            settled.parameters[:] = eager.parameters
        starts = np.cumsum(steps.options) - steps.options
        for batch in np.array_split(random.permutation(len(starts)), _BATCHES):
            options = steps.options[batch]
            places = np.repeat(starts[batch] - np.cumsum(options) + options, options) + np.arange(options.sum())
            units = eager.forward(steps.rows.take(places, axis=0))
            pull = (curiosity + steadiness) * units[-1] - steadiness * settled.forward(units[0])[-1]
            taken = steps.chosen[batch], steps.chance[batch], steps.weight[batch], steps.advantage[batch]
            eager.backward(units, losses.policy_gradients(units[-1], steps.legal[places], options, *taken, pull))
            eager.adam_step(rate)
        settled.parameters += self._hyperparams.magnet_rate * (eager.parameters - settled.parameters)


def _spread(parts: Sequence[PolicyBatch]) -> float:
    """Of the gains. The pulls are in proportion to it, so that they suit games of any length."""
    squares = sum(float(steps.weight @ steps.advantage**2) for steps in parts)
    return float((squares / max(sum(float(steps.weight.sum()) for steps in parts), 1)) ** 0.5) + 1e-6


def _joined(parts: Sequence[T]) -> T:
    columns = ([getattr(part, field.name) for part in parts] for field in fields(parts[0]))
    return type(parts[0])(*map(np.concatenate, columns))
