"""A game told to a person who has a seat in it."""

from collections.abc import Callable
from typing import Any

from bluffsim.reports.results.replay import Margin, cautions, opening, wrapped
from bluffsim.sim.engine.choices.question import ChoiceQuestion
from bluffsim.sim.interactive import choice_prompts
from bluffsim.sim.interactive.narration import Line, Narration
from bluffsim.sim.interactive.prompts import Prompter


def tell_and_ask(narration: Narration, read: Callable[[str], str], say: Callable[[str], None]) -> None:
    game = narration.match.ruleset.game
    asking: Any = choice_prompts if game.is_file else game.module("interactive.prompts")
    hint = wrapped(f"{asking.HINT} Type quit to leave.", margin=0, hang=0)
    for text in (*opening(narration), *(said := cautions(narration)), hint):
        say(text)
    margin, shown = Margin(), list[str]()
    prompter = Prompter(lambda prompt: read(wrapped(prompt, ">".rjust(9))), lambda slip: say(wrapped(slip)))
    for step in narration.steps():
        if isinstance(step, Line):
            if step.kind != "position":
                say(margin(step))
            continue
        if (position := narration.position()) != shown:  # it is shown when there is a choice to make
            for text in (shown := position):
                say(margin(Line(narration.turn, text, "position")))
        if isinstance(step, ChoiceQuestion):
            choice_prompts.ask_person(step, prompter)
        else:
            step.answer(asking.ask(step, prompter))
    for text in cautions(narration):
        if text not in said:
            say(text)
