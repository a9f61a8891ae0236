"""Wraps a match as a PettingZoo AEC environment, for `bluffsim.rl.env`. Its agents are the seats that have no bot.

This is what all games share. `built_in_env.py` and `game_file_env.py` supply the rest.
"""

import copy
import pickle
import secrets
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from bluffsim.sim.compiler import cache
from bluffsim.sim.engine.batch.block import NOBODY
from bluffsim.sim.engine.choices.buffer import LARGEST_NUMBER
from bluffsim.sim.engine.match import Match
from bluffsim.sim.engine.rollout_modes import StepMode
from bluffsim.sim.envs.encoding import Features, flatten, layout
from bluffsim.sim.envs.rewards import rewards_for
from bluffsim.sim.errors import InputError
from bluffsim.sim.interactive.narration import Line, narrate
from bluffsim.sim.util.parsing import parse_int_in_range
from bluffsim.sim.util.streams import for_stdout
from bluffsim.sim.util.text import printable, quoted

RENDER_MODES = ["ansi", "human"]
# A copy of an environment rebuilds the first of these attributes, and shares the second with the original.
_REBUILT = ("_rollout", "_narration", "_steps", "_question", "_start")
_SHARED = ("_match", "_encoding", "_choices", "_dumps", "fields", "state_fields", "observation_spaces", "state_space")


