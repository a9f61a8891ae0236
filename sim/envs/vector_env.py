"""Wraps many games as a Gymnasium vector environment, for `bluffsim.rl.vector_env`.

Each game has one agent, which has the observations and actions of a learned player. `env_pool.py` plays the games.
"""

import secrets
from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from bluffsim.sim.engine.batch.block import NOBODY
from bluffsim.sim.engine.choices.buffer import LARGEST_NUMBER
from bluffsim.sim.engine.match import Match
from bluffsim.sim.engine.policy.external_policy import Ints, InvalidActionError, checked_actions
from bluffsim.sim.engine.policy.obs_buffer import SpaceSpec
from bluffsim.sim.envs.encoding import Encoding
from bluffsim.sim.envs.env_pool import OVER, EnvPool
from bluffsim.sim.envs.rewards import rewards_for
from bluffsim.sim.errors import InputError
from bluffsim.sim.util.parsing import parse_int_in_range
from bluffsim.sim.util.text import quoted

MAX_ENVS = 100_000
_LARGEST_FEATURE = 127
_MAX_SKIPPED = 1000  # deals in a row in which the agent has no choice to make

Observations = NDArray[Any]
Flags = NDArray[np.bool_]


def _checked_seed(seed: object) -> int:
    return parse_int_in_range(seed, "The seed", 0, 2**64 - 1)


def autoreset_named(name: object) -> AutoresetMode:
    for mode in AutoresetMode:
        if name is mode or str(name).lower().replace("_", "").replace("-", "") == mode.value.lower():
            return mode
    raise InputError(f"autoreset_mode is 'NextStep', 'SameStep' or 'Disabled', not {quoted(name)}.")


def _observation_space(space_spec: SpaceSpec) -> spaces.Box:
    if not space_spec.choices:
        return spaces.Box(0, _LARGEST_FEATURE, (space_spec.features,), np.uint8)
    sizes = [space_spec.features, space_spec.choices.size]
    low, high = np.array([[0, -LARGEST_NUMBER], [_LARGEST_FEATURE, LARGEST_NUMBER]], np.float32).repeat(sizes, axis=1)
    return spaces.Box(low, high, dtype=np.float32)


