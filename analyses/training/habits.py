"""Counts a learned player's behaviour statistics, by stepping through games one decision at a time.

The game's learner spec lists the statistics, and a game file's are how often each option is taken. `evaluation.py` and
`exploit.py` call this.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import count, product

import numpy as np
import pandas as pd

from bluffsim.analyses.stats import intervals
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.choices.question import label
from bluffsim.sim.engine.jobs.tally import Tally
from bluffsim.sim.engine.match import Match
from bluffsim.sim.engine.pilot import watch_choices
from bluffsim.sim.engine.question import Question
from bluffsim.sim.engine.rollout_modes import BatchMode, StepMode
from bluffsim.strategies.learned.player import learner_of

Row = tuple[str, str, str, int, float, float, float]
COLUMNS = ["wording", "habit", "case", "times", "rate", "low", "high"]
_MIN_TIMES = 20  # that a situation must come up to be reported
_MAX_PER_GAME = 300  # decisions, so that one long game is not all that is seen
_DECISIONS_PER_GAME = 10  # limits the games in which a rule's choices are watched, since those may be rare
_MAX_OPTIONS = 12  # of one choice: those that are taken most


def habits_of(ruleset: Ruleset, bot: Bot, others: Sequence[Bot], seed: int, decisions: int) -> pd.DataFrame:
    """Return a row for each situation that came up often enough in about `decisions` decisions of the bot.

    The bot takes each seat in turn, at a table of each of `others`.
    """
    rows = [] if ruleset.game.is_file else _game_habits(ruleset, bot, others, seed, decisions)
    if ruleset.rules.choices:
        rows += _choice_habits(ruleset, bot, others, seed, decisions)
    return pd.DataFrame(rows, columns=COLUMNS)


def _game_habits(ruleset: Ruleset, bot: Bot, others: Sequence[Bot], seed: int, decisions: int) -> list[Row]:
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
            assert isinstance(question, Question)  # every seat has a bot, so no choice is handed over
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
    rows: list[Row] = []
    for habit in habits:
        for situation in habit.cases:
            moments = tally.moments(f"{habit.name} {situation}")
            if moments.second >= _MIN_TIMES and (rate := intervals.share(moments)):
                rows.append((habit.wording, habit.name, situation, moments.second, *rate))
    return rows


def _choice_habits(ruleset: Ruleset, bot: Bot, others: Sequence[Bot], seed: int, decisions: int) -> list[Row]:
    """Return how often the bot takes each option of a choice, out of the times that it is one of several on offer."""
    seats = range(ruleset.rules.players)
    tables = list(product(others, seats))
    # By decision and option, and then by deal.
    offered: dict[tuple[str, int], Counter[int]] = defaultdict(Counter)
    taken: dict[tuple[str, int], Counter[int]] = defaultdict(Counter)
    labels: dict[tuple[str, int], str] = {}
    for first, (other, own) in enumerate(tables):
        bots = [bot if seat == own else other for seat in seats]
        deals = range(first, decisions // (1 if ruleset.game.is_file else _DECISIONS_PER_GAME) + first + 1, len(tables))
        rollout = Match(ruleset, bots).user_code_uncompiled().start(seed, deals, BatchMode(is_trial=True))
        for game, question in watch_choices(rollout, decisions // len(tables)):
            deal = deals[game]
            if bots[question.seat] is bot and question.place is not None and len(set(question.numbers)) > 1:
                for option in set(question.numbers):
                    offered[question.name, option][deal] += 1
                taken[key := (question.name, question.numbers[question.place])][deal] += 1
                labels[key] = label(question.options[question.place])
    rows: list[Row] = []
    for name in ruleset.rules.choices:
        keys = [key for key in taken if key[0] == name and offered[key].total() >= _MIN_TIMES]
        for key in sorted(sorted(keys, key=lambda key: -taken[key].total())[:_MAX_OPTIONS]):
            tally, times = Tally(), offered[key]
            tally.observe("taken", [np.array([taken[key][deal] for deal in times])], [np.array([*times.values()])])
            if rate := intervals.share(tally.moments("taken")):
                wording = f"Asked to {name.replace('_', ' ')}, it {{}} chooses"
                rows.append((wording, wording.replace(" {}", ""), labels[key], times.total(), *rate))
    return rows
