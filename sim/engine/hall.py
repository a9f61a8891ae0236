"""Thousands of games, each of which waits at its own step for an answer from outside.

A block's lanes go in lock step, so they cannot all wait for one seat at once. Here a game is *parked* as a few hundred
words, and is put into a block of one lane to be played on.
"""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.engine import lanes
from bluffsim.sim.engine.block import DECISIONS, LOGS, SEATS, Header
from bluffsim.sim.engine.bookmark import places_of, words_of
from bluffsim.sim.engine.house import RAISED
from bluffsim.sim.engine.log import Cover
from bluffsim.sim.engine.mind import words_at
from bluffsim.sim.engine.modes import BatchMode
from bluffsim.sim.engine.outside import Batch, Ints, Outside
from bluffsim.sim.engine.panel import bytes_at, panel_at
from bluffsim.sim.engine.python_seats import PythonSeats
from bluffsim.sim.engine.question import Question
from bluffsim.sim.engine.record import CACHE_LINE, Numbers, Record, stored
from bluffsim.sim.engine.sitting import Sitting, driver
from bluffsim.sim.engine.table import Table
from bluffsim.sim.errors import InputError, RuleError
from bluffsim.sim.jit import cache
from bluffsim.sim.jit.compiler import call_entry, entry, fetch_ahead, kernel, record_at, shared

REST, PLAY_ON, DEAL = range(3)  # errands
OVER = -1  # as the seat asked
_MOST_BYTES = 2**32  # of all the games' memories and logs


class Floor(Record):
    """What `play_all` is called with. It gives 0, or 1 + the game at which it stopped for a fault."""

    games: int
    tables: int  # a game is played at the one that its deal comes to, counting round
    blocks: Annotated[Numbers, stored("i8", SEATS)]  # by table
    agents: Annotated[Numbers, stored("i8", SEATS)]  # by table, the seat that is shown the end
    drive: int
    loops: Annotated[Numbers, stored("i8", DECISIONS)]  # the learner's
    panel: int

    places: int  # addresses: see bookmark.py
    words: int  # how many places there are
    question_words: int  # those of them that make the question
    fresh: int  # by table, the words before any deal

    # Addresses of arrays with an entry for each game.
    errands: int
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
    logs: Annotated[Numbers, stored("i8", LOGS)]
    log_bytes: Annotated[Numbers, stored("i8", LOGS)]


_floor_at: Callable[[int], Floor] = record_at(Floor.layout)
_cover_at: Callable[[int], Cover] = record_at(Cover.layout)


def play_all(address: int) -> int:
    floor = _floor_at(address)
    for table in range(floor.tables):  # one block at a time fits the processor's nearest cache
        game = _next_game(floor, table, 0)
        while game < floor.games:
            following = _next_game(floor, table, game + 1)
            if not _play(floor, table, game):
                return game + 1
            words_at(floor.errands)[game], game = REST, following
    return 0


@shared
def _next_game(floor: Floor, table: int, start: int) -> int:
    """With an errand at this table. Its words are prefetched, as thousands of games outgrow the nearer caches."""
    for game in range(start, floor.games):
        if words_at(floor.errands)[game] != REST and words_at(floor.seating)[game] == table:
            for offset in range(0, 8 * floor.words, CACHE_LINE):
                fetch_ahead(_parked(floor, game, True) + offset)
            return game
    return floor.games


@kernel
def _play(floor: Floor, table: int, game: int) -> bool:
    """To a step that has no answer yet, or to the end. False for a fault."""
    panel, block, is_new = panel_at(floor.panel), floor.blocks[table], words_at(floor.errands)[game] == DEAL
    t, asked, agent = lanes.header_at(block), words_at(floor.asked), floor.agents[table]
    waiting, questions = bytes_at(panel.waiting), words_at(floor.questions)
    words = floor.fresh + 8 * table * floor.words if is_new else _parked(floor, game, asked[game] == agent)
    _put_in(floor, block, words, floor.words)
    _lend_room(floor, t, game, is_new)
    t.seed = words_at(floor.seeds)[game]
    t.first_deal, panel.first_row, waiting[game] = words_at(floor.deals)[game], game, False
    if is_new:
        questions[game] = 0
    else:
        call_entry(floor.loops[t.decision], t)
        if waiting[game]:  # at the next step of the same decision, so the game is as it was parked
            return True
    while not waiting[game]:
        bytes_at(panel.steps)[game] = 0
        status = call_entry(floor.drive, t)
        if status == lanes.FAULT or t.stop:
            return False
        if status == lanes.DONE:
            asked[game], words_at(floor.winners)[game] = OVER, lanes.rows_at(t.rows)[0]
            _show_the_end(floor, block, game)
            return True
        call_entry(floor.loops[t.decision], t)
    asked[game] = t.player
    questions[game] += t.player == agent
    _take_out(floor, block, _parked(floor, game, t.player == agent), floor.words)
    return True


@shared
def _parked(floor: Floor, game: int, for_agent: bool) -> int:
    """The address of its words. While it waits for another policy, those of the agent's last question are kept."""
    return (floor.parked if for_agent else floor.parked_for_others) + 8 * game * floor.words


