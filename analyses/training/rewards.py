"""What a learner plays for: a win, even a shared one, or its place. `collector.py` and `ppo.py` use it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from bluffsim.analyses.training import losses
from bluffsim.analyses.training.layers import Floats
from bluffsim.sim.core.settings import BaseRules
from bluffsim.sim.engine.batch.rows import GameRows

_SCORE_TEMPERATURE = 0.1  # a seat whose heuristic score is this much higher is e times as likely to win by it


@dataclass(frozen=True)
class Rewards:
    """A row of rewards has one from 0 to 1 for each seat, and then a 1 if the game has no winner."""

    rules: BaseRules

    def of_games(self, rows: GameRows) -> Floats:
        """Return a row for each game. The reward for a place is the share of the others beaten."""
        won = rows.won(self.rules.players)
        by_seat: np.ndarray = won
        if self.rules.plays_for_place and rows.places is not None:
            by_seat = _share_beaten(-rows.places.T).T * won.any(axis=0)
        return np.ascontiguousarray(np.vstack([by_seat, rows.winner < 0]).T, np.float32)

    def of_scores(self, scores: np.ndarray) -> Floats:
        """Return the seats' rewards if each game ended now, and were decided by these heuristic scores."""
        if self.rules.plays_for_place:
            return _share_beaten(scores)
        chances = scores.astype(np.float32) / np.float32(_SCORE_TEMPERATURE)
        losses.softmax(chances)
        return chances

    def expected(self, logits: Floats) -> Floats:
        """Turn the critic's logits into expected rewards, in place. Only with one winner do they add up to 1."""
        if self.rules.plays_for_place or (self.rules.has_places and self.rules.house_rules):
            expit(logits, out=logits)
        else:
            losses.softmax(logits)
        return logits


def _share_beaten(scores: np.ndarray) -> Floats:
    """Return, for each seat in each row, the share of the others with a lower score. A tie counts as half."""
    net_wins = np.sign(scores[:, :, None] - scores[:, None, :]).sum(axis=2)
    shares: Floats = (0.5 + net_wins / (2 * (scores.shape[1] - 1))).astype(np.float32, order="C")
    return shares
