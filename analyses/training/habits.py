"""Counts a learned player's behaviour statistics, by stepping through games one decision at a time.

The game's learner spec lists the statistics. `evaluation.py` and `exploit.py` call this.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

import numpy as np
import pandas as pd

from bluffsim.analyses.stats import intervals
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.jobs.tally import Tally
from bluffsim.sim.engine.match import Match
from bluffsim.sim.engine.rollout_modes import StepMode
from bluffsim.strategies.learned.player import learner_of

COLUMNS = ["wording", "habit", "case", "times", "rate", "low", "high"]
_MIN_TIMES = 20  # that a situation must come up to be reported
_MAX_PER_GAME = 300  # decisions, so that one long game is not all that is seen


def habits_of(ruleset: Ruleset, bot: Bot, others: Sequence[Bot], seed: int, decisions: int) -> pd.DataFrame:
    """Return a row for each situation that came up often enough in about `decisions` decisions of the bot.

    The bot takes each seat in turn, at a table of each of `others`.
    """
    habits, seats = learner_of(ruleset.game).habits, range(ruleset.rules.players)
    watched = replace(bot, decision_fns={name: replace(fn, owner="watched") for name, fn in bot.decision_fns.items()})
    tally, seen = Tally(), 0
    for deal in count():
        other = others[deal // len(seats) % len(others)]
        bots = [watched if seat == deal % len(seats) else other for seat in seats]
        rollout = Match(ruleset, bots).start(
            seed, range(deal, deal + 1), StepMode(watched.decision_fns.values(), pauses=False)
        )
        observations: dict[str, list[bool]] = defaultdict(list)
        asked = 0
        for question in filter(None, rollout.steps()):
            answer = question.ask_bot()
            asked += bots[question.seat] is watched
            for habit in habits:
                if bots[question.seat] is watched and habit.decision == question.decision.name:
                    for situation, test in habit.cases.items():
                        if (outcome := test(question.view, answer)) is not None:
                            observations[f"{habit.name} {situation}"].append(outcome)
            question.answer(answer)
            if asked == _MAX_PER_GAME:
                break
        for key, outcomes in observations.items():
            tally.observe(key, [np.array([sum(outcomes)])], [np.array([len(outcomes)])])
        if (seen := seen + max(asked, 1)) >= decisions:
            break
    rows = []
    for habit in habits:
        for situation in habit.cases:
            moments = tally.moments(f"{habit.name} {situation}")
            if moments.second >= _MIN_TIMES and (rate := intervals.share(moments)):
                rows.append((habit.wording, habit.name, situation, moments.second, *rate))
    return pd.DataFrame(rows, columns=COLUMNS)
