"""The resumable work of `compare`. Its rounds and challenges are interleaved, so a partial result covers them all."""

from bluffsim.analyses.compare import Comparison
from bluffsim.analyses.execution.checkpoint import Checkpoint
from bluffsim.analyses.execution.resumable import ResumableJobs, Task
from bluffsim.analyses.scheduling.tournament import DealByDeal, Tournament
from bluffsim.analyses.setup import Setup
from bluffsim.analyses.stats.paired import Rounds
from bluffsim.sim.engine.jobs.tally import Tally


class ResumableComparison(ResumableJobs[Comparison]):
    interleaved = True
    too_few_games = "it was begun with {begun:,} games, and only {asked:,} are asked for"

    def __init__(self, tournament: Tournament) -> None:
        self._tournament = tournament
        setup = Setup.of(tournament.ruleset, tournament.bots, tournament.seed)
        kinds = tournament.rounds, tournament.challenges.values()
        groups = [[Task.of(DealByDeal(part), part.deals) for part in kind] for kind in kinds]
        super().__init__(Checkpoint(setup, tournament.games), groups)
        # The two kinds are mixed evenly. The first round, in which every strategy plays, stays first and has the probe.
        shares = [(place / len(group), task) for group in groups for place, task in enumerate(group)]
        self.tasks = [task for _, task in sorted(shares, key=lambda pair: pair[0])]

    def so_far(self) -> Comparison | None:
        rounds, challenges = self.groups
        if not (equal := _equal_rounds(rounds)):
            return None
        return Comparison(
            self.plan.setup,
            Rounds(equal, drawn=len(rounds) > 1),
            {pair: task.played.tally for pair, task in zip(self._tournament.challenges, challenges, strict=True)},
            planned=sum(round_.games for round_ in self._tournament.rounds),
            partial=not all(task.is_done for task in self.tasks),
        )


def _equal_rounds(rounds: list[Task]) -> list[Tally]:
    """Return the tallies of rounds that have played equally many deals, choosing the set with the most games.

    Only equal rounds show the variance between draws, and it takes two, so any set of two or more is preferred.
    """
    by_deals: dict[int, list[Tally]] = {}
    for task in rounds:
        by_deals.setdefault(task.played.units, []).append(task.played.tally)
    by_deals.pop(0, None)
    ranked = [(len(equal) > 1, deals * len(equal), deals) for deals, equal in by_deals.items()]
    return by_deals[max(ranked)[-1]] if ranked else []
