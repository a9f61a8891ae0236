"""How a learned player plays, counted over some games that are watched a decision at a time."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

import numpy as np
import pandas as pd

from bluffsim.analyses.stats import intervals
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.modes import StepMode
from bluffsim.sim.engine.table import Table
from bluffsim.sim.engine.tally import Tally
from bluffsim.sim.rules.variants import Ruleset
from bluffsim.strategies.loading.learned import learner_of

COLUMNS = ["wording", "habit", "case", "times", "rate", "low", "high"]
_FEWEST_TIMES = 20  # for a case to be told
_MOST_IN_A_GAME = 300  # decisions, so that one long game is not all that is seen


def habits_of(ruleset: Ruleset, bot: Bot, others: Sequence[Bot], seed: int, decisions: int) -> pd.DataFrame:
    """A row for each case that came up often enough. It takes each seat in turn, at a table of each of `others`."""
    habits, seats = learner_of(ruleset.game).habits, range(ruleset.rules.players)
    watched = replace(bot, ways={name: replace(way, owner="watched") for name, way in bot.ways.items()})
    tally, seen = Tally(), 0
    for deal in count():
        other = others[deal // len(seats) % len(others)]
        bots = [watched if seat == deal % len(seats) else other for seat in seats]
        sitting = Table(ruleset, bots).start(seed, range(deal, deal + 1), StepMode(watched.ways.values(), pauses=False))
        deeds: dict[str, list[bool]] = defaultdict(list)
        asked = 0
        for question in filter(None, sitting.steps()):
            answer = question.ask_bot()
            asked += bots[question.seat] is watched
            for habit in habits:
                if bots[question.seat] is watched and habit.decision == question.decision.name:
                    for words, test in habit.cases.items():
                        if (done := test(question.view, answer)) is not None:
                            deeds[f"{habit.name} {words}"].append(done)
            question.answer(answer)
            if asked == _MOST_IN_A_GAME:
                break
        for case, done_or_not in deeds.items():
            tally.observe(case, [np.array([sum(done_or_not)])], [np.array([len(done_or_not)])])
        if (seen := seen + max(asked, 1)) >= decisions:
            break
    rows = []
    for habit in habits:
        for words in habit.cases:
            moments = tally.moments(f"{habit.name} {words}")
            if moments.second >= _FEWEST_TIMES and (rate := intervals.share(moments)):
                rows.append((habit.wording, habit.name, words, moments.second, *rate))
    return pd.DataFrame(rows, columns=COLUMNS)
