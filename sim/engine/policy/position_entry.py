"""Records the games' full states for the critic during training, a block at a time. `actor.py` calls it by address.

All the seats that answer one question share a position. This is an entry point of its own, so that only training has to
compile it.
"""

from collections.abc import Callable

import numpy as np

from bluffsim.sim.compiler import cache, calls
from bluffsim.sim.compiler.jit import (
    NO_INNER_VECTORS,
    EntryPoint,
    entry_point,
    record_at,
    shifted,
    stack_array,
)
from bluffsim.sim.compiler.lane_loops import lane_range
from bluffsim.sim.compiler.values import numba_type
from bluffsim.sim.core.game import Game
from bluffsim.sim.engine.batch.block import SEATS
from bluffsim.sim.engine.batch.game_kernels import GameKernels
from bluffsim.sim.engine.batch.record import COLUMN_LENGTH, LANES
from bluffsim.sim.engine.policy.features import Row, flags_at
from bluffsim.sim.engine.policy.policy_net import net_at
from bluffsim.sim.engine.policy.rollout_buffer import (
    MAX_ROW_WORDS,
    is_latest_position,
    new_position,
    rollout_buffer_at,
)

_lane_numbers = stack_array(np.int16, LANES)
_feature_columns = stack_array(np.int64, MAX_ROW_WORDS * COLUMN_LENGTH)
_score_columns = stack_array(np.int64, SEATS * COLUMN_LENGTH)


def position_entry(game: Game) -> EntryPoint:
    """Return the code that gives a position to each lane that the rollout buffer's `wanted` flags."""
    key = cache.digest(cache.sources(game.name), "positions")
    return entry_point(key, lambda: _build(GameKernels.of(game)), options=NO_INNER_VECTORS)


def _build(kernels: GameKernels) -> Callable[[int], int]:
    block_at, rows = record_at(kernels.block.layout), [numba_type(Row)] * 2
    attempt = calls.try_reader(kernels.critic_features, kernels.block.layout, *rows)

    def record_positions(address: int) -> int:
        t, is_new, first_seat, words = block_at(address), _lane_numbers(), _lane_numbers(), _lane_numbers()
        buffer, width = rollout_buffer_at(net_at(t.nets[t.player, t.decision]).rollout_buffer), min(t.width, LANES)
        features, scores, any_new = _feature_columns(), _score_columns(), False
        for i in range(width):
            is_new[i] = flags_at(buffer.wanted)[i] != 0 and not is_latest_position(buffer, t, i)
            any_new |= is_new[i] != 0
        if not any_new:
            return 0
        for i in lane_range(width):
            row, score_row = Row(shifted(features, i), COLUMN_LENGTH), Row(shifted(scores, i), COLUMN_LENGTH)
            first_seat[i], words[i] = attempt(is_new[i] != 0, (t, i, row, score_row))[1]
        for i in range(width):
            at = new_position(buffer, t, i, t.decision) if is_new[i] else -1
            if at >= 0:
                buffer.first_seat[at], buffer.table_words = first_seat[i], words[i] + buffer.choice_words
                for word in range(words[i]):
                    buffer.table[at, word] = features[word * COLUMN_LENGTH + i]
                for word in range(words[i], buffer.table_words):
                    buffer.table[at, word] = 0
                for step in range(t.players):
                    buffer.scores[at, step] = scores[step * COLUMN_LENGTH + i]
        return 0

    return record_positions
