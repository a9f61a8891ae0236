"""A checkpoint: what was asked for, and how far each job has got. `reports/storage/checkpoints.py` saves and reads
it.
"""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from bluffsim.analyses.setup import Setup
from bluffsim.sim.engine.jobs.runner import Job
from bluffsim.sim.engine.jobs.tally import Tally

_PROBE_GAMES = 1000  # part of the saved format


@dataclass
class Played:
    """The first `units` of a job, whose deals start at `first`."""

    units: int = 0
    tally: Tally = field(default_factory=Tally)
    probe: str = ""  # a digest of the tally of its first thousand games, or of all if there are fewer
    first: int = 0

    def matches_probe(self, again: Tally) -> bool:
        """Whether the first games ended as they did, given their new tally. Counts that were not kept are ignored."""
        return not self.probe or probe_of(shared_counts(again, self.tally)) == self.probe


@dataclass(frozen=True)
class Checkpoint:
    setup: Setup  # in a sweep, that of the first point
    games: int  # as asked for
    played: Sequence[list[Played]] = ()  # in groups, such as the jobs of each point of a sweep
    line_up: tuple[int, ...] = ()
    fixed_seats: bool = False
    rotate_dealer: bool = False
    vary: Mapping[str, list[Any]] = field(default_factory=dict)
    points: Sequence[str] = ()  # a digest of the rules and the players at each point of a sweep

    @property
    def fingerprints(self) -> list[str]:
        return [*(record.fingerprint for record in self.setup.strategies), *self.points]


def probe_units(job: Job) -> int:
    return max(_PROBE_GAMES // job.games_per_unit, 1)


def probe_of(tally: Tally) -> str:
    return hashlib.sha256(json.dumps(tally_as_data(tally)).encode()).hexdigest()[:24]


def shared_counts(tally: Tally, other: Tally) -> Tally:
    """The counts of `tally` that `other` keeps too."""
    return Tally(
        {name: sums[: len(other.sums[name])] for name, sums in tally.sums.items() if name in other.sums},
        {name: counts for name, counts in tally.histograms.items() if name in other.histograms},
    )


def tally_as_data(tally: Tally) -> dict[str, Any]:
    """The keys are sorted, so it is the same however the games were divided."""
    histograms = {
        name: {"values": sorted(counts), "counts": [counts[value] for value in sorted(counts)]}
        for name, counts in sorted(tally.histograms.items())
    }
    return {"sums": {name: list(sums) for name, sums in sorted(tally.sums.items())}, "histograms": histograms}
