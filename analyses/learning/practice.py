"""A table at which the learner practises. Its games go on from round to round, while the player changes under them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bluffsim.analyses.learning import losses
from bluffsim.analyses.learning.losses import Ints
from bluffsim.analyses.learning.network import Bytes, Floats, Network
from bluffsim.sim.engine.block import NOBODY
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.isolation import SharedDataChanged
from bluffsim.sim.engine.mind import Net
from bluffsim.sim.engine.modes import BatchMode
from bluffsim.sim.engine.notebook import Notebook
from bluffsim.sim.engine.sitting import CompiledCodeFailed, Sitting
from bluffsim.sim.engine.table import Table
from bluffsim.sim.errors import RuleError
from bluffsim.sim.rules.variants import Ruleset
from bluffsim.strategies.loading.learned import LEARNED, Layers, bot_with, fill, learner_of
from bluffsim.strategies.loading.skills import Temper

_GAMES_A_SITTING = 8192
_LANES = 64
_LEAST_KEPT = 1 / 16
_EARLY = 0.5  # the stage by which impatience has faded
_LATE, _LONG_GAME = 0.6, 300  # but this share of it comes back by this turn of a game
_SOFTNESS = 0.1  # a seat that stands this much better is e times as likely to be given a game


@dataclass(frozen=True)
class Positions:
    """For the critic: whole tables, and each seat's chance of winning from there."""

    rows: Bytes
    targets: Floats


@dataclass(frozen=True)
class Steps:
    """For one skill. `rows` and `legal` have an entry for each option of each step."""

    rows: Bytes
    legal: NDArray[np.int64]
    options: Ints
    chosen: Ints
    chance: Floats
    weight: Floats
    gain: Floats  # in the chance of winning, over what the critic expected


@dataclass(frozen=True)
class Round:
    positions: Positions
    steps: Sequence[Steps]
    choices: int
    games: int  # that ended


class Practice:
    def __init__(
        self, ruleset: Ruleset, others: Sequence[Bot | None], seed: int, deals: range, handicap: str = ""
    ) -> None:
        """The learner takes each seat that is None, under the handicap if there is one."""
        learner = learner_of(ruleset.game)
        self._ruleset = ruleset.changed(**learner.practice(ruleset.rules))
        self._cuts_short = self._ruleset.rules != ruleset.rules
        self._book, self._nets = Notebook(), [Net() for _ in learner.skills]
        self._book.least_kept = _LEAST_KEPT
        for skill, net in enumerate(self._nets):
            net.skill, net.notebook = skill, self._book.address
        pupil = bot_with(self._nets, ruleset.game, LEARNED)
        pupil = pupil.barred_from(handicap) if handicap else pupil
        self.bots = [other or pupil for other in others]
        self.table = Table(self._ruleset, self.bots)
        self._seed, self._deals = seed, deals
        self._sitting: Sitting | None = None

    def _sit(self) -> Sitting:
        deals, self._deals = self._deals[:_GAMES_A_SITTING], self._deals[_GAMES_A_SITTING:]
        sitting = self.table.start(self._seed, deals, BatchMode(lanes=_LANES))
        sitting.rows.winner[:] = losses.UNDER_WAY
        return sitting

    def play(self, networks: Sequence[Layers]) -> None:
        """Until the notebook is full."""
        for net, layers in zip(self._nets, networks, strict=True):
            fill(net, layers)
        book = self._book
        book.positions = book.steps = book.rows = book.choices = 0
        if self._sitting is None or not self._sitting.block.stop:
            self._sitting = self._sit()
        self._sitting.block.stop = False
        before = np.sum(self._sitting.rows.winner == losses.UNDER_WAY)
        try:
            self._outcomes = self._sitting.finish()
        except (CompiledCodeFailed, SharedDataChanged) as failure:
            # These games cannot be played again, as the learner has changed since they began. Others are dealt.
            if isinstance(failure, CompiledCodeFailed):
                failure.user.fall_back([failure.problem])
                failure.user.announce()
            self._sitting = None
            return self.play(networks)
        except RuleError as error:
            advice = "`bluffsim run` with the same rules is likely to meet it too, and will name a game to replay."
            raise RuleError(f"{error.cause}\nIt was in a game of practice. {advice}") from error.__cause__
        self._games = int(before - np.sum(self._outcomes.winner == losses.UNDER_WAY))

    @property
    def positions(self) -> Bytes:
        return self._rows("table", self._book.positions, self._book.table_words)

    def _rows(self, name: str, count: int, words: int) -> Bytes:
        return np.asarray(getattr(self._book, name))[:count, :words].view(np.uint8)

    def review(self, critic: Network, temper: Temper, stage: float) -> Round:
        """What the games just played have to teach."""
        book, outcomes = self._book, self._outcomes
        tables = self._rows("table", book.positions, len(critic.centre) // 8)  # under some rules a seat never chooses
        first_seat, standing, game, turn = (
            np.asarray(column)[: book.positions] for column in (book.first_seat, book.standing, book.game, book.turn)
        )
        judged = critic.units(tables)[-1]
        losses.softmax(judged)
        winners, targets = outcomes.winner, np.empty_like(judged)
        if self._cuts_short:
            winners = np.where(winners == NOBODY, losses.CUT_SHORT, winners)
        standing = standing[:, : len(self.bots)].astype(np.float32) / np.float32(_SOFTNESS)
        losses.softmax(standing)
        late = _LATE * np.minimum(turn / _LONG_GAME, 1)
        impatience = temper.impatience * np.maximum(1 - stage / _EARLY, late, dtype=np.float32)
        known = losses.look_back(judged, standing, first_seat, game, turn, winners, temper.trust, impatience, targets)

        position, seat, skill, options, chosen, chance, weight = (
            np.asarray(column)[: book.steps]
            for column in (book.position, book.seat, book.skill, book.options, book.chosen, book.chance, book.weight)
        )
        gain = (targets - judged)[position, (seat - first_seat[position]) % len(self.bots)]
        steps = []
        for net in self._nets:
            own = (skill == net.skill) & known[position]
            rows = np.repeat(own, options)
            features = self._rows("row", book.rows, net.features // 8)[rows]
            legal = np.asarray(book.legal)[: book.rows][rows]
            steps.append(Steps(features, legal, *(column[own] for column in (options, chosen, chance, weight, gain))))
        positions = Positions(tables[known], targets[known])
        return Round(positions, steps, book.choices, self._games)
