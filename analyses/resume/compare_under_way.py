"""A comparison under way. Its rounds and challenges are played abreast, so its result so far covers them all."""

from collections.abc import Iterator, Sequence

from bluffsim.analyses.compare import Comparison
from bluffsim.analyses.resume.checkpoint import Played, check_same_play, differences, play_on
from bluffsim.analyses.setup import Setup
from bluffsim.analyses.stats.paired import Rounds
from bluffsim.analyses.tournament import DealByDeal, Tournament
from bluffsim.sim.engine.runner import Runner
from bluffsim.sim.engine.tally import Tally

Begun = tuple[int, Played]  # a part's first deal, and what has been played from there


class CompareUnderWay:
    def __init__(self, tournament: Tournament) -> None:
        self.tournament = tournament
        self.setup = Setup.of(tournament.ruleset, tournament.bots, tournament.seed)
        self._parts = [*tournament.rounds, *tournament.challenges.values()]
        self._played = [Played() for _ in self._parts]
        self._rounds = len(tournament.rounds)

    @property
    def begun(self) -> tuple[list[Begun], list[Begun]]:
        """The rounds, and the challenges."""
        parts = [(part.deals.start, played) for part, played in zip(self._parts, self._played, strict=True)]
        return parts[: self._rounds], parts[self._rounds :]

    def restore(self, setup: Setup, games: int, rounds: Sequence[Begun], challenges: Sequence[Begun]) -> list[str]:
        """Take up the saved games, unless there are differences, which it gives.

        More games move every round but the first to other deals, and those are then played afresh.
        """
        if found := differences(setup, self.setup):
            return found
        for place, (first, played) in [*enumerate(rounds), *enumerate(challenges, self._rounds)]:
            deals = self._parts[place].deals if len(rounds) <= self._rounds else range(0)
            if first == deals.start and played.units <= len(deals):
                self._played[place] = played
            elif played.units and self.tournament.games <= games:
                return [f"it was begun with {games:,} games, and only {self.tournament.games:,} are asked for"]
        return []

    def play(self, runner: Runner) -> Iterator[None]:
        rounds, challenges = range(self._rounds), range(len(self._parts) - self._rounds)
        shares = [place / len(kind) for kind in (rounds, challenges) for place in kind]
        order = sorted(range(len(self._parts)), key=shares.__getitem__)  # evenly into one another
        jobs, played = [DealByDeal(self._parts[at]) for at in order], [self._played[at] for at in order]
        check_same_play(runner, jobs[:1], played[:1])  # every strategy plays in the first round
        yield from play_on(runner, [(job, len(job.whole.deals)) for job in jobs], played, abreast=True)

    def so_far(self) -> Comparison | None:
        if not (rounds := self._equal_rounds()):
            return None
        tallies = (played.tally for played in self._played[self._rounds :])
        return Comparison(
            self.setup,
            Rounds(rounds, drawn=self._rounds > 1),
            dict(zip(self.tournament.challenges, tallies, strict=True)),
            planned=sum(round_.games for round_ in self.tournament.rounds),
            partial=any(played.units < len(part.deals) for part, played in zip(self._parts, self._played, strict=True)),
        )

    def _equal_rounds(self) -> list[Tally]:
        """Only equal rounds show the luck of their draws, and it takes two. Of those, these have the most games."""
        by_deals: dict[int, list[Tally]] = {}
        for played in self._played[: self._rounds]:
            by_deals.setdefault(played.units, []).append(played.tally)
        by_deals.pop(0, None)
        ranked = [(len(rounds) > 1, deals * len(rounds), deals) for deals, rounds in by_deals.items()]
        return by_deals[max(ranked)[-1]] if ranked else []
