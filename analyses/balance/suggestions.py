"""What `report --suggest` found for one variant: its worst fault, and the changes of one setting that help most.

`rule_search/single_changes.py` finds them, and the report's tables `faults` and `suggestions` list them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from bluffsim.analyses.balance.case import Case
from bluffsim.analyses.stats.intervals import Estimate

Outcome = Literal["no fault", "helped", "nothing helps", "not known"]


class Fault(NamedTuple):
    """A measure that is beyond its limit at one of the report's tables."""

    case: Case
    measure: str
    estimate: Estimate
    limit: float


class Effect(NamedTuple):
    """What a change does to one measure at one table, on deals that had no part in choosing it."""

    case: Case  # under the changed rules
    measure: str
    before: Estimate
    after: Estimate
    difference: Estimate
    verdict: Literal["better", "worse", "no clear change"]


class Suggestion(NamedTuple):
    change: str  # as `--set` takes it
    rule: str  # in words
    cures: bool  # whether the fault's measure is then shown to be within its limit
    effects: Sequence[Effect]  # the first is on the fault


@dataclass(frozen=True)
class Suggestions:
    examined: Sequence[Case]  # the tables at which a fault was sought
    fault: Fault | None = None
    passed_over: Fault | None = None  # the worst among players who would first have to learn each change
    best: Sequence[Suggestion] = ()
    tried: int = 0
    unlearned: int = 0  # changes that the fault's players have not learned, and so could not try
    failed: Sequence[str] = ()  # changes under which a user's code raised an error

    @property
    def outcome(self) -> Outcome:
        if self.fault is None:
            return "no fault"
        return "helped" if self.best else "not known" if self.unlearned else "nothing helps"
