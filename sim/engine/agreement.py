"""Puts the same questions to a user's function compiled and as plain Python, and notes how they may differ."""

import ctypes
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from bluffsim.sim.engine.bot import Bot, Way
from bluffsim.sim.engine.decider import decider, key_of
from bluffsim.sim.engine.follower import follower
from bluffsim.sim.engine.question import Question
from bluffsim.sim.engine.sitting import Abandoned, Sitting, abandon, decisions_of
from bluffsim.sim.errors import RunError
from bluffsim.sim.jit import cache
from bluffsim.sim.jit.state import State
from bluffsim.sim.rules.variants import Ruleset
from bluffsim.sim.text import counted, listing, quoted

_SEED, _GAMES, _DECISIONS = 0, 500, 2000  # whatever the run's seed, so that the sample can be kept
_SECONDS = 4.0  # plain Python may be a thousand times slower
_RULES_GAMES, _RULES_SECONDS = 50, 0.4
_MOST_NAMED, _LONGEST_VIEW = 3, 400


@dataclass
class Sample:
    asked: int = 0
    differed: int = 0
    example: str = ""
    changed: str | None = None  # a variable that plain Python changed, and compiled code holds frozen


def examine(ruleset: Ruleset, bots: Sequence[Bot | None]) -> None:
    """Each function once, at the first table where it is compiled and asked."""
    names = ruleset.rules.decisions()
    for bot in filter(None, bots):
        for index, name in decisions_of(ruleset):
            way = bot.ways[name]
            if way.compiled and way.conduct and not way.conduct.examined:
                way.conduct.examined = True
                seated = [bot if not other or any(other.ways[n].in_python for n in names) else other for other in bots]
                way.conduct.when_compiled = _examined(ruleset, seated, index, name, way)


def _examined(ruleset: Ruleset, bots: Sequence[Bot], index: int, decision: str, way: Way) -> list[str]:
    """What is clean under some rules is not tried again for each opponent and each value of its parameters."""
    clean = cache.digest("clean", key_of(ruleset.game, index, way), ruleset.rules.model_dump(mode="json"))
    if cache.load(clean):
        return []
    sample = _sample(ruleset, bots, index, way)
    notes = _told(f"{decision}() decision", _causes(way, decider(ruleset.game, index, way).notes), sample)
    if sample.asked and not notes:
        cache.save(clean, True)
    return notes


def _sample(ruleset: Ruleset, bots: Sequence[Bot], index: int, way: Way) -> Sample:
    def identity(index: int, way: Way) -> object:
        return key_of(ruleset.game, index, way), [parameter.value for parameter in way.parameters]

    seats = [[identity(at, bot.ways[name]) for at, name in decisions_of(ruleset)] for bot in bots]
    key = cache.digest("sample", identity(index, way), seats, ruleset.rules.model_dump(mode="json"))
    if (kept := cache.load(key)) is not None:
        return Sample(**kept)
    sample, state = Sample(), State(way.program.own)
    before = [(thing, thing.copy()) for thing in way.program.frozen.changeable if _is_writable(thing)]
    sitting = Sitting(ruleset, bots, _SEED, range(_GAMES), heard=[way])
    _for_a_while(threading.Thread(target=_ask_both_ways, args=(sitting, sample), daemon=True))
    sample.changed = state.changed()
    for thing, copy in before:  # the author's data is left as it was found
        thing[... if isinstance(thing, np.ndarray) else slice(None)] = copy
    cache.save(key, vars(sample))
    return sample


def _is_writable(thing: Any) -> bool:
    return isinstance(thing, list) or thing.flags.writeable


def _for_a_while(thread: threading.Thread) -> None:
    thread.start()
    thread.join(2 * _SECONDS)
    if thread.is_alive():  # in the midst of one decision
        abandon(thread)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident or 0), ctypes.py_object(SystemExit))
        thread.join(1)


def _ask_both_ways(sitting: Sitting, sample: Sample) -> None:
    """The games go by the compiled answers. A failure ends the sample: the run will tell of it, if it meets it."""
    deadline = time.monotonic() + _SECONDS
    with suppress(Abandoned, RunError, SystemExit), np.errstate(all="ignore"):
        for question in sitting.steps():
            assert question is not None
            lists = [(each, len(each)) for each in question.way.program.frozen.changeable if isinstance(each, list)]
            if (answer := _compare(question, sample)) is None:
                return
            if sample.asked == _DECISIONS or time.monotonic() > deadline:
                return
            if any(len(each) != length for each, length in lists):  # it might double at every call
                return
            question.answer(answer)


