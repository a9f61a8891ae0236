"""One round of PPO, for `trainer.py`: every collector plays, and then the critic and each policy head are updated."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import TypeVar

import numpy as np

from bluffsim.analyses.training import losses
from bluffsim.analyses.training.collector import Collector, CriticBatch, Experience, PolicyBatch
from bluffsim.analyses.training.network import Network, logits_of
from bluffsim.analyses.training.rewards import Rewards
from bluffsim.analyses.training.soap import single_threaded_blas
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.jobs.runner import ThreadPool
from bluffsim.sim.engine.policy.policy_net import PolicyNet
from bluffsim.sim.errors import InputError
from bluffsim.strategies.learned.pilot import fitted_layouts
from bluffsim.strategies.learned.player import Layers, LearnedPlayer, feature_counts, learner_of, load_weights
from bluffsim.strategies.learned.transfer import transferred

R = TypeVar("R")
T = TypeVar("T", CriticBatch, PolicyBatch)

_MIN_COLLECTORS = 8  # however many threads there are, so that those don't change the player
STEADY_ROUND = 96  # the rounds before this one take more steps, and so more time
_MINIBATCHES = (32, STEADY_ROUND), (16, 4)  # rounds of practice, and the minibatches in one update by then
_CRITIC_LEARNING_RATE, _MIN_DECAY = 0.004, 0.02
_WARM_UP = 16  # rounds over which the learning rate rises, while the optimiser and the critic settle
_HIDDEN = (64, 32)  # the units of the critic, and of a choice's network
_SHAPING_ROUNDS, _SHAPING_STAGE = 750, 0.5  # early reward shaping has faded out by the first of these
_NO_WINNER_LOGIT = -4  # a new critic's logit for nobody winning


@dataclass(frozen=True)
class TrainState:
    """All that is needed to continue training."""

    player: LearnedPlayer
    critic: Layers | None = None
    rounds: int = 0
    games: int = 0
    choices: int = 0
    stage: float = 0  # the progress along the learning-rate schedule, from 0 to 1
    origin: str = ""  # the name of the player that it started from, unless it started untrained


def initial_state(ruleset: Ruleset) -> TrainState:
    """Return the state of an untrained player, whose logits are only each head's initial biases."""
    layouts = fitted_layouts(ruleset)
    spec = learner_of(ruleset.game)
    sizes = [*(head.hidden for head in spec.heads), *[_HIDDEN] * len(layouts)]
    networks = list(map(Network, feature_counts(ruleset, layouts), sizes))
    for head, network in zip(spec.heads, networks, strict=False):
        for action, bias in head.initial_biases.items():
            network.layers[-1][1][action] = bias
    return TrainState(LearnedPlayer(ruleset, [network.quantised() for network in networks], layouts=layouts))