class VectorEnvironment(VectorEnv[Any, Any, Any]):
    """Many games with one agent each. `action_names` names the actions, and `fields` the slices of an observation."""

    def __init__(self, matches: Sequence[Match], seats: Sequence[int], games: int, mode: AutoresetMode) -> None:
        """`seats` has the agent's seat in each match. The deals go to the matches in rotation."""
        ruleset, self._rules = matches[0].ruleset, matches[0].ruleset.rules
        encoding: Encoding = ruleset.game.module("encoding").ENCODING(ruleset)
        unread = encoding.unread_counts(frozenset[str]().union(*(fn.names for fn in matches[0].decision_fns)))
        self._env_pool = EnvPool(matches, seats, games, encoding.private_columns, unread)
        self._batch, self._rows, self._mode = self._env_pool.batch, np.arange(games), mode
        space_spec = self._batch.space_spec
        self.metadata = {"autoreset_mode": mode, "render_modes": []}
        self.num_envs, self.action_names, self.fields = games, list(space_spec.action_names), dict(space_spec.fields)
        self.single_observation_space = _observation_space(space_spec)
        self.single_action_space = spaces.Discrete(len(space_spec.action_names))
        self.observation_space = batch_space(self.single_observation_space, games)
        self.action_space = batch_space(self.single_action_space, games)
        self._strides = np.zeros(games, np.int64)  # from each row's game to its next
        seed = secrets.randbelow(10**9)
        self.game_seed: int | None = seed  # None if the rows have different ones
        self._share_seed(seed, self._rows)
        self._dealt = False

    @property
    def game_seeds(self) -> list[int]:
        """The seed of each row's games."""
        seeds: list[int] = self._env_pool.seeds.tolist()
        return seeds

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        """Deal the first games of a seed, or with no seed each row's next game.

        With a list of seeds, each row plays its own seed's games from the first. `options={"reset_mask": flags}` deals
        only in the rows that are flagged.
        """
        rows = self._rows_to_reset(options or {})
        if isinstance(seed, list | tuple | range) or np.ndim(seed):  # type: ignore[arg-type]
            self._set_row_seeds(seed, rows)
        elif seed is not None:
            self._share_seed(shared := _checked_seed(seed), rows)
            super().reset(seed=shared)
        seeds = self._env_pool.seeds
        self.game_seed = int(seeds[0]) if (seeds == seeds[0]).all() else None
        self._dealt = False
        self._env_pool.asked[rows] = OVER
        self._play(None, rows)
        self._dealt = True
        return self._batch.observed(self._rows), self._info()

    def _rows_to_reset(self, options: dict[str, Any]) -> Ints:
        if unknown := [name for name in options if name != "reset_mask"]:
            raise InputError(f"The only option of reset() is 'reset_mask', not {quoted(unknown[0])}.")
        if not options:
            return self._rows
        mask = options["reset_mask"]
        if not isinstance(mask, np.ndarray) or mask.dtype != np.bool_ or mask.shape != self._rows.shape:
            raise InputError(f"reset_mask must be a numpy array of {self.num_envs:,} booleans, one for each game.")
        if not mask.all():
            self._check_dealt()
        return np.flatnonzero(mask)

    def _share_seed(self, seed: int, rows: Ints) -> None:
        self._env_pool.seeds[rows], self._env_pool.deals[rows] = seed, rows - self.num_envs
        self._strides[rows] = self.num_envs

    def _set_row_seeds(self, row_seeds: Any, rows: Ints) -> None:
        if len(row_seeds) != self.num_envs:
            raise InputError(f"A list of seeds needs one for each game: {self.num_envs:,}, not {len(row_seeds):,}.")
        seeds = {row: _checked_seed(row_seeds[row]) for row in rows if row_seeds[row] is not None}
        for row, seed in seeds.items():
            self._env_pool.seeds[row], self._env_pool.deals[row], self._strides[row] = seed, -1, 1

    def step(self, actions: Any) -> tuple[Observations, NDArray[np.float32], Flags, Flags, dict[str, Any]]:
        """Take one action in each game. If a mask forbids one, raise `InputError` and leave every game unchanged."""
        self._check_dealt()
        env_pool, batch, was_over = self._env_pool, self._batch, self._env_pool.asked == OVER
        if self._mode is AutoresetMode.DISABLED and was_over.any():
            raise InputError(f"The game in row {was_over.argmax()} is over. Call reset() with a reset_mask first.")
        try:
            taken = checked_actions(actions, batch.masks, self.action_names, exempt=was_over)
        except InvalidActionError as error:
            raise InputError(f"step() was given {error}.") from None
        self._dealt = False  # if a bot fails, the games are left half played
        self._play(taken, np.flatnonzero(was_over))

        over, final = env_pool.asked == OVER, dict[str, Any]()
        ended, rewards, truncated = np.flatnonzero(over), np.zeros(self.num_envs, np.float32), np.zeros_like(over)
        winners, seats = env_pool.winners[ended], env_pool.seats(ended)
        places = env_pool.final_places[ended].T if self._rules.has_places else None
        rewards[ended] = rewards_for(self._rules, winners, places)[seats, np.arange(len(ended))]
        truncated[ended] = winners == NOBODY
        if self._mode is AutoresetMode.SAME_STEP and len(ended):
            last = np.zeros(self.observation_space.shape or (), self.observation_space.dtype)
            last[ended] = batch.observed(ended)
            final_info = {"game": (env_pool.deals + 1) * over, "_game": over.copy()}
            final = {"final_obs": last, "_final_obs": over.copy(), "final_info": final_info, "_final_info": over.copy()}
            self._play(None, ended)
        self._dealt = True
        return batch.observed(self._rows), rewards, over & ~truncated, truncated, self._info() | final

    def action_masks(self) -> NDArray[np.int8]:
        """Return the legal actions of each game, as in `info["action_mask"]`."""
        self._check_dealt()
        return self._batch.masks.astype(np.int8)

    def __reduce__(self) -> NoReturn:
        raise InputError(
            "A vector environment can be neither copied nor pickled. Call rl.vector_env() again, in the process that "
            "needs it; for tree search, copy an rl.env()."
        )

    def _play(self, actions: Ints | None, dealt: Ints) -> None:
        """Deal some games and, given actions, resume the others. Skip a game in which the agent has no choice."""
        env_pool = self._env_pool
        for _ in range(_MAX_SKIPPED):
            env_pool.deals[dealt] += self._strides[dealt]
            env_pool.play(actions, dealt)
            actions, dealt = None, dealt[env_pool.asked[dealt] == OVER]
            if not len(dealt):
                return
        seat = env_pool.seats(dealt)[0] + 1
        raise InputError(f"Under these rules seat {seat} had no choice to make in {_MAX_SKIPPED:,} games in a row.")

    def _info(self) -> dict[str, Any]:
        info = {"action_mask": self._batch.masks.astype(np.int8), "game": self._env_pool.deals + 1}
        return info | {f"_{key}": np.ones(self.num_envs, np.bool_) for key in info}

    def _check_dealt(self) -> None:
        if not self._dealt:
            raise InputError("No games are under way. Call reset() first.")