def _compare(question: Question, sample: Sample) -> Any:
    """Gives the compiled answer, and leaves the memory as that does."""
    way, memory = question.way, question.view.memory
    start = memory.copy()
    if (answer := question.ask_compiled()) is None:
        return None
    left, memory[:] = memory.copy(), start
    try:
        plain = way.unwatched(question.view)
        plain = plain.item() if isinstance(plain, np.generic) else plain
        same, outcome = type(plain) is type(answer) and plain == answer, f"answered {plain!r}"
    except Exception as error:
        same, outcome = False, f"raised {type(error).__name__}"
    if same and (memory != left).any() and not np.allclose(memory, left, rtol=1e-4, equal_nan=True):
        same, outcome = False, "left other numbers in view.memory"
    memory[:] = left
    sample.asked += 1
    sample.differed += not same
    if not same and not sample.example:
        seen = question.seen(way.program.names | {"turn"})
        seen = seen if len(seen) <= _LONGEST_VIEW else f"{seen[:_LONGEST_VIEW]}…"
        sample.example = f"it answered {answer!r} compiled, and {outcome} in Python, when it saw {seen}"
    return answer


def examine_rules(ruleset: Ruleset, bots: Sequence[Bot | None]) -> None:
    """Each rule file once. It acts on the table, so whole games are compared."""
    if not all(bot and not bot.ways[name].in_python for bot in bots for name in ruleset.rules.decisions()):
        return
    for rule in ruleset.rules.house_rules:
        ways = {name: way for name, way in rule.ways.items() if way.compiled and not way.conduct.examined}
        for way in ways.values():
            way.conduct.examined = True
        clean = cache.digest("clean", [key_of(ruleset.game, name, way) for name, way in ways.items()])
        if ways and not cache.load(clean):
            causes = [
                each for name, way in ways.items() for each in _causes(way, follower(ruleset.game, name, way).notes)
            ]
            others = (each.uncompiled() if each is rule else each for each in ruleset.rules.house_rules)
            sample = _games_both_ways(ruleset, replace(ruleset, rules=ruleset.rules.with_house_rules(others)), bots)
            notes = next(iter(ways.values())).conduct.when_compiled = _told("game", causes, sample)
            if sample.asked and not notes:
                cache.save(clean, True)


def _games_both_ways(compiled: Ruleset, plain: Ruleset, bots: Sequence[Bot | None]) -> Sample:
    def ending(ruleset: Ruleset, deal: int) -> list[Any]:
        rows = Sitting(ruleset, bots, _SEED, range(deal, deal + 1)).finish()
        return [column.tolist() for column in (rows.winner, rows.turns, *rows.counts.values())]

    sample, deadline = Sample(), time.monotonic() + _RULES_SECONDS
    with suppress(Abandoned, RunError):  # the run will tell of it, if it meets it
        while sample.asked < _RULES_GAMES and (time.monotonic() < deadline or not sample.asked):
            sample.differed += ending(compiled, sample.asked) != ending(plain, sample.asked)
            sample.asked += 1
    return sample


def _causes(way: Way, unknown: Sequence[tuple[str, int]]) -> list[str]:
    places = [(what, *way.program.places[place]) for what, place in unknown]
    return [f"{what} ({Path(file).name}, line {line})" for what, file, line in places]


def _told(trial: str, causes: list[str], sample: Sample) -> list[str]:
    if sample.changed:
        causes.insert(0, f"{quoted(sample.changed)} (changed as it plays)")
    if len(causes) > _MOST_NAMED:
        causes[_MOST_NAMED:] = [f"{len(causes) - _MOST_NAMED} more"]
    tried = f"{counted(sample.asked, trial)} tried both ways"
    whose = "Its games here are those of its compiled code."
    if sample.differed:
        why = f" Look at {listing(causes)}." if causes else ""
        example = f" In one, {sample.example}." if sample.example else ""
        found = f"{sample.differed:,} of {tried} differed.{example}{why}"
        return [f"plays differently compiled and as plain Python: {found} {whose}"]
    if causes:
        found = f"these are not known to agree: {listing(causes)}. Of {tried}, none differed."
        return [f"may play differently compiled and as plain Python, since {found} {whose}"]
    return []
