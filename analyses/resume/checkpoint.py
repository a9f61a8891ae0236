"""How far some work has got, and how to carry on from there to exactly the result of an unbroken run."""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from bluffsim.analyses.setup import Entrant, Setup
from bluffsim.sim.engine.runner import Job, Runner
from bluffsim.sim.engine.tally import Tally
from bluffsim.sim.errors import InputError
from bluffsim.sim.interrupts import uninterrupted
from bluffsim.sim.rules.settings import Rules
from bluffsim.sim.text import as_typed, quoted

_PROBE_GAMES = 1000  # part of the saved format
_FIRST_LAP = 256  # units


class PlaysDifferently(InputError):
    """The first games no longer end as they did."""


@dataclass
class Played:
    """The first `units` of a job. `probe` is a digest of the tally of its first thousand games."""

    units: int = 0
    tally: Tally = field(default_factory=Tally)
    probe: str = ""


def tally_as_data(tally: Tally) -> dict[str, Any]:
    """In one order, however the games were divided."""
    histograms = {
        name: {"values": sorted(counts), "counts": [counts[value] for value in sorted(counts)]}
        for name, counts in sorted(tally.histograms.items())
    }
    return {"sums": {name: list(sums) for name, sums in sorted(tally.sums.items())}, "histograms": histograms}


def _probe(tally: Tally) -> str:
    return hashlib.sha256(json.dumps(tally_as_data(tally)).encode()).hexdigest()[:24]


def _probe_units(job: Job) -> int:
    return max(_PROBE_GAMES // job.games_per_unit, 1)


def check_same_play(runner: Runner, jobs: Sequence[Job], played: Sequence[Played]) -> None:
    """Play the first games again. An engine or a built-in strategy is judged by what it does, not by its version."""
    begun = [(job, part) for job, part in zip(jobs, played, strict=True) if part.units]
    work = [(job, range(min(part.units, _probe_units(job)))) for job, part in begun]
    runner.progress.expect(sum(len(units) * job.games_per_unit for job, units in work))
    if [_probe(tally) for tally in runner.add_up_each(work)] != [part.probe for _, part in begun]:
        raise PlaysDifferently


def play_on(
    runner: Runner,
    work: Sequence[tuple[Job, int]],
    played: Sequence[Played],
    keep: Callable[[Any], None] = lambda rows: None,
    *,
    abreast: bool = False,
) -> Iterator[None]:
    """Bring each job up to its number of units, yielding after every chunk. `keep` gets any rows, in order.

    The jobs are played one after another or, if `abreast`, in laps that each double what every job has. Then only
    the first job has a probe, since stopping for one has a cost.
    """
    stretches = []
    probes = [0 if abreast and place else _probe_units(job) for place, (job, _) in enumerate(work)]
    for place, ((_, units), part) in enumerate(zip(work, played, strict=True)):
        laps = [_FIRST_LAP << lap for lap in range(units.bit_length())] if abreast else []
        marks = [0, *(max(mark, probes[place]) for mark in [0, *laps]), units]
        ends = [min(max(mark, part.units), units) for mark in marks]
        stretches += [(lap, place, range(*pair)) for lap, pair in enumerate(pairwise(ends)) if pair[0] < pair[1]]
    if abreast:
        stretches.sort(key=lambda stretch: stretch[:2])
    rest = [(work[place][0], units) for _, place, units in stretches]
    runner.add_up_each([(job, range(0)) for job, _ in work])
    yield  # all is compiled, and the clock for the first save can start
    runner.progress.expect(sum(len(units) * job.games_per_unit for job, units in rest))
    for index, chunk, tally in runner.chunks(rest):
        place = stretches[index][1]
        part, rows, tally.rows = played[place], tally.rows, []
        with uninterrupted():
            for piece in rows:
                keep(piece)
            part.tally += tally
            part.units = chunk.stop
            if part.units <= probes[place]:
                part.probe = _probe(part.tally)
        yield


def replay_rows(runner: Runner, work: Sequence[tuple[Job, range]], keep: Callable[[Any], None]) -> None:
    """For games that are already counted."""
    runner.progress.expect(sum(len(units) * job.games_per_unit for job, units in work))
    for _, _, tally in runner.chunks(work):
        with uninterrupted():
            for piece in tally.rows:
                keep(piece)


def differences(saved: Setup, now: Setup) -> list[str]:
    """Whatever would make the games to come unlike those played. Names of variants and files don't."""
    if saved.ruleset.game is not now.ruleset.game:
        return [f"the game was {saved.ruleset.game.title} and is now {now.ruleset.game.title}"]
    found = _rule_differences(saved, now)
    if saved.seed != now.seed:
        found.append(f"the seed was {saved.seed} and is now {now.seed}")
    if len(saved.strategies) != len(now.strategies):
        before, after = (", ".join(quoted(entrant.label) for entrant in s.strategies) for s in (saved, now))
        return [*found, f"the strategies were {before} and are now {after}"]
    same_decisions = saved.ruleset.rules.decisions() == now.ruleset.rules.decisions()
    for old, new in zip(saved.strategies, now.strategies, strict=True):
        found += _strategy_differences(old, new, same_decisions)
    return found


def _rule_differences(saved: Setup, now: Setup) -> list[str]:
    old, new, found = saved.ruleset.rules, now.ruleset.rules, []
    for name in old.differences(new):
        if name not in old.values():
            found.append(f"the rule {quoted(name)} {_fate(name, old, new)}")
        else:
            change = "is another" if name in old.file_settings() else _change(old.values()[name], new.values()[name])
            found.append(f"the setting {name} {change}")
    return found


def _fate(rule: str, old: Rules, new: Rules) -> str:
    before, now = (any(each.name == rule for each in rules.house_rules) for rules in (old, new))
    return "has changed, or has moved among the others" if before and now else "is left out" if before else "is new"


def _strategy_differences(old: Entrant, new: Entrant, by_fingerprint: bool) -> list[str]:
    if by_fingerprint and not old.may_be(new):
        if old.name != new.name:
            if old.label == new.label:  # a learned player, whose name follows from its weights
                return [f"the strategy {quoted(old.label)} was {quoted(old.name)} and is now {quoted(new.name)}"]
            return [f"the strategy {quoted(old.label)} is now {quoted(new.label)}"]
        return [f"the strategy {quoted(new.name)} has changed, or its base or something that it reads has"]
    return [
        f"the parameter {name} of {quoted(new.name)} {_change(value, new.parameters[name])}"
        for name, value in old.parameters.items()
        if new.parameters.get(name, value) != value
    ] or _other_values(old, new)


def _other_values(old: Entrant, new: Entrant) -> list[str]:
    return [
        f"the parameter {name} of {quoted(new.name)}, in {decision}(), {_change(value, now)}"
        for decision in sorted({*old.other_values, *new.other_values})
        for name, value in old.values_in(decision).items()
        if (now := new.values_in(decision).get(name, value)) != value
    ]


def _change(before: object, after: object) -> str:
    return f"was {as_typed(before)} and is now {as_typed(after)}"
