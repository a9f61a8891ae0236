"""Runs the terminal game of `bluffsim play`: prints what the person's seat can see, and asks for their moves."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from bluffsim.analyses.advice.advise import PositionAdvice
from bluffsim.analyses.advice.adviser import Adviser
from bluffsim.analyses.advice.coach import Coach, Review
from bluffsim.reports.common.position_advice import about_lies, how_often, listed
from bluffsim.reports.render.numbers import percent
from bluffsim.reports.results.replay import Margin, cautions, opening, wrapped
from bluffsim.sim.engine.choices.question import ChoiceQuestion
from bluffsim.sim.errors import InputError, RunError
from bluffsim.sim.interactive import choice_prompts
from bluffsim.sim.interactive.narration import Line, Narration
from bluffsim.sim.interactive.prompts import Prompter
from bluffsim.sim.util.text import counted, join_words, quoted

_HELP = {
    "an option": "takes one of those in brackets; the start of a word is enough",
    "hint": "shows what the best player would do, from what you can see",
    "help": "shows this list",
    "quit": "leaves the game",
}
_NO_ADVISER = (
    "There is no hint, as no player knows how to make this choice. `bluffsim learn` trains one for these rules."
)
_NOTHING_TO_TAKE_BACK = "There is nothing to take back. A move stands once it is announced."
_OPTIONS_IN_A_HINT = 5
_OTHER_LIES = 0.05  # the chance of lies other than the person's that is worth a mention


def play_in_terminal(
    narration: Narration, coach: Coach, read: Callable[[str], str], say: Callable[[str], None]
) -> None:
    """Play a game to its end, printing with `say` and getting the person's answers from `read`."""
    game = narration.match.ruleset.game
    prompts: Any = choice_prompts if game.is_file else game.module("interactive.prompts")
    tip = wrapped(f"{prompts.TIP} Type hint for advice, help for all that you can type, or quit.", margin=0, hang=0)
    for text in (*opening(narration), *(first_warnings := cautions(narration)), tip):
        say(text)
    margin, last_position, prompter = Margin(), list[str](), _prompter(coach, prompts.HELP, read, say)
    for step in narration.steps():
        if isinstance(step, Line):
            if step.kind != "position":
                say(margin(step))
            continue
        # It is shown before a choice, if it has changed or the turn has no heading yet. A game file's facts belong to
        # one choice.
        turn = step.turn if isinstance(step, ChoiceQuestion) else narration.turn
        if (position := narration.position()) != last_position or game.is_file or turn != margin.turn:
            for text in (last_position := position):
                say(margin(Line(turn, text, "position")))
        if turn != margin.turn:
            say(margin(Line(turn, "It is your choice.")))
        coach.note(step)
        if isinstance(step, ChoiceQuestion):
            choice_prompts.ask_person(step, prompter)
        else:
            step.answer(prompts.ask(step, prompter))
    for text in cautions(narration):
        if text not in first_warnings:
            say(text)
    for text in _review(coach.review()):
        say(text)


def _prompter(
    coach: Coach, game_help: Mapping[str, str], read: Callable[[str], str], say: Callable[[str], None]
) -> Prompter:
    introduced = set[str]()

    def tell(text: str) -> None:
        say(wrapped(text))

    def show_help() -> None:
        entries = {**game_help, **_HELP}
        for typed, meaning in entries.items():
            say(wrapped(f"{typed:<{max(map(len, entries))}}  {meaning}", hang=max(map(len, entries)) + 2))

    def show_hint() -> None:
        try:
            sentences = list(_hint(coach, introduced))
        except (InputError, RunError) as error:  # the game itself can go on
            sentences = [f"There is no hint. {error}"]
        for sentence in sentences:
            tell(sentence)

    commands = {"hint": show_hint, "help": show_help, "?": show_help, "back": lambda: tell(_NOTHING_TO_TAKE_BACK)}
    return Prompter(lambda prompt: read(wrapped(prompt, ">".rjust(9))), tell, commands)


def _hint(coach: Coach, introduced: set[str]) -> Iterator[str]:
    """Yield the sentences of a hint. The first from each adviser says who it is, and adds it to `introduced`."""
    if (hint := coach.hint()) is None:
        yield _NO_ADVISER
        return
    adviser, options = (hint.adviser, hint.options) if isinstance(hint, PositionAdvice) else hint
    if adviser.bot.label not in introduced:
        introduced.add(adviser.bot.label)
        yield " ".join(
            [
                f"Hints come from the player {quoted(adviser.bot.label)}.",
                *filter(None, [adviser.reason, *_warnings(adviser)]),
            ]
        )
    yield f"How often {adviser.bot.label} would:"
    yield from (f"  {name}: {chance}" for name, chance in listed(options, _OPTIONS_IN_A_HINT))
    yield from about_lies(hint) if isinstance(hint, PositionAdvice) else ()


def _warnings(adviser: Adviser) -> list[str]:
    return list(dict.fromkeys(warning for fn in adviser.bot.decision_fns.values() for warning in fn.warnings))


def _review(review: Review) -> Iterator[str]:
    if not review.choices:
        return
    names, choices = join_words(adviser.bot.label for adviser in review.advisers), counted(review.choices, "choice")
    if review.differences:
        yield "\n" + wrapped(f"Of your {choices}, this is where you differed most from {names}:", margin=0)
    else:
        yield "\n" + wrapped(f"In your {choices}, you never differed much from {names}.", margin=0)
    for turn, situation, adviser, chosen, favourite, lying in review.differences:
        yield "\n" + wrapped(situation, f"Turn {turn}" if turn else "Deal", hang=0)
        yield wrapped(
            f"Your choice: {chosen.name}. How often {adviser.bot.label} does that: {how_often(chosen.chance)}."
        )
        yield wrapped(f"Its usual choice: {favourite.name}. How often: {how_often(favourite.chance)}.")
        if lying is not None and lying - chosen.chance.value >= _OTHER_LIES:
            yield wrapped(f"Counting every lie, it lies here about {percent(lying, 0)} of the time.")
    for warning in dict.fromkeys(warning for adviser in review.advisers for warning in _warnings(adviser)):
        yield wrapped(f"Warning: {warning}", margin=0, hang=0)
