"""The checkpoint of a run, a comparison or a sweep: what was asked for, and how far each job has got.

`resumable.py` makes and restores it, and `reports/storage/checkpoints.py` writes and reads it.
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
    """The tally of the first `units` of a job, whose deals start at `first`.

    The probe lets a resume check cheaply that the games still play the same.
    """

    units: int = 0
    tally: Tally = field(default_factory=Tally)
    probe: str = ""  # a digest of the tally of its first thousand games, or of all if there are fewer
    first: int = 0

    def matches_probe(self, again: Tally) -> bool:
        """Return whether a new tally of the first games matches the probe. Counts that were not saved are ignored."""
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
    """Return how many of a job's first units its probe covers."""
    return max(_PROBE_GAMES // job.games_per_unit, 1)


def probe_of(tally: Tally) -> str:
    return hashlib.sha256(json.dumps(tally_as_data(tally)).encode()).hexdigest()[:24]


def shared_counts(tally: Tally, other: Tally) -> Tally:
    """Return the counts of `tally` that `other` keeps too."""
    return Tally(
        {name: sums[: len(other.sums[name])] for name, sums in tally.sums.items() if name in other.sums},
        {name: counts for name, counts in tally.histograms.items() if name in other.histograms},
    )


def tally_as_data(tally: Tally) -> dict[str, Any]:
    """Return a tally as JSON data. The keys are sorted, so it is the same however the games were divided."""
    histograms = {
        name: {"values": sorted(counts), "counts": [counts[value] for value in sorted(counts)]}
        for name, counts in sorted(tally.histograms.items())
    }
    return {"sums": {name: list(sums) for name, sums in sorted(tally.sums.items())}, "histograms": histograms}
