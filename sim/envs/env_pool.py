"""Runs the thousands of games of a vector environment, each of which waits at its own step for an action.

The lanes of a block advance in lock step, so they cannot all wait for the same seat at once. Instead, each game is
*suspended* as a few hundred words, and is copied into a block of one lane when it can go on.
"""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.compiler import cache
from bluffsim.sim.compiler.jit import call_entry, entry_point, kernel, prefetch, record_at, shared
from bluffsim.sim.engine.batch import lanes
from bluffsim.sim.engine.batch.block import DECISIONS, LOGS, SEATS, Header
from bluffsim.sim.engine.batch.event_log import LogHeader
from bluffsim.sim.engine.batch.record import CACHE_LINE, Array1D, Record, array_of
from bluffsim.sim.engine.batch.words import mutable_word_indices, words_of
from bluffsim.sim.engine.hooks.dispatch import RAISED
from bluffsim.sim.engine.match import Match
from bluffsim.sim.engine.policy.external_policy import ExternalPolicy, Ints, ObsBatch
from bluffsim.sim.engine.policy.features import words_at
from bluffsim.sim.engine.policy.obs_buffer import bytes_at, obs_buffer_at
from bluffsim.sim.engine.question import Question
from bluffsim.sim.engine.rollout import Rollout, drive_entry
from bluffsim.sim.engine.rollout_modes import BatchMode
from bluffsim.sim.envs.pool_choices import PoolChoices
from bluffsim.sim.envs.python_seats import PythonSeats
from bluffsim.sim.errors import InputError, RuleError

IDLE, PLAY_ON, DEAL = range(3)  # opcodes: what `play_all` is to do with a game
OVER = -1  # in `asked`, for a game that has ended
_MAX_BYTES = 2**32  # the limit for all the games' memories and logs together


class PoolState(Record):
    """The argument of `play_all`: the addresses and sizes of an `EnvPool`'s arrays."""

    games: int
    matches: int  # deal d is played in match d % matches
    blocks: Annotated[Array1D, array_of("i8", SEATS)]  # by match
    agents: Annotated[Array1D, array_of("i8", SEATS)]  # by match, the agent's seat
    drive: int
    loops: Annotated[Array1D, array_of("i8", DECISIONS)]  # the learner's strategy loops
    obs_buffer: int

    places: int  # the address of the indices of a block's mutable words: see snapshot.py
    words: int  # the number of those indices
    question_words: int  # how many of them, from the first, describe the open question
    fresh: int  # the address of each match's words before any deal

    # Addresses of arrays with an entry for each game.
    opcodes: int
    seeds: int
    deals: int
    seating: int  # the index of the match
    asked: int
    winners: int
    final_places: int  # `SEATS` words for each game
    questions: int  # how many the agent has had in this deal
    suspended: int
    suspended_for_others: int
    memories: int
    memory_bytes: int
    logs: Annotated[Array1D, array_of("i8", LOGS)]
    log_bytes: Annotated[Array1D, array_of("i8", LOGS)]


_pool_at: Callable[[int], PoolState] = record_at(PoolState.layout)
_log_header_at: Callable[[int], LogHeader] = record_at(LogHeader.layout)


def play_all(address: int) -> int:
    """Carry out every game's opcode. Return 0, or 1 + the index of the game at which a fault stopped it."""
    pool = _pool_at(address)
    for match in range(pool.matches):  # one block at a time fits the processor's nearest cache
        game = _next_game(pool, match, 0)
        while game < pool.games:
            following = _next_game(pool, match, game + 1)
            if not _play(pool, match, game):
                return game + 1
            words_at(pool.opcodes)[game], game = IDLE, following
    return 0


