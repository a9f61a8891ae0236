"""Plays some trial games as plain Python, to learn the names of a file's choices and what their facts are like.

The games are always the same ones, and every choice in them is made evenly. In a built-in game, the functions of its
`pilot.py` make the other decisions. If a game fails, that is left for the run to report.
"""

import io
from collections.abc import Mapping
from contextlib import redirect_stdout, suppress
from itertools import islice
from typing import Any
from weakref import WeakKeyDictionary

from bluffsim.sim.compiler.program import Program
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.bot import Bot, DecisionFn
from bluffsim.sim.engine.choices.python_ask import Chooser
from bluffsim.sim.engine.choices.question import ChoiceQuestion, Said
from bluffsim.sim.engine.choices.signature import Signature
from bluffsim.sim.engine.rollout import Rollout, decisions_of
from bluffsim.sim.engine.rollout_modes import BatchMode
from bluffsim.sim.errors import RunError

_PILOT_ASKS, _PILOT_GAMES = 1500, 500
_DECISIONS_PER_ASK = 8  # limits a built-in game's own decisions, since a rule's choice may be rare
_NUMBERS_PER_ASK = 100  # a choice with more numbers than this counts as several

_pilots: WeakKeyDictionary[Program, dict[object, dict[str, Signature]]] = WeakKeyDictionary()


class _Enough(BaseException):
    """The pilot has seen as many choices as it was asked to."""


def pilot_signatures(ruleset: Ruleset, asks: int = _PILOT_ASKS) -> Mapping[str, Signature]:
    """Return what the facts and the options were like in each choice that came up."""
    kept = _pilots.setdefault(ruleset.decision_fns[0].program, {})
    if (key := (ruleset.rules.model_dump_json(), asks)) not in kept:
        kept[key] = _pilot(ruleset, asks).signatures
    return kept[key]


def names_in_play(ruleset: Ruleset) -> tuple[list[str], list[str]]:
    """Return the names of the choices and of the measures that came up, after the known ones."""
    chooser = _pilot(ruleset, _PILOT_ASKS, finds_names=True)
    return chooser.choices, chooser.measures


def pilot_bot(ruleset: Ruleset) -> Bot:
    """Return a bot that needs no compiling, and that chooses evenly."""
    game = ruleset.game
    names = [] if game.is_file else [name for _, name in decisions_of(ruleset)]
    fns = {
        name: DecisionFn(Program(getattr(game.module("pilot"), name)), (), "pilot", may_compile=False, built_in=True)
        for name in names
    }
    return Bot("random", "random", "", fns).choosing(ruleset.rules.choices)


def _pilot(ruleset: Ruleset, asks: int, finds_names: bool = False) -> Chooser:
    kind: Any = ruleset.game.module("rollout").ScriptRollout if ruleset.game.is_file else Rollout
    bots, deals = [pilot_bot(ruleset)] * ruleset.rules.players, range(_PILOT_GAMES * asks // _PILOT_ASKS)
    rollout = kind(ruleset.uncompiled(), bots, 0, deals, BatchMode(is_trial=True), {})
    chooser: Chooser = rollout.chooser
    chooser.accepts_new_names = finds_names
    for _, question in watch_choices(rollout, asks):
        chooser.signatures[question.name].observe(question)
    return chooser


def watch_choices(rollout: Any, asks: int) -> list[tuple[int, ChoiceQuestion]]:
    """Play on until about so many choices have been made, and return each with the index of its game.

    The file that asks must be running as plain Python. What it prints is dropped, and an error just ends the games.
    """
    seen, left = list[tuple[int, ChoiceQuestion]](), float(asks)

    def note(event: Said | ChoiceQuestion) -> None:
        nonlocal left
        if isinstance(event, ChoiceQuestion):
            seen.append((rollout.block.game[0], event))
            lists = (event.numbers, *(fact for fact in event.plain_facts.values() if isinstance(fact, list)))
            if (left := left - max(sum(map(len, lists)) / _NUMBERS_PER_ASK, 1)) < 0:
                raise _Enough

    rollout.on_event = note
    with redirect_stdout(io.StringIO()), suppress(_Enough, RunError):
        if rollout.ruleset.game.is_file:
            rollout.finish()
        else:
            for question in islice(rollout.steps(), _DECISIONS_PER_ASK * asks):
                question.answer(question.ask_bot())
    return seen
