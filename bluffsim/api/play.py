"""A person against the bots. It is a command only."""

from collections.abc import Callable, Mapping, Sequence

from bluffsim.api.arguments import seed_or_drawn, whole_number
from bluffsim.api.replay import compiled_story
from bluffsim.reports.replay import Margin, opening, wrapped
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.table import Table
from bluffsim.sim.errors import InputError
from bluffsim.sim.play.person import Person
from bluffsim.sim.play.story import Line
from bluffsim.sim.rules.variants import ruleset
from bluffsim.strategies.loading.loader import line_up


def play(
    read: Callable[[str], str],
    say: Callable[[str], None],
    *,
    variant: str,
    settings: Mapping[str, object],
    players: str | None,
    strategy: Sequence[str],
    seat: str,
    seed: str | None,
) -> None:
    rules = ruleset(variant, settings, players)
    count = rules.rules.players
    mine, chosen_seed = whole_number(seat, "The seat", 1, count) - 1, seed_or_drawn(seed)
    if len(strategy) >= count:
        raise InputError(f"There are {len(strategy)} strategies, but only {count - 1} other seats. Drop some.")
    from_me: list[Bot | None] = [None, *line_up(strategy, rules)[: count - 1]]
    story = compiled_story(Table(rules, [from_me[at - mine] for at in range(count)]), chosen_seed, 0, mine)
    for text in (*opening(story), "Type quit to leave."):
        say(text)
    margin, shown = Margin(), list[str]()
    person = Person(lambda prompt: read(wrapped(prompt, ">".rjust(9))), lambda slip: say(wrapped(slip)))
    for step in story.steps():
        if isinstance(step, Line):
            if step.kind != "position":
                say(margin(step))
            continue
        if (position := list(story.narrator.position())) != shown:  # it is shown when there is a choice to make
            for text in (shown := position):
                say(margin(Line(step.view.turn, text, "position")))
        step.answer(person.answer(step, rules.game))