@shared
def _next_game(pool: PoolState, match: int, start: int) -> int:
    """Return the first game of this match from `start` that is not idle, or `pool.games` if there is none.

    Its words are prefetched, because thousands of games outgrow the nearer caches.
    """
    for game in range(start, pool.games):
        if words_at(pool.opcodes)[game] != IDLE and words_at(pool.seating)[game] == match:
            for offset in range(0, 8 * pool.words, CACHE_LINE):
                prefetch(_suspended_at(pool, game, True) + offset)
            return game
    return pool.games


@kernel
def _play(pool: PoolState, match: int, game: int) -> bool:
    """Play one game until a step needs an action or the game ends. Return False if there was a fault."""
    obs_buffer, block, is_new = obs_buffer_at(pool.obs_buffer), pool.blocks[match], words_at(pool.opcodes)[game] == DEAL
    t, asked, agent = lanes.header_at(block), words_at(pool.asked), pool.agents[match]
    waiting, questions = bytes_at(obs_buffer.waiting), words_at(pool.questions)
    words = pool.fresh + 8 * match * pool.words if is_new else _suspended_at(pool, game, asked[game] == agent)
    _load(pool, block, words, pool.words)
    _attach_buffers(pool, t, game, is_new)
    t.seed = words_at(pool.seeds)[game]
    t.first_deal, obs_buffer.first_row, waiting[game] = words_at(pool.deals)[game], game, False
    if is_new:
        questions[game] = 0
    else:
        call_entry(pool.loops[t.decision], t)
        if waiting[game]:  # at the next step of the same decision, so the game is as it was suspended
            return True
    while not waiting[game]:
        bytes_at(obs_buffer.steps)[game] = 0
        status = call_entry(pool.drive, t)
        if status == lanes.FAULT or t.stop:
            return False
        if status == lanes.DONE:
            asked[game], words_at(pool.winners)[game] = OVER, lanes.rows_at(t.rows)[0]
            for seat in range(t.players if t.place_column else 0):
                words_at(pool.final_places)[game * SEATS + seat] = lanes.row(t, t.place_column + seat)[0]
            _write_final_observation(pool, block, game)
            return True
        call_entry(pool.loops[t.decision], t)
    asked[game] = t.player
    questions[game] += t.player == agent
    _save(pool, block, _suspended_at(pool, game, t.player == agent), pool.words)
    return True


@shared
def _suspended_at(pool: PoolState, game: int, for_agent: bool) -> int:
    """Return the address of a suspended game's words.

    A game that waits for another policy is stored apart, so that the agent's last question is not overwritten.
    """
    return (pool.suspended if for_agent else pool.suspended_for_others) + 8 * game * pool.words


@shared
def _attach_buffers(pool: PoolState, t: Header, game: int, is_new: bool) -> None:
    """Point the block at one game's memories and logs, which are too large to copy."""
    t.memories = pool.memories + game * pool.memory_bytes
    for log in range(LOGS):
        if pool.logs[log]:
            t.logs[log] = pool.logs[log] + game * pool.log_bytes[log]
            if is_new:
                _log_header_at(t.logs[log]).entries = 0


@shared
def _write_final_observation(pool: PoolState, block: int, game: int) -> None:
    """Write the agent's observation of a finished game.

    Features exist only for a decision, so the agent's last question is restored and put again to the final state.
    """
    t, obs_buffer = lanes.header_at(block), obs_buffer_at(pool.obs_buffer)
    if words_at(pool.questions)[game]:
        _load(pool, block, _suspended_at(pool, game, True), pool.question_words)
        obs_buffer.game_over = True
        call_entry(pool.loops[t.decision], t)
        obs_buffer.game_over = False


@shared
def _load(pool: PoolState, block: int, source: int, count: int) -> None:
    words, places, stored = words_at(block), words_at(pool.places), words_at(source)
    for word in range(count):
        words[places[word]] = stored[word]


@shared
def _save(pool: PoolState, block: int, target: int, count: int) -> None:
    words, places, stored = words_at(block), words_at(pool.places), words_at(target)
    for word in range(count):
        stored[word] = words[places[word]]