class Environment(AECEnv, ABC):  # type: ignore[misc]
    """One game at a time, in which the agents take turns to act.

    `action_names` names each action. `fields` and `state_fields` name the slices of an observation and of `state()`.
    """

    def __init__(self, match: Match, render_mode: str | None, dumps: Callable[[object], bytes]) -> None:
        """`dumps` pickles an object, and must be able to pickle users' strategies and rule files."""
        super().__init__()
        self._dumps = dumps
        game = match.ruleset.game
        self.metadata = {"name": f"bluffsim_{game.name}_v0", "render_modes": RENDER_MODES, "is_parallelizable": False}
        self.render_mode = render_mode
        self._match = match
        self._seats = {_agent(seat): seat for seat, bot in enumerate(match.bots) if bot is None}
        self.possible_agents, self.agents = list(self._seats), list[str]()
        self.action_names, visible, hidden = self._describe()
        self.fields, self._bounds = layout(visible)
        self.state_fields, bounds = layout(visible | hidden)
        self.state_space, actions = _box(bounds), len(self.action_names)
        self.action_spaces: dict[str, Any] = {agent: spaces.Discrete(actions) for agent in self._seats}
        self.observation_spaces = {
            agent: spaces.Dict(observation=_box(self._bounds), action_mask=spaces.Box(0, 1, (actions,), np.int8))
            for agent in self._seats
        }
        self.game_seed, self.game_number = secrets.randbelow(10**9), 0
        self._question: Any = None
        self._unrendered: list[Line] = []

    @abstractmethod
    def _describe(self) -> tuple[list[str], Features, Features]:
        """Return the names of the actions, a sample observation, and a sample of the hidden state."""

    @abstractmethod
    def _needs_agent(self, step: Any) -> bool:
        """Return whether a step of the game is a question for an agent. Answer it if it is one for a bot."""

    @abstractmethod
    def _legal_actions(self, question: Any) -> list[int]:
        """Return the actions that may follow those in `_draft`."""

    @abstractmethod
    def _features(self, question: Any) -> Features:
        """Return the observation of the agent that is being asked."""

    @abstractmethod
    def _features_when_cut_off(self, seat: int) -> Features: ...

    @abstractmethod
    def _hidden_features(self, seats: Sequence[int]) -> Features: ...

    @abstractmethod
    def _try_answer(self, question: Any) -> bool:
        """Answer the question if the actions in `_draft` add up to an answer, and return whether they did."""

    @abstractmethod
    def _saved_game(self) -> tuple[Any, ...]:
        """Return the game under way as plain data, since machine code and generators cannot be copied."""

    @abstractmethod
    def _resume(self, game: tuple[Any, ...]) -> None:
        """Put a saved game into a new rollout, and set `_steps` and `_question`."""

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deal game 1 of a seed or, with no seed, the next game. `options={"game": 7}` picks the game."""
        number = (options or {}).get("game", self.game_number + 1 if seed is None else 1)
        self.game_number = parse_int_in_range(number, "The game", 1, 10**15)
        self.game_seed = self.game_seed if seed is None else parse_int_in_range(seed, "The seed", 0, 2**64 - 1)
        self.agents = list(self.possible_agents)
        self.rewards, self._cumulative_rewards = dict.fromkeys(self.agents, 0.0), dict.fromkeys(self.agents, 0.0)
        self.terminations, self.truncations = dict.fromkeys(self.agents, False), dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._observations = {agent: np.zeros_like(self._bounds) for agent in self.agents}
        self._unrendered, self._skip_agent_selection = [], None
        self._latest = self.agents[0]  # the agent that was asked last
        self._deal()

    def _deal(self) -> None:
        self._start_rollout()
        self._steps: Iterator[Any] = (self._narration or self._rollout).steps()
        self._play_on()

    def _start_rollout(self) -> None:
        deal = self.game_number - 1
        self._narration = narrate(self._match, self.game_seed, deal) if self.render_mode else None
        if self._narration:
            self._rollout = self._narration.rollout
        else:  # StepMode pauses after the last turn, while the final state is still in the block
            self._rollout = self._match.start(self.game_seed, range(deal, deal + 1), StepMode())

    def observe(self, agent: str) -> dict[str, NDArray[Any]]:
        """Return an agent's observation and action mask.

        An agent that is not being asked gets its previous observation, and no legal action.
        """
        self._check_dealt()
        mask = np.zeros(len(self.action_names), np.int8)
        if self._question and agent == self.agent_selection:
            mask[self._legal] = 1
        return {"observation": self._observations[agent].copy(), "action_mask": mask}

    def state(self) -> NDArray[np.float32]:
        """Return the latest observation followed by the hidden state. Give it to a central critic, never a policy."""
        self._check_dealt()
        first, players = self._seats[self._latest], len(self._match.bots)
        hidden = self._hidden_features([(first + step) % players for step in range(players)])
        return np.concatenate([self._observations[self._latest], flatten(hidden)])

    def step(self, action: int | None) -> None:
        self._check_dealt()
        if not self.agents:
            raise InputError("The game is over. Call reset() to deal another.")
        if (question := self._question) is None:
            self._was_dead_step(action)
            return
        if not isinstance(action, int | np.integer | np.ndarray) or np.ndim(action) or action not in self._legal:
            legal = ", ".join(f"{index} ({printable(self.action_names[index])})" for index in self._legal)
            raise InputError(f"{self.agent_selection} cannot take the action {quoted(action)}. It may take: {legal}.")
        self._draft.append(int(action))
        while not self._try_answer(question):
            self._update_observation(question)
            if len(self._legal) > 1:
                return
            self._draft += self._legal  # the rest of an answer needs no asking when there is no choice
        self._play_on()

    def _play_on(self) -> None:
        """Play until an agent is asked a question or the game ends."""
        for step in self._steps:
            if self._needs_agent(step):
                self._question, self.agent_selection = step, _agent(step.seat)
                self._draft: list[int] = []  # the actions that have been taken towards an answer
                self._latest = self.agent_selection
                self._update_observation(step)
                break
            if isinstance(step, Line):
                self._unrendered.append(step)
        else:
            self._finish()
        if self.render_mode == "human":
            self.render()

    def _update_observation(self, question: Any) -> None:
        self._legal = self._legal_actions(question)
        self._observations[self.agent_selection] = flatten(self._features(question))

    def _finish(self) -> None:
        """End the episode. The rewards of all the seats add up to 0, and a cut-off or drawn game rewards nobody."""
        self._question, self.agent_selection, rows = None, self.agents[0], self._rollout.rows
        is_cut_off = bool(rows.winner[0] == NOBODY)
        rewards = rewards_for(self._match.ruleset.rules, rows.winner, rows.places)
        for agent, seat in self._seats.items():
            self.terminations[agent], self.truncations[agent] = not is_cut_off, is_cut_off
            self.rewards[agent] = float(rewards[seat, 0])
            if is_cut_off:  # `turn` is one past its bound
                self._observations[agent] = flatten(self._features_when_cut_off(seat)).clip(0, self._bounds)
        self._accumulate_rewards()

    def _copyable_state(self) -> dict[str, Any]:
        """Return all that a copy needs."""
        state = {name: attribute for name, attribute in vars(self).items() if name not in _REBUILT}
        return state | {"_game": self._saved_game() if hasattr(self, "_steps") else None}

    def _restore(self, state: dict[str, Any]) -> None:
        """Take on the state that `_copyable_state` returned, and resume its game."""
        game = state.pop("_game")
        self.__dict__.update(state, _question=None)
        if game is not None:
            self._start_rollout()
            self._resume(game)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Environment":
        clone = memo[id(self)] = object.__new__(type(self))
        memo |= {id(shared): shared for shared in (vars(self).get(name) for name in _SHARED)}
        clone._restore(copy.deepcopy(self._copyable_state(), memo))
        return clone

    def __getstate__(self) -> tuple[str, str, bytes]:
        game = self._match.ruleset.game.package
        return game, cache.sources(game), self._dumps(self._copyable_state())

    def __setstate__(self, state: tuple[str, str, bytes]) -> None:
        game, sources, pickled = state
        if sources != cache.sources(game):
            raise InputError("This environment was pickled by another release of bluffsim, which alone can read it.")
        self._restore(pickle.loads(pickled))

    def _check_dealt(self) -> None:
        if not hasattr(self, "_steps"):
            raise InputError("No game has been dealt. Call reset() first.")

    def render(self) -> str | None:
        """Show what has happened since the last call. It reveals every hand, so it is for people and not agents."""
        text, self._unrendered = "\n".join(printable(line.text) for line in self._unrendered), []
        if self.render_mode == "human" and text:
            print(for_stdout(text))
        return text if self.render_mode == "ansi" else None

    def close(self) -> None:
        """Do nothing, as the environment holds no resources."""


def _box(bounds: NDArray[np.float32]) -> spaces.Box:
    return spaces.Box(np.where(bounds == LARGEST_NUMBER, -bounds, 0), bounds, dtype=np.float32)


def _agent(seat: int) -> str:
    return f"seat_{seat + 1}"
