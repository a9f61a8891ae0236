"""Tells the example game of a report on two variants in a few sentences, for the page."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from bluffsim.analyses.balance.candidate import Section
from bluffsim.analyses.balance.example_game import Ending, ExampleGame
from bluffsim.reports.balance import names
from bluffsim.sim.interactive.narration import Line
from bluffsim.sim.util.text import counted, join_words

_MAX_WORDS = 20  # of a line, which may list a whole pile of cards
# A replay names files and writes cards in short. The page's readers know neither.
_PLAINER = {
    r"^By \S+\.py, ": "By the house rule, ",
    r", and lays [^:]+: the truth": ", truthfully",
    r", and lays [^:]+: a lie": ", but is lying",
    r", and the play is shown: [^:]+, the truth": ", but the claim was true",
    r", and the play is shown: [^:]+, a lie": ", and catches the lie",
    r"takes only (?:10|[2-9JQKA])\b\.?$": "takes only one card",
}


class Story(NamedTuple):
    title: str
    opening: str
    shared: Sequence[str]
    sides: Sequence[tuple[str, Sequence[str]]]  # each variant, the first one first, with what happens under it


def story(section: Section) -> Story | None:
    candidate = section.candidates[-1]
    if (game := candidate.example) is None:
        return None
    is_typical = all(
        case.turns(25).value <= ending.turns <= case.turns(75).value
        for case, ending in zip((section.first, candidate.focus), game.endings, strict=True)
    )
    kind = "typical game" if is_typical else "game that the change alters"
    sides = zip((candidate.against, candidate.name), (game.before, game.after), game.endings, strict=True)
    return Story(
        f"One {kind}, played both ways {names.reported(section)}",
        _opening(game),
        [_sentence(line) for line in game.shared],
        [(name, _side(game, lines, ending)) for name, lines, ending in sides],
    )


def _opening(game: ExampleGame) -> str:
    when = f"in turn {game.turn}" if game.turn else "at the deal"
    if game.before is None:
        text = f"The new rule comes into play {when}"
    elif not (game.before or game.after):
        return "Every move is the same, but the result differs." + (" The last turn ends:" if game.shared else "")
    else:
        text = f"The two games first differ {when}"
    return f"{text}, just after this:" if game.shared else f"{text}."


def _side(game: ExampleGame, lines: Sequence[Line] | None, ending: Ending) -> list[str]:
    turns, is_over = counted(ending.turns, "turn"), ending.turns < game.turn or not (game.before or game.after)
    if ending.winners:
        result = f"{join_words(ending.winners)} {'win' if ending.winners[1:] else 'wins'} after {turns}."
    else:
        result = f"the game is {'drawn' if ending.drawn else 'cut off unfinished'} after {turns}."
    if lines is not None and not lines and not is_over:
        return ["Play goes on.", f"In the end, {result}"]
    start = "In the end," if lines else "The game is over:" if lines is not None else "On the same deal,"
    return [*map(_sentence, lines or ()), f"{start} {result}"]


def _sentence(line: Line) -> str:
    text = line.text
    for pattern, plainer in _PLAINER.items():
        text = re.sub(pattern, plainer, text)
    words = text.split()
    if words[_MAX_WORDS:]:
        words = text.partition(": ")[0].split()  # without the list that makes it long
    text = " ".join(words[:_MAX_WORDS]) + (" and so on" if words[_MAX_WORDS:] else "")
    return text if text.endswith((".", "!", "?")) else f"{text}."
