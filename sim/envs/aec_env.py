"""A table as a PettingZoo AEC environment. Its agents are the seats that have no bot."""

import copy
import pickle
import secrets
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from bluffsim.sim.compiler import cache
from bluffsim.sim.engine.batch.block import NOBODY
from bluffsim.sim.engine.batch.game_kernels import GameKernels
from bluffsim.sim.engine.match import Match
from bluffsim.sim.engine.question import Question
from bluffsim.sim.engine.rollout_modes import StepMode
from bluffsim.sim.envs.encoding import NO, YES, Encoding, Features
from bluffsim.sim.envs.snapshot import Snapshot
from bluffsim.sim.errors import InputError
from bluffsim.sim.interactive.narration import Line, Narration
from bluffsim.sim.util.parsing import parse_int_in_range
from bluffsim.sim.util.streams import for_stdout
from bluffsim.sim.util.text import printable, quoted

RENDER_MODES = ["ansi", "human"]
_LIVE = ("_rollout", "_narration", "_steps", "_question", "_start")  # made afresh for a copy
_FIXED = ("_match", "_encoding", "_pickled", "fields", "state_fields", "observation_spaces", "state_space")  # shared


class Environment(AECEnv):  # type: ignore[misc]
    """`action_names` says what each action is, and `fields` and `state_fields` which slice of a vector is what."""

    def __init__(self, match: Match, render_mode: str | None, pickled: Callable[[object], bytes]) -> None:
        """`pickled` must know how to pickle users' strategies and rules."""
        super().__init__()
        self._pickled = pickled
        game = match.ruleset.game
        self.metadata = {"name": f"bluffsim_{game.name}_v0", "render_modes": RENDER_MODES, "is_parallelizable": False}
        self.render_mode = render_mode
        self._match = match
        self._decisions = [decision.name for decision in GameKernels.of(game).decisions]
        self._encoding: Encoding = game.module("encoding").ENCODING(match.ruleset)
        self._seats = {_agent(seat): seat for seat, bot in enumerate(match.bots) if bot is None}
        self.possible_agents, self.agents = list(self._seats), list[str]()
        self.action_names = list(self._encoding.actions)
        seen, actions = self._features(None, self._encoding.sample(), []), len(self.action_names)
        hidden = self._encoding.hidden(GameKernels.of(game).new_block(match.ruleset.rules), range(len(match.bots)))
        self.fields, self._bounds = _laid_out(seen)
        self.state_fields, bounds = _laid_out(seen | hidden)
        self.state_space = spaces.Box(np.zeros_like(bounds), bounds, dtype=np.float32)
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
        self.game_number = parse_int_in_range(number, "The game", 1, 10**15)
        self.game_seed = self.game_seed if seed is None else parse_int_in_range(seed, "The seed", 0, 2**64 - 1)
        self.agents = list(self.possible_agents)
        self.rewards, self._cumulative_rewards = dict.fromkeys(self.agents, 0.0), dict.fromkeys(self.agents, 0.0)
        self.terminations, self.truncations = dict.fromkeys(self.agents, False), dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._seen = {agent: np.zeros_like(self._bounds) for agent in self.agents}
        self._told, self._skip_agent_selection = [], None
        self._noticed = {agent: [0] * len(self._encoding.private_columns) for agent in self.agents}
        self._last_views: dict[str, Any] = {}
        self._latest = self.agents[0]  # the agent that has looked last
        self._sit()
        self._steps: Iterator[Line | Question | None] = (self._narration or self._rollout).steps()
        self._play_on()

    def _sit(self) -> None:
        deal = self.game_number - 1
        self._narration = Narration(self._match, self.game_seed, deal) if self.render_mode else None
        if self._narration:
            self._rollout = self._narration.rollout
        else:  # it pauses after the last turn, before the table is cleared
            self._rollout = self._match.start(self.game_seed, range(deal, deal + 1), StepMode())
        self._start = Snapshot.start(self._rollout)

    def observe(self, agent: str) -> dict[str, NDArray[Any]]:
        """An agent that is not being asked has what it saw when it last was, and no legal action."""
        self._check_dealt()
        mask = np.zeros(len(self.action_names), np.int8)
        if self._question and agent == self.agent_selection:
            mask[self._legal] = 1
        return {"observation": self._seen[agent].copy(), "action_mask": mask}

    def state(self) -> NDArray[np.float32]:
        """The latest observation, and then all that is hidden. For a central critic, and never for a policy."""
        self._check_dealt()
        first, players = self._seats[self._latest], len(self._match.bots)
        hidden = self._encoding.hidden(self._rollout.block, [(first + step) % players for step in range(players)])
        return np.concatenate([self._seen[self._latest], _numbers(hidden)])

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
        t, last_turn = self._rollout.block, self._encoding.last_turn
        for step in self._steps:
            if t.turns[0] == last_turn and not self._last_views:
                self._last_views = {agent: self._last_view(agent) for agent in self._seats}
            if isinstance(step, Line):
                self._told.append(step)
            elif step and self._match.bots[step.seat]:
                step.answer(step.ask_bot())
            elif step:
                self._question, self.agent_selection = step, _agent(step.seat)
                self._draft: list[int] = []
                self._latest = self.agent_selection
                self._noticed[self._latest] = [getattr(t, name)[0] for name in self._encoding.private_columns]
                self._look(step)
                break
        else:
            self._finish(int(self._rollout.rows.winner[0]))
        if self.render_mode == "human":
            self.render()

    def _last_view(self, agent: str) -> Any:
        """The block holds what the last seat asked has noticed, which is no other's to know."""
        columns = [getattr(self._rollout.block, name) for name in self._encoding.private_columns]
        held = [column[0] for column in columns]
        for column, own in zip(columns, self._noticed[agent], strict=True):
            column[0] = own
        view = self._rollout.view_decoder.view_of(self._seats[agent], 0)
        for column, word in zip(columns, held, strict=True):
            column[0] = word
        return view

    def _look(self, question: Question) -> None:
        decision, view, draft = question.decision, question.view, self._draft
        self._legal = [NO, YES] if decision.returns is bool else self._encoding.legal(decision.name, view, draft)
        self._seen[self.agent_selection] = _numbers(self._features(decision.name, view, draft))

    def _features(self, decision: str | None, view: Any, draft: Sequence[int]) -> Features:
        asked = [name == decision for name in self._decisions]
        return {"decision": (asked, 1), **self._encoding.features(view, draft)}

    def _finish(self, winner: int) -> None:
        """The rewards of all the seats add up to 0. A game that is cut off or drawn rewards nobody."""
        self._question, self.agent_selection = None, self.agents[0]
        for agent, seat in self._seats.items():
            self.terminations[agent], self.truncations[agent] = winner != NOBODY, winner == NOBODY
            if winner >= 0:
                self.rewards[agent] = 1.0 if seat == winner else -1 / (len(self._match.bots) - 1)
            if winner == NOBODY:  # `turn` is one past its bound
                self._seen[agent] = _numbers(self._features(None, self._last_views[agent], [])).clip(0, self._bounds)
        self._last_views = {}
        self._accumulate_rewards()

    def _kept(self) -> dict[str, Any]:
        """All that a copy needs. Machine code and generators cannot be copied, so the game goes as a bookmark."""
        kept = {name: thing for name, thing in vars(self).items() if name not in _LIVE}
        if hasattr(self, "_steps"):
            rollout, asked = self._rollout, self._question and self._question.seat
            kept["_game"] = (
                Snapshot.of(rollout, self._start),
                rollout.python.games,
                self._narration and self._narration.place(),
                asked,
            )
        return kept

    def _take_up(self, kept: dict[str, Any]) -> None:
        game = kept.pop("_game", None)
        self.__dict__.update(kept, _question=None)
        if game:
            self._sit()
            snapshot, self._rollout.python.games, place, asked = game
            snapshot.restore(self._rollout)
            self._question = None if asked is None else Question(self._rollout, asked)
            if self._narration:
                self._narration.go_to(place)
            self._steps = self._narration.steps(self._question) if self._narration else self._rollout.steps()

    def __deepcopy__(self, memo: dict[int, Any]) -> "Environment":
        twin = memo[id(self)] = object.__new__(type(self))
        memo |= {id(thing): thing for thing in (getattr(self, name) for name in _FIXED)}
        twin._take_up(copy.deepcopy(self._kept(), memo))
        return twin

    def __getstate__(self) -> tuple[str, str, bytes]:
        game = self._match.ruleset.game.name
        return game, cache.sources(game), self._pickled(self._kept())

    def __setstate__(self, state: tuple[str, str, bytes]) -> None:
        game, sources, kept = state
        if sources != cache.sources(game):
            raise InputError("This environment was pickled by another release of bluffsim, which alone can read it.")
        self._take_up(pickle.loads(kept))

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


def _numbers(features: Features) -> NDArray[np.float32]:
    return np.array([number for part, _ in features.values() for number in part], np.float32)


def _laid_out(features: Features) -> tuple[dict[str, slice], NDArray[np.float32]]:
    """Each part's slice, and each number's bound."""
    fields, bounds = {}, list[float]()
    for name, (numbers, bound) in features.items():
        fields[name] = slice(len(bounds), len(bounds) + len(numbers))
        bounds += [bound] * len(numbers)
    return fields, np.array(bounds, np.float32)


def _agent(seat: int) -> str:
    return f"seat_{seat + 1}"
