"""Runs the terminal game of `bluffsim play`: prints what the person's seat can see, and asks for their moves."""

from collections.abc import Callable
from typing import Any

from bluffsim.reports.results.replay import Margin, cautions, opening, wrapped
from bluffsim.sim.engine.choices.question import ChoiceQuestion
from bluffsim.sim.interactive import choice_prompts
from bluffsim.sim.interactive.narration import Line, Narration
from bluffsim.sim.interactive.prompts import Prompter


def play_in_terminal(narration: Narration, read: Callable[[str], str], say: Callable[[str], None]) -> None:
    """Play a game to its end, printing with `say` and getting the person's answers from `read`."""
    game = narration.match.ruleset.game
    prompts: Any = choice_prompts if game.is_file else game.module("interactive.prompts")
    hint = wrapped(f"{prompts.HINT} Type quit to leave.", margin=0, hang=0)
    for text in (*opening(narration), *(first_warnings := cautions(narration)), hint):
        say(text)
    margin, last_position = Margin(), list[str]()
    prompter = Prompter(lambda prompt: read(wrapped(prompt, ">".rjust(9))), lambda error: say(wrapped(error)))
    for step in narration.steps():
        if isinstance(step, Line):
            if step.kind != "position":
                say(margin(step))
            continue
        # It is shown only before a choice, if it has changed. A game file's facts belong to one choice.
        if (position := narration.position()) != last_position or game.is_file:
            for text in (last_position := position):
                say(margin(Line(narration.turn, text, "position")))
        if isinstance(step, ChoiceQuestion):
            choice_prompts.ask_person(step, prompter)
        else:
            step.answer(prompts.ask(step, prompter))
    for text in cautions(narration):
        if text not in first_warnings:
            say(text)