class EnvPool:
    """Many games, each with one agent whose observations are left in `batch` for the caller to act on.

    The pool itself calls any other external policies.
    """

    def __init__(
        self,
        matches: Sequence[Match],
        agents: Sequence[int],
        games: int,
        private_columns: tuple[str, ...],
        unread_counts: tuple[int, ...],
    ) -> None:
        """`agents` has the agent's seat in each match. That seat holds an external policy, which is never called.

        The last two arguments come from the game's `Encoding`.
        """
        self._rollouts = [match.start(0, range(1), BatchMode(lanes=1)) for match in matches]
        self._agents, self._games = np.array(agents), np.arange(games)
        first, pool = self._rollouts[0], PoolState()
        self._pool, self.batch = pool, ObsBatch(first.batch.space_spec, games)
        self._play_all = entry_point(cache.digest(cache.sources(), "env_pool"), lambda: play_all).call
        pool.games, pool.matches, pool.obs_buffer = games, len(matches), self.batch.obs_buffer.address
        pool.drive = drive_entry().address
        self._policies: dict[ExternalPolicy, NDArray[np.bool_]] = {}  # where each plays, by match and seat
        for index, rollout in enumerate(self._rollouts):
            pool.blocks[index], pool.agents[index] = rollout.block.address, agents[index]
            for (seat, decision), policy_caller in rollout.policy_callers.items():
                self.batch.attach(rollout.block, seat, decision)
                pool.loops[decision] = policy_caller.loop.address
                if seat != agents[index]:
                    seats = self._policies.setdefault(policy_caller.policy, np.zeros((len(matches), SEATS), np.bool_))
                    seats[index, seat] = True

        self._places, pool.question_words = mutable_word_indices(first.block, ("who", *private_columns), unread_counts)
        self._fresh = np.array([words_of(rollout.block)[self._places] for rollout in self._rollouts])
        pool.places, pool.words, pool.fresh = self._places.ctypes.data, len(self._places), self._fresh.ctypes.data
        self._arrays: list[NDArray[Any]] = []
        self._opcodes, self._seating = self._allocate("opcodes"), self._allocate("seating")
        self.deals = self._allocate("deals")
        self.asked, self.winners = self._allocate("asked"), self._allocate("winners")
        self.final_places = self._allocate("final_places", SEATS)[:, : first.block.players]
        self.seeds = self._allocate("seeds").view(np.uint64)
        self._allocate("questions")
        self._allocate("suspended", pool.words)
        self._allocate("suspended_for_others", pool.words)
        self._allocate_buffers(first)
        self._python = PythonSeats(self._rollouts, self.batch, self._memories.view(np.float64))
        arrays: list[NDArray[Any]] = [self._opcodes, self.asked, self.batch.steps, self._memories, *self._log_headers]
        has_choices = first.ruleset.rules.choices
        self._choices = PoolChoices(self._rollouts, agents, self.batch, self._python, arrays) if has_choices else None

    def _allocate(self, name: str, *shape: int) -> NDArray[np.int64]:
        """Return a new array with an entry for each game, and store its address in this field of the state."""
        self._arrays.append(array := np.zeros((self._pool.games, *shape), np.int64))
        setattr(self._pool, name, array.ctypes.data)
        return array

    def _allocate_buffers(self, first: Rollout) -> None:
        """Allocate each game's memories and logs, if a strategy reads them."""
        pool, log_sizes = self._pool, {log.ctypes.data: log.nbytes for log in first.logs}
        game_bytes = first.memories.nbytes + sum(log_sizes.values())
        if game_bytes * pool.games > _MAX_BYTES:
            raise InputError(
                f"These strategies need {game_bytes:,} bytes a game, for their memory or the history that they read. "
                f"So num_envs can be at most {_MAX_BYTES // game_bytes:,}."
            )
        self._memories, pool.memory_bytes = self._allocate("memories", first.memories.size), first.memories.nbytes
        self._log_headers = []
        for log in range(LOGS):
            if size := log_sizes.get(first.block.logs[log]):
                self._arrays.append(buffer := np.zeros((pool.games, size), np.uint8))
                pool.logs[log], pool.log_bytes[log] = buffer.ctypes.data, size
                self._log_headers.append(buffer[:, : LogHeader.layout.itemsize])

    def seats(self, games: Ints) -> Ints:
        """Return the agent's seat in each of these games."""
        seats: Ints = self._agents[self._seating[games]]
        return seats

    def play(self, actions: Ints | None, dealt: Ints) -> None:
        """Deal some games and, given actions, resume the others. Play until each is over or waits for its agent."""
        self._opcodes[:] = IDLE if actions is None else PLAY_ON
        self._opcodes[dealt] = DEAL
        self._python.forget(dealt)
        if self._choices:
            self._choices.forget(dealt)
        if actions is not None:
            self._take(actions)
        self._seating[dealt] = self.deals[dealt] % len(self._agents)
        while not (stopped := self._play_round()):
            for policy, seats in self._policies.items():
                rows = np.flatnonzero(seats[self._seating, self.asked] & (self.asked != OVER))
                if len(rows):
                    policy.answer(self.batch, rows, self._where)
                    self._opcodes[rows] = PLAY_ON
            if not (self._policies and self._opcodes.any()):
                return
        self._explain_fault(stopped - 1)

    def _take(self, actions: Ints) -> None:
        if not self._choices:
            self.batch.record_actions(self._games, actions)
            return
        self._opcodes[list(self._choices.waiting)] = IDLE  # until `take` puts back the opcode that led to the choice
        self.batch.record_actions(others := np.flatnonzero(self._opcodes), actions[others])
        self._choices.take(actions)

    def _play_round(self) -> int:
        """Carry out every opcode. Return 0, or 1 + the index of a game that has a fault."""
        for rollout in self._rollouts if self._rollouts[0].ruleset.rules.measures else ():
            rollout.chooser.measure_rows[:] = 0  # nothing reads them, and they must not grow past their limit
        if not (choices := self._choices):
            return self._play_all(self._pool.address)
        choices.before_playing(np.flatnonzero(self._opcodes))
        while stopped := self._play_all(self._pool.address):
            game, match = stopped - 1, self._seating[stopped - 1]
            if not choices.hold(game, self._rollouts[match]):
                return stopped
            self._opcodes[game], self.asked[game] = IDLE, self._agents[match]
        choices.after_playing()
        return 0

    def _where(self, game: int) -> str:
        return f"seed {self.seeds[game]}, game {self.deals[game] + 1}, seat {self.asked[game] + 1}"

    def _explain_fault(self, game: int) -> NoReturn:
        """Raise the error for a game's fault.

        The game cannot be replayed, because the agent's actions are not stored, but it is still in its block.
        """
        deal = int(self.deals[game])
        rollout = self._rollouts[self._seating[game]]
        t, rollout.seed, rollout.deals = rollout.block, int(self.seeds[game]), range(deal, deal + 1)
        if self._python.error:
            raise self._python.error
        if rollout.rule_runner and t.rule_error == RAISED and rollout.rule_runner.decision_fn.compiled:
            raise RuleError(
                f"{rollout.rule_runner.decision_fn.author} failed: it raised an exception in game {deal + 1} of seed "
                f"{rollout.seed}. `bluffsim run` with the same rules is likely to meet it too, and will say where."
            )
        if rollout.rule_runner and t.rule_error:
            raise rollout.rule_runner.failure([None], rollout.seed, rollout.deals)
        rollout.memories.flat = self._memories[game].view(np.float64)
        question = Question(rollout, t.who[0])
        question.answer(question.ask_python())
        raise question.failure("met a limit of compiled code, such as 64 bits. Give compile=False")
