"""A game told to a person who has a seat in it."""

from collections.abc import Callable

from bluffsim.reports.replay import Margin, cautions, opening, wrapped
from bluffsim.sim.play.person import Person
from bluffsim.sim.play.story import Line, Story


def tell_and_ask(story: Story, read: Callable[[str], str], say: Callable[[str], None]) -> None:
    asking = story.table.ruleset.game.module("person")
    hint = wrapped(f"{asking.HINT} Type quit to leave.", margin=0, hang=0)
    for text in (*opening(story), *(said := cautions(story)), hint):
        say(text)
    margin, shown = Margin(), list[str]()
    person = Person(lambda prompt: read(wrapped(prompt, ">".rjust(9))), lambda slip: say(wrapped(slip)))
    for step in story.steps():
        if isinstance(step, Line):
            if step.kind != "position":
                say(margin(step))
            continue
        if (position := story.position()) != shown:  # it is shown when there is a choice to make
            for text in (shown := position):
                say(margin(Line(step.view.turn, text, "position")))
        step.answer(asking.ask(step, person))
    for text in cautions(story):
        if text not in said:
            say(text)