@shared
def _lend_room(floor: Floor, t: Header, game: int, is_new: bool) -> None:
    """Memories and logs are large, so they stay where they are."""
    t.memories = floor.memories + game * floor.memory_bytes
    for log in range(LOGS):
        if floor.logs[log]:
            t.logs[log] = floor.logs[log] + game * floor.log_bytes[log]
            if is_new:
                _cover_at(t.logs[log]).entries = 0


@shared
def _show_the_end(floor: Floor, block: int, game: int) -> None:
    """Features are those of a decision, so the agent's last one is described again, of the table as it ended."""
    t, panel = lanes.header_at(block), panel_at(floor.panel)
    if words_at(floor.questions)[game]:
        _put_in(floor, block, _parked(floor, game, True), floor.question_words)
        panel.game_over = True
        call_entry(floor.loops[t.decision], t)
        panel.game_over = False


@shared
def _put_in(floor: Floor, block: int, source: int, count: int) -> None:
    words, places, kept = words_at(block), words_at(floor.places), words_at(source)
    for word in range(count):
        words[places[word]] = kept[word]


@shared
def _take_out(floor: Floor, block: int, target: int, count: int) -> None:
    words, places, kept = words_at(block), words_at(floor.places), words_at(target)
    for word in range(count):
        kept[word] = words[places[word]]


class Hall:
    """Each table has an agent, whose steps are left in `batch` for the caller. Other policies are asked from here."""

    def __init__(
        self,
        tables: Sequence[Table],
        agents: Sequence[int],
        games: int,
        noticed: tuple[str, ...],
        unread: tuple[int, ...],
    ) -> None:
        """The agents' seats hold a policy, which is never asked. An `Encoding` says what the last two are."""
        self._sittings, self._agents = (
            [table.start(0, range(1), BatchMode(lanes=1)) for table in tables],
            np.array(agents),
        )
        first, floor = self._sittings[0], Floor()
        self._floor, self.batch = floor, Batch(first.batch.form, games)
        self._play_all = entry(cache.digest(cache.sources(), "hall"), lambda: play_all).call
        floor.games, floor.tables, floor.panel = games, len(tables), self.batch.panel.address
        floor.drive = driver().address
        self._policies: dict[Outside, NDArray[np.bool_]] = {}  # where each sits, by table and seat
        for table, sitting in enumerate(self._sittings):
            floor.blocks[table], floor.agents[table] = sitting.block.address, agents[table]
            for (seat, decision), asker in sitting.askers.items():
                self.batch.serve(sitting.block, seat, decision)
                floor.loops[decision] = asker.loop.address
                if seat != agents[table]:
                    self._policies.setdefault(asker.policy, np.zeros((len(tables), SEATS), np.bool_))[table, seat] = (
                        True
                    )

        self._places, floor.question_words = places_of(first.block, ("who", *noticed), unread)
        self._fresh = np.array([words_of(sitting.block)[self._places] for sitting in self._sittings])
        floor.places, floor.words, floor.fresh = self._places.ctypes.data, len(self._places), self._fresh.ctypes.data
        self._held: list[NDArray[Any]] = []
        self._errands, self.deals, self._seating = self._room("errands"), self._room("deals"), self._room("seating")
        self.asked, self.winners = self._room("asked"), self._room("winners")
        self.seeds = self._room("seeds").view(np.uint64)
        self._room("questions")
        self._room("parked", floor.words)
        self._room("parked_for_others", floor.words)
        self._make_room(first)
        self._python = PythonSeats(self._sittings, self.batch, self._memories.view(np.float64))

    def _room(self, name: str, *shape: int) -> NDArray[np.int64]:
        self._held.append(array := np.zeros((self._floor.games, *shape), np.int64))
        setattr(self._floor, name, array.ctypes.data)
        return array

    def _make_room(self, first: Sitting) -> None:
        """For the memories and the logs, if they are read."""
        floor, kept = self._floor, {log.ctypes.data: log.nbytes for log in first.logs}
        each = first.memories.nbytes + sum(kept.values())
        if each * floor.games > _MOST_BYTES:
            raise InputError(
                f"These strategies need {each:,} bytes a game, for their memory or the history that they read. So "
                f"num_envs can be at most {_MOST_BYTES // each:,}."
            )
        self._memories, floor.memory_bytes = self._room("memories", first.memories.size), first.memories.nbytes
        for log in range(LOGS):
            if size := kept.get(first.block.logs[log]):
                self._held.append(room := np.zeros((floor.games, size), np.uint8))
                floor.logs[log], floor.log_bytes[log] = room.ctypes.data, size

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
        while not (stopped := self._play_all(self._floor.address)):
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
        sitting = self._sittings[self._seating[game]]
        t, sitting.seed, sitting.deals = sitting.block, int(self.seeds[game]), range(deal, deal + 1)
        if self._python.error:
            raise self._python.error
        if sitting.referee and t.objection == RAISED and sitting.referee.way.compiled:
            raise RuleError(
                f"{sitting.referee.way.author} failed: it raised an exception in game {deal + 1} of seed "
                f"{sitting.seed}. `bluffsim run` with the same rules is likely to meet it too, and will say where."
            )
        if sitting.referee and t.objection:
            raise sitting.referee.failure([None], sitting.seed, sitting.deals)
        sitting.memories.flat = self._memories[game].view(np.float64)
        question = Question(sitting, t.who[0])
        question.answer(question.ask_python())
        raise question.failure("met a limit of compiled code, such as 64 bits. Give compile=False")
