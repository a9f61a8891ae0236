"""Thousands of games, each of which waits at its own step for an answer from outside.

A block's lanes go in lock step, so they cannot all wait for one seat at once. Here a game is *parked* as a few hundred
words, and is put into a block of one lane to be played on.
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
from bluffsim.sim.engine.hooks.dispatch import RAISED
from bluffsim.sim.engine.match import Match
from bluffsim.sim.engine.policy.external_policy import ExternalPolicy, Ints, ObsBatch
from bluffsim.sim.engine.policy.obs_buffer import bytes_at, obs_buffer_at
from bluffsim.sim.engine.policy.policy_net import words_at
from bluffsim.sim.engine.question import Question
from bluffsim.sim.engine.rollout import Rollout, drive_entry
from bluffsim.sim.engine.rollout_modes import BatchMode
from bluffsim.sim.envs.python_seats import PythonSeats
from bluffsim.sim.envs.snapshot import mutable_word_indices, words_of
from bluffsim.sim.errors import InputError, RuleError

REST, PLAY_ON, DEAL = range(3)  # errands
OVER = -1  # as the seat asked
_MAX_BYTES = 2**32  # of all the games' memories and logs


class PoolState(Record):
    """What `play_all` is called with. It gives 0, or 1 + the game at which it stopped for a fault."""

    games: int
    matches: int  # a game is played at the one that its deal comes to, counting round
    blocks: Annotated[Array1D, array_of("i8", SEATS)]  # by table
    agents: Annotated[Array1D, array_of("i8", SEATS)]  # by table, the seat that is shown the end
    drive: int
    loops: Annotated[Array1D, array_of("i8", DECISIONS)]  # the learner's
    obs_buffer: int

    places: int  # addresses: see snapshot.py
    words: int  # how many places there are
    question_words: int  # those of them that make the question
    fresh: int  # by table, the words before any deal

    # Addresses of arrays with an entry for each game.
    opcodes: int
    seeds: int
    deals: int
    seating: int  # the table
    asked: int
    winners: int
    questions: int  # how many the agent has had in this deal
    parked: int
    parked_for_others: int
    memories: int
    memory_bytes: int
    logs: Annotated[Array1D, array_of("i8", LOGS)]
    log_bytes: Annotated[Array1D, array_of("i8", LOGS)]


_floor_at: Callable[[int], PoolState] = record_at(PoolState.layout)
_cover_at: Callable[[int], LogHeader] = record_at(LogHeader.layout)


def play_all(address: int) -> int:
    pool = _floor_at(address)
    for table in range(pool.matches):  # one block at a time fits the processor's nearest cache
        game = _next_game(pool, table, 0)
        while game < pool.games:
            following = _next_game(pool, table, game + 1)
            if not _play(pool, table, game):
                return game + 1
            words_at(pool.opcodes)[game], game = REST, following
    return 0


@shared
def _next_game(pool: PoolState, table: int, start: int) -> int:
    """With an errand at this table. Its words are prefetched, as thousands of games outgrow the nearer caches."""
    for game in range(start, pool.games):
        if words_at(pool.opcodes)[game] != REST and words_at(pool.seating)[game] == table:
            for offset in range(0, 8 * pool.words, CACHE_LINE):
                prefetch(_parked(pool, game, True) + offset)
            return game
    return pool.games


@kernel
def _play(pool: PoolState, table: int, game: int) -> bool:
    """To a step that has no answer yet, or to the end. False for a fault."""
    obs_buffer, block, is_new = obs_buffer_at(pool.obs_buffer), pool.blocks[table], words_at(pool.opcodes)[game] == DEAL
    t, asked, agent = lanes.header_at(block), words_at(pool.asked), pool.agents[table]
    waiting, questions = bytes_at(obs_buffer.waiting), words_at(pool.questions)
    words = pool.fresh + 8 * table * pool.words if is_new else _parked(pool, game, asked[game] == agent)
    _put_in(pool, block, words, pool.words)
    _lend_room(pool, t, game, is_new)
    t.seed = words_at(pool.seeds)[game]
    t.first_deal, obs_buffer.first_row, waiting[game] = words_at(pool.deals)[game], game, False
    if is_new:
        questions[game] = 0
    else:
        call_entry(pool.loops[t.decision], t)
        if waiting[game]:  # at the next step of the same decision, so the game is as it was parked
            return True
    while not waiting[game]:
        bytes_at(obs_buffer.steps)[game] = 0
        status = call_entry(pool.drive, t)
        if status == lanes.FAULT or t.stop:
            return False
        if status == lanes.DONE:
            asked[game], words_at(pool.winners)[game] = OVER, lanes.rows_at(t.rows)[0]
            _show_the_end(pool, block, game)
            return True
        call_entry(pool.loops[t.decision], t)
    asked[game] = t.player
    questions[game] += t.player == agent
    _take_out(pool, block, _parked(pool, game, t.player == agent), pool.words)
    return True


@shared
def _parked(pool: PoolState, game: int, for_agent: bool) -> int:
    """The address of its words. While it waits for another policy, those of the agent's last question are kept."""
    return (pool.parked if for_agent else pool.parked_for_others) + 8 * game * pool.words


@shared
def _lend_room(pool: PoolState, t: Header, game: int, is_new: bool) -> None:
    """Memories and logs are large, so they stay where they are."""
    t.memories = pool.memories + game * pool.memory_bytes
    for log in range(LOGS):
        if pool.logs[log]:
            t.logs[log] = pool.logs[log] + game * pool.log_bytes[log]
            if is_new:
                _cover_at(t.logs[log]).entries = 0


