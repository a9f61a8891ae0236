"""A player that is learning: it plays a round at every practice table, and then each of its networks takes a lesson."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import partial
from typing import TypeVar

import numpy as np

from bluffsim.analyses.learning import losses
from bluffsim.analyses.learning.network import Network
from bluffsim.analyses.learning.practice import Positions, Practice, Round, Steps
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.panel import ACTIONS
from bluffsim.sim.engine.runner import Threads
from bluffsim.sim.errors import InputError
from bluffsim.sim.rules.variants import Ruleset
from bluffsim.strategies.loading.learned import Layers, Player, learner_of

R = TypeVar("R")
T = TypeVar("T", Positions, Steps)

_TABLES = 8  # however many threads there are, so that those don't change the player
_BATCHES = 16  # in a lesson
_CRITICS_RATE, _LEAST_SHARE_OF_RATE = 0.004, 0.02
_CRITICS_SHARE = 0.5  # of the positions, since those of one game are much alike
_UNLIKELY = -4  # a new critic's score for nobody winning


@dataclass(frozen=True)
class Attainment:
    """All that is needed to learn on."""

    player: Player
    critic: Layers | None = None
    rounds: int = 0
    games: int = 0
    choices: int = 0
    stage: float = 0  # how far along the schedule of rates it is, from 0 to 1


def beginner(ruleset: Ruleset) -> Attainment:
    networks = []
    for skill in learner_of(ruleset.game).skills:
        networks.append(network := Network(8 * skill.words(ruleset.rules), ACTIONS))
        for action, score in skill.leanings.items():
            network.layers[-1][1][action] = score
    return Attainment(Player(ruleset, [network.whole() for network in networks]))


class Pupil:
    """It plays itself or, alone and in each seat, a table of each of `against`."""

    def __init__(
        self, ruleset: Ruleset, start: Attainment, against: Sequence[Bot], seed: int, handicap: str = ""
    ) -> None:
        temper = learner_of(ruleset.game).temper
        self.attained, self._ruleset, self._temper = start, ruleset, temper.against_a_table() if against else temper
        self._random, self._rounds = np.random.default_rng([seed, start.rounds]), 0
        seats = range(ruleset.rules.players)
        seatings = [[None if seat == own else other for seat in seats] for other in against for own in seats]
        seatings = seatings or [[None for _ in seats]]
        seatings *= -(-_TABLES // len(seatings))
        dealer = int(self._random.integers(2**63))  # not the user's seed, whose deals stay fresh
        self.practices = [
            Practice(ruleset, seating, dealer, range(place, 2**62, len(seatings)), handicap)
            for place, seating in enumerate(seatings)
        ]
        # The eager networks practise. The settled ones are their running averages, and are the player.
        self._eager = [Network.of(layers) for layers in start.player.networks]
        self._settled = [Network.of(layers) for layers in start.player.networks]
        self._critic = Network.of(start.critic) if start.critic else None

    def take_round(self, stage: float, threads: Threads) -> None:
        rounds = self._play(stage, threads)
        self._rounds += 1
        steps = [[each.steps[skill] for each in rounds] for skill in range(len(self._eager))]
        spread, fade = _spread([part for parts in steps for part in parts]), max(1 - stage, _LEAST_SHARE_OF_RATE)
        curiosity = float(np.interp(stage, (0, 1), self._temper.curiosity)) * spread
        critics, *others = self._random.spawn(1 + len(steps))
        lessons = [partial(self._teach_critic, [each.positions for each in rounds], critics, _CRITICS_RATE * fade)]
        for skill, (parts, random) in enumerate(zip(steps, others, strict=True)):
            pulls = curiosity, self._temper.steadiness * spread
            lessons.append(partial(self._teach, skill, parts, random, self._temper.rate * fade, *pulls))
        threads.do_all(lessons)
        before = self.attained
        self.attained = Attainment(
            Player(self._ruleset, [network.whole() for network in self._settled]),
            self._critic.whole() if self._critic else None,
            before.rounds + 1,
            before.games + sum(each.games for each in rounds),
            before.choices + sum(each.choices for each in rounds),
            stage,
        )

    def _play(self, stage: float, threads: Threads) -> list[Round]:
        networks = [network.whole() for network in self._eager]
        critic = self._critic = self._critic or self._new_critic(networks, threads)

        def play(practice: Practice) -> Round:
            practice.play(networks)
            return practice.review(critic, self._temper, stage)

        return self._at_tables([partial(play, practice) for practice in self.practices], threads)

    def _at_tables(self, tasks: Sequence[Callable[[], R]], threads: Threads) -> list[R]:
        """Strategies in plain Python run on this thread, as they do in a run."""
        in_python = any(practice.table.in_python for practice in self.practices)
        return [task() for task in tasks] if in_python else threads.do_all(tasks)

    def _new_critic(self, networks: Sequence[Layers], threads: Threads) -> Network:
        for first in self.practices:
            self._at_tables([partial(first.play, networks)], threads)
            if len(first.positions):
                break
        else:
            raise InputError("These rules leave a player no choice to make, so there is nothing to learn.")
        critic = Network(first.positions.shape[1], len(first.bots) + 1)
        critic.layers[-1][1][-1] = _UNLIKELY
        critic.adapt_to(first.positions)
        critic.randomise(self._random)
        return critic

    @property
    def _adapts(self) -> bool:
        """Play changes most at first."""
        return self._rounds.bit_count() == 1

    def _teach_critic(self, parts: Sequence[Positions], random: np.random.Generator, rate: float) -> None:
        positions, critic = _joined(parts), self._critic
        if critic is None or len(positions.rows) < _BATCHES / _CRITICS_SHARE:
            return
        if self._adapts:
            critic.adapt_to(positions.rows)
        some = random.permutation(len(positions.rows))[: int(_CRITICS_SHARE * len(positions.rows))]
        for batch in np.array_split(some, _BATCHES):
            units = critic.units(positions.rows.take(batch, axis=0))
            losses.softmax(units[-1])
            critic.find_slopes(units, units[-1] - positions.targets.take(batch, axis=0))
            critic.descend(rate)

    def _teach(
        self,
        skill: int,
        parts: Sequence[Steps],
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
            eager.adapt_to(steps.rows)
            settled.adapt_to(steps.rows)
        if eager.is_blank:
            eager.randomise(random)
            settled.numbers[:] = eager.numbers
        starts = np.cumsum(steps.options) - steps.options
        for batch in np.array_split(random.permutation(len(starts)), _BATCHES):
            options = steps.options[batch]
            places = np.repeat(starts[batch] - np.cumsum(options) + options, options) + np.arange(options.sum())
            units = eager.units(steps.rows.take(places, axis=0))
            pull = (curiosity + steadiness) * units[-1] - steadiness * settled.units(units[0])[-1]
            taken = steps.chosen[batch], steps.chance[batch], steps.weight[batch], steps.gain[batch]
            eager.find_slopes(units, losses.policy_slopes(units[-1], steps.legal[places], options, *taken, pull))
            eager.descend(rate)
        settled.numbers += self._temper.settling * (eager.numbers - settled.numbers)


def _spread(parts: Sequence[Steps]) -> float:
    """Of the gains. The pulls are in proportion to it, so that they suit games of any length."""
    squares = sum(float(steps.weight @ steps.gain**2) for steps in parts)
    return float((squares / max(sum(float(steps.weight.sum()) for steps in parts), 1)) ** 0.5) + 1e-6


def _joined(parts: Sequence[T]) -> T:
    columns = ([getattr(part, field.name) for part in parts] for field in fields(parts[0]))
    return type(parts[0])(*map(np.concatenate, columns))