class PPO:
    """Trains by self-play or, given `against`, alone in each seat at a table of each of those bots."""

    def __init__(
        self,
        ruleset: Ruleset,
        start: TrainState,
        against: Sequence[Bot],
        seed: int,
        handicap: str = "",
        rate: float = 1,
    ) -> None:
        hyperparams = learner_of(ruleset.game).hyperparams(ruleset.rules)
        self.state, self._rewards = start, Rewards(ruleset.rules)
        # A saved player may lack the newest features, and its rules lack their code.
        self._player = transferred(start.player, initial_state(ruleset).player)
        self._rate, self._is_beginner = rate, not (against or start.origin)
        self._hyperparams = hyperparams.for_best_response() if against else hyperparams
        self._random, self._rounds = np.random.default_rng([seed, start.rounds]), 0
        seats = range(ruleset.rules.players)
        seatings = [[None if seat == own else other for seat in seats] for other in against for own in seats]
        seatings = seatings or [[None for _ in seats]]
        seatings *= -(-_MIN_COLLECTORS // len(seatings))
        deal_seed = int(self._random.integers(2**63))  # not the user's seed, whose deals stay fresh
        self.collectors = [
            Collector(self._player, seating, deal_seed, range(place, 2**62, len(seatings)), handicap)
            for place, seating in enumerate(seatings)
        ]
        # The online networks play the training games. Their running averages are the player.
        self._online = [Network.of(layers) for layers in self._player.networks]
        self._averaged = [Network.of(layers) for layers in self._player.networks]
        self._critic = Network.of(start.critic) if start.critic else None
        self._critic_net, self._magnet_nets = PolicyNet(), [PolicyNet() for _ in self._averaged]

    def train_round(self, stage: float, threads: ThreadPool) -> None:
        """Collect experience, update every network, and replace `state`. `stage` is the schedule progress."""
        experiences = self._play(stage, threads)
        self._rounds += 1
        steps = [[experience.steps[head] for experience in experiences] for head in range(len(self._online))]
        scale, decay = _advantage_scale([part for parts in steps for part in parts]), max(1 - stage, _MIN_DECAY)
        entropy_coef = float(np.interp(stage, (0, 1), self._hyperparams.entropy_coef)) * scale
        critic_random, *head_randoms = self._random.spawn(1 + len(steps))
        updates = [
            partial(
                self._update_critic,
                [experience.positions for experience in experiences],
                critic_random,
                _CRITIC_LEARNING_RATE * decay,
            )
        ]
        rate = self._rate * self._hyperparams.learning_rate * decay * min(self._rounds / _WARM_UP, 1)
        for head, (parts, random) in enumerate(zip(steps, head_randoms, strict=True)):
            caution = self._hyperparams.caution.get(head, 1)
            coefs = caution * entropy_coef, caution * self._hyperparams.magnet_coef * scale
            updates.append(partial(self._update_policy, head, parts, random, rate / caution**0.5, *coefs))
        with single_threaded_blas():
            threads.run_all(updates)
        before = self.state
        self.state = TrainState(
            replace(self._player, networks=[network.quantised() for network in self._averaged]),
            self._critic.quantised() if self._critic else None,
            before.rounds + 1,
            before.games + sum(experience.games for experience in experiences),
            before.choices + sum(experience.choices for experience in experiences),
            stage,
            before.origin,
        )

    def _play(self, stage: float, threads: ThreadPool) -> list[Experience]:
        networks = [network.quantised() for network in self._online]
        self._critic = self._critic or self._new_critic(networks, threads)
        critic = load_weights(self._critic_net, self._critic.quantised())
        early = self._is_beginner * max(1 - max(stage / _SHAPING_STAGE, self.state.rounds / _SHAPING_ROUNDS), 0)

        def play(collector: Collector, random: np.random.Generator) -> Experience:
            collector.collect(networks)
            return collector.experience(critic, self._hyperparams, early, random)

        randoms = self._random.spawn(len(self.collectors))
        return self._run_collectors(
            [partial(play, *each) for each in zip(self.collectors, randoms, strict=True)], threads
        )

    def _run_collectors(self, tasks: Sequence[Callable[[], R]], threads: ThreadPool) -> list[R]:
        """Run the tasks in parallel, unless a strategy is plain Python. That stays on this thread, as in a run."""
        in_python = any(collector.match.in_python for collector in self.collectors)
        return [task() for task in tasks] if in_python else threads.run_all(tasks)

    def _new_critic(self, networks: Sequence[Layers], threads: ThreadPool) -> Network:
        """Return an untrained critic, normalised on the states of a first collection."""
        for collector in self.collectors:
            self._run_collectors([partial(collector.collect, networks)], threads)
            if len(collector.positions):
                break
        else:
            raise InputError("These rules leave a player no choice to make, so there is nothing to learn.")
        critic = Network(collector.positions.shape[1], _HIDDEN)
        critic.layers[-1][1][len(collector.bots)] = _NO_WINNER_LOGIT
        critic.fit_normalisation(collector.positions)
        critic.randomise(self._random)
        return critic

    @property
    def _refits_normalisation(self) -> bool:
        """Whether this round's number is a power of two. Play changes most at first, so refitting is frequent then."""
        return self._rounds.bit_count() == 1

    @property
    def _minibatches(self) -> int:
        """The steps in one update. Early rounds need many, and later a few large steps teach as much in less time."""
        return round(np.interp(self.state.rounds, *_MINIBATCHES))

    def _update_critic(self, parts: Sequence[CriticBatch], random: np.random.Generator, rate: float) -> None:
        positions, critic = _concatenated(parts), self._critic
        if critic is None or len(positions.rows) < self._minibatches:
            return
        if self._refits_normalisation:
            critic.fit_normalisation(positions.rows)
        outputs = positions.targets.shape[1]
        for batch in np.array_split(random.permutation(len(positions.rows)), self._minibatches):
            activations = critic.forward(positions.rows.take(batch, axis=0))
            values, gradient = (
                self._rewards.expected(activations[-1][:, :outputs].copy()),
                np.zeros_like(activations[-1]),
            )
            gradient[:, :outputs] = values - positions.targets.take(batch, axis=0)
            critic.backward(activations, gradient)
            critic.step(rate)
        critic.clip()

    def _update_policy(
        self,
        head: int,
        parts: Sequence[PolicyBatch],
        random: np.random.Generator,
        rate: float,
        entropy_coef: float,
        magnet_coef: float,
    ) -> None:
        """Update one policy head.

        `entropy_coef` draws it towards uniform choices, and `magnet_coef` towards its averaged network.
        """
        steps, online, averaged = _concatenated(parts), self._online[head], self._averaged[head]
        if len(steps.options) < self._minibatches:
            return
        if self._refits_normalisation:
            online.fit_normalisation(steps.rows)
            averaged.fit_normalisation(steps.rows)
        if online.is_blank:
            online.randomise(random)
            averaged.move_towards(online, 1)
        magnet_net = load_weights(self._magnet_nets[head], averaged.quantised())
        starts = np.cumsum(steps.options) - steps.options
        for batch in np.array_split(random.permutation(len(starts)), self._minibatches):
            options = steps.options[batch]
            places = np.repeat(starts[batch] - np.cumsum(options) + options, options) + np.arange(options.sum())
            activations = online.forward(steps.rows.take(places, axis=0))
            logits, magnet = activations[-1], logits_of(magnet_net, activations[0])
            regulariser = (entropy_coef + magnet_coef) * logits - magnet_coef * magnet
            taken = steps.chosen[batch], steps.chance[batch], steps.weight[batch], steps.advantage[batch]
            online.backward(
                activations, losses.policy_gradients(logits, steps.legal[places], options, *taken, regulariser)
            )
            online.step(rate)
        online.clip()
        averaged.move_towards(online, self._hyperparams.magnet_rate_after(self.state.rounds))


def _advantage_scale(parts: Sequence[PolicyBatch]) -> float:
    """Return the advantages' root mean square. The regularisers scale with it, to suit games of any length."""
    squares = sum(float(steps.weight @ steps.advantage**2) for steps in parts)
    return float((squares / max(sum(float(steps.weight.sum()) for steps in parts), 1)) ** 0.5) + 1e-6


def _concatenated(parts: Sequence[T]) -> T:
    columns = ([getattr(part, field.name) for part in parts] for field in fields(parts[0]))
    return type(parts[0])(*map(np.concatenate, columns))