@shared
def _show_the_end(pool: PoolState, block: int, game: int) -> None:
    """Features are those of a decision, so the agent's last one is described again, of the table as it ended."""
    t, obs_buffer = lanes.header_at(block), obs_buffer_at(pool.obs_buffer)
    if words_at(pool.questions)[game]:
        _put_in(pool, block, _parked(pool, game, True), pool.question_words)
        obs_buffer.game_over = True
        call_entry(pool.loops[t.decision], t)
        obs_buffer.game_over = False


@shared
def _put_in(pool: PoolState, block: int, source: int, count: int) -> None:
    words, places, kept = words_at(block), words_at(pool.places), words_at(source)
    for word in range(count):
        words[places[word]] = kept[word]


@shared
def _take_out(pool: PoolState, block: int, target: int, count: int) -> None:
    words, places, kept = words_at(block), words_at(pool.places), words_at(target)
    for word in range(count):
        kept[word] = words[places[word]]


class EnvPool:
    """Each table has an agent, whose steps are left in `batch` for the caller. Other policies are asked from here."""

    def __init__(
        self,
        matches: Sequence[Match],
        agents: Sequence[int],
        games: int,
        noticed: tuple[str, ...],
        unread: tuple[int, ...],
    ) -> None:
        """The agents' seats hold a policy, which is never asked. An `Encoding` says what the last two are."""
        self._rollouts, self._agents = (
            [match.start(0, range(1), BatchMode(lanes=1)) for match in matches],
            np.array(agents),
        )
        first, pool = self._rollouts[0], PoolState()
        self._pool, self.batch = pool, ObsBatch(first.batch.space_spec, games)
        self._play_all = entry_point(cache.digest(cache.sources(), "env_pool"), lambda: play_all).call
        pool.games, pool.matches, pool.obs_buffer = games, len(matches), self.batch.obs_buffer.address
        pool.drive = drive_entry().address
        self._policies: dict[ExternalPolicy, NDArray[np.bool_]] = {}  # where each sits, by table and seat
        for table, rollout in enumerate(self._rollouts):
            pool.blocks[table], pool.agents[table] = rollout.block.address, agents[table]
            for (seat, decision), policy_caller in rollout.policy_callers.items():
                self.batch.attach(rollout.block, seat, decision)
                pool.loops[decision] = policy_caller.loop.address
                if seat != agents[table]:
                    self._policies.setdefault(policy_caller.policy, np.zeros((len(matches), SEATS), np.bool_))[
                        table, seat
                    ] = True

        self._places, pool.question_words = mutable_word_indices(first.block, ("who", *noticed), unread)
        self._fresh = np.array([words_of(rollout.block)[self._places] for rollout in self._rollouts])
        pool.places, pool.words, pool.fresh = self._places.ctypes.data, len(self._places), self._fresh.ctypes.data
        self._held: list[NDArray[Any]] = []
        self._errands, self.deals, self._seating = self._room("opcodes"), self._room("deals"), self._room("seating")
        self.asked, self.winners = self._room("asked"), self._room("winners")
        self.seeds = self._room("seeds").view(np.uint64)
        self._room("questions")
        self._room("parked", pool.words)
        self._room("parked_for_others", pool.words)
        self._make_room(first)
        self._python = PythonSeats(self._rollouts, self.batch, self._memories.view(np.float64))

    def _room(self, name: str, *shape: int) -> NDArray[np.int64]:
        self._held.append(array := np.zeros((self._pool.games, *shape), np.int64))
        setattr(self._pool, name, array.ctypes.data)
        return array

    def _make_room(self, first: Rollout) -> None:
        """For the memories and the logs, if they are read."""
        pool, kept = self._pool, {log.ctypes.data: log.nbytes for log in first.logs}
        each = first.memories.nbytes + sum(kept.values())
        if each * pool.games > _MAX_BYTES:
            raise InputError(
                f"These strategies need {each:,} bytes a game, for their memory or the history that they read. So "
                f"num_envs can be at most {_MAX_BYTES // each:,}."
            )
        self._memories, pool.memory_bytes = self._room("memories", first.memories.size), first.memories.nbytes
        for log in range(LOGS):
            if size := kept.get(first.block.logs[log]):
                self._held.append(room := np.zeros((pool.games, size), np.uint8))
                pool.logs[log], pool.log_bytes[log] = room.ctypes.data, size

    def seats(self, games: Ints) -> Ints:
        """The agent's."""
        seats: Ints = self._agents[self._seating[games]]
        return seats

    def play(self, on: Ints, dealt: Ints) -> None:
        """Play on in some games, and start others at their `deals`, until each is over or waits for its agent."""
        self._errands[:] = REST
        self._errands[on], self._errands[dealt] = PLAY_ON, DEAL
        self._python.forget(dealt)
        self._seating[dealt] = self.deals[dealt] % len(self._agents)
        while not (stopped := self._play_all(self._pool.address)):
            for policy, sits in self._policies.items():
                rows = np.flatnonzero(sits[self._seating, self.asked] & (self.asked != OVER))
                if len(rows):
                    policy.answer(self.batch, rows, self._where)
                    self._errands[rows] = PLAY_ON
            if not (self._policies and self._errands.any()):
                return
        self._explain_fault(stopped - 1)

    def _where(self, game: int) -> str:
        return f"seed {self.seeds[game]}, game {self.deals[game] + 1}, seat {self.asked[game] + 1}"

    def _explain_fault(self, game: int) -> NoReturn:
        """The game cannot be played again, as the agent's actions are gone. But it is still in its block."""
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
