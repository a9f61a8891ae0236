"""A table as a PettingZoo AEC environment. Its agents are the seats that have no bot."""

import secrets
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from bluffsim.sim.engine.block import NOBODY
from bluffsim.sim.engine.interface import Engine
from bluffsim.sim.engine.question import Question
from bluffsim.sim.engine.table import Table
from bluffsim.sim.errors import InputError
from bluffsim.sim.play.encoding import NO, YES, Encoding, Features, one_hot
from bluffsim.sim.play.story import Line, Story
from bluffsim.sim.streams import for_stdout
from bluffsim.sim.text import printable, quoted
from bluffsim.sim.typed import whole_number

RENDER_MODES = ["ansi", "human"]


class Environment(AECEnv):  # type: ignore[misc]
    """`action_names` says what each action is, and `fields` which slice of an observation is what."""

    def __init__(self, table: Table, render_mode: str | None = None) -> None:
        super().__init__()
        game = table.ruleset.game
        self.metadata = {"name": f"bluffsim_{game.name}_v0", "render_modes": RENDER_MODES, "is_parallelizable": False}
        self.render_mode = render_mode
        self._table = table.playable() if render_mode else table
        self._decisions = [decision.name for decision in Engine.of(game).decisions]
        self._encoding: Encoding = game.module("encoding").ENCODING(table.ruleset)
        self._seats = {_agent(seat): seat for seat, bot in enumerate(table.bots) if bot is None}
        self.possible_agents, self.agents = list(self._seats), list[str]()
        self.action_names = list(self._encoding.actions)
        self.fields: dict[str, slice] = {}
        bounds: list[float] = []
        for name, (numbers, bound) in self._features(self._decisions[0], self._encoding.sample(), []).items():
            self.fields[name] = slice(len(bounds), len(bounds) + len(numbers))
            bounds += [bound] * len(numbers)
        self._bounds, actions = np.array(bounds, np.float32), len(self.action_names)
        self.action_spaces: dict[str, Any] = {agent: spaces.Discrete(actions) for agent in self._seats}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(np.zeros_like(self._bounds), self._bounds, dtype=np.float32),
                action_mask=spaces.Box(0, 1, (actions,), np.int8),
            )
            for agent in self._seats
        }
        self.game_seed, self.game_number = secrets.randbelow(10**9), 0
        self._question: Question | None = None
        self._told: list[Line] = []

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deal game 1 of a seed, or with no seed the next game. `options={"game": 7}` picks the game."""
        number = (options or {}).get("game", self.game_number + 1 if seed is None else 1)
        self.game_number = whole_number(number, "The game", 1, 10**15)
        self.game_seed = self.game_seed if seed is None else whole_number(seed, "The seed", 0, 2**64 - 1)
        self.agents = list(self.possible_agents)
        self.rewards, self._cumulative_rewards = dict.fromkeys(self.agents, 0.0), dict.fromkeys(self.agents, 0.0)
        self.terminations, self.truncations = dict.fromkeys(self.agents, False), dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._seen = {agent: np.zeros_like(self._bounds) for agent in self.agents}
        self._told, self._skip_agent_selection = [], None
        deal = self.game_number - 1
        self._steps: Iterator[Line | Question | None]
        if self.render_mode:
            story = Story(self._table, self.game_seed, deal)
            self._sitting, self._steps = story.sitting, story.steps()
        else:
            self._sitting = self._table.sit(self.game_seed, range(deal, deal + 1))
            self._steps = self._sitting.steps()
        self._play_on()

    def observe(self, agent: str) -> dict[str, NDArray[Any]]:
        """An agent that is not being asked has what it saw when it last was, and no legal action."""
        self._check_dealt()
        mask = np.zeros(len(self.action_names), np.int8)
        if self._question and agent == self.agent_selection:
            mask[self._legal] = 1
        return {"observation": self._seen[agent].copy(), "action_mask": mask}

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
        while (answer := self._answer(question)) is None:
            self._look(question)
            if len(self._legal) > 1:
                return
            self._draft += self._legal  # the rest of an answer needs no asking when there is no choice
        question.answer(answer)
        self._play_on()

    def _answer(self, question: Question) -> Any:
        if question.decision.returns is bool:
            return self._draft[0] == YES
        return self._encoding.answer(question.decision.name, question.view, self._draft)

    def _play_on(self) -> None:
        """To the next question for an agent, or to the end."""
        for step in self._steps:
            if isinstance(step, Line):
                self._told.append(step)
            elif step and self._table.bots[step.seat]:
                step.answer(step.ask_bot())
            elif step:
                self._question, self.agent_selection = step, _agent(step.seat)
                self._draft: list[int] = []
                self._look(step)
                break
        else:
            self._finish(int(self._sitting.rows.winner[0]))
        if self.render_mode == "human":
            self.render()

    def _look(self, question: Question) -> None:
        decision, view, draft = question.decision, question.view, self._draft
        self._legal = [NO, YES] if decision.returns is bool else self._encoding.legal(decision.name, view, draft)
        numbers = [number for part, _ in self._features(decision.name, view, draft).values() for number in part]
        self._seen[self.agent_selection] = np.array(numbers, np.float32)

    def _features(self, decision: str, view: Any, draft: Sequence[int]) -> Features:
        asked = one_hot(self._decisions.index(decision), len(self._decisions))
        return {"decision": (asked, 1), **self._encoding.features(view, draft)}

    def _finish(self, winner: int) -> None:
        """The rewards of all the seats add up to 0. A game that is cut off or drawn rewards nobody."""
        self._question, self.agent_selection = None, self.agents[0]
        for agent, seat in self._seats.items():
            self.terminations[agent], self.truncations[agent] = winner != NOBODY, winner == NOBODY
            if winner >= 0:
                self.rewards[agent] = 1.0 if seat == winner else -1 / (len(self._table.bots) - 1)
        self._accumulate_rewards()

    def _check_dealt(self) -> None:
        if not hasattr(self, "_steps"):
            raise InputError("No game has been dealt. Call reset() first.")

    def render(self) -> str | None:
        """What has happened since the last call, with every hand shown: for people, not for agents."""
        text, self._told = "\n".join(printable(line.text) for line in self._told), []
        if self.render_mode == "human" and text:
            print(for_stdout(text))
        return text if self.render_mode == "ansi" else None

    def close(self) -> None:
        """It holds nothing that needs closing."""


def _agent(seat: int) -> str:
    return f"seat_{seat + 1}"
