"""What a report calls its variants, its bots and its numbers of players, in sentences, tables and charts alike."""

import re
from collections.abc import Iterable

from bluffsim.analyses.balance.candidate import LEVELS, Section
from bluffsim.analyses.balance.perfect_play import PERFECT
from bluffsim.sim.util.text import NUMBERS, join_words

_SUFFIX = re.compile(r"\.(?:py|toml)(?=$|[+:, ])")
# Each drawback as a label. `ReportData.drawbacks` defines them.
DRAWBACKS = {
    "unfinished": "unfinished games",
    "drawn": "mostly draws",
    "left out": "players who get no turn",
    "long": "long games",
    "drags": "long games",
    "short": "short games",
    "wait": "long waits",
}


def capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]


def spelled(count: int) -> str:
    return NUMBERS[count] if count < len(NUMBERS) else f"{count:,}"


def sizes(counts: Iterable[int]) -> str:
    """Describe some numbers of players, as in `three or five` and `two to six`."""
    ordered = sorted(set(counts))
    if len(ordered) > 2 and ordered[-1] - ordered[0] < len(ordered):
        return f"{spelled(ordered[0])} to {spelled(ordered[-1])}"
    return join_words(map(spelled, ordered), "or")


def focus(section: Section) -> str:
    return f"{sizes(candidate.focus.players for candidate in section.candidates)} players"


def levels(section: Section) -> list[str]:
    """Return the levels of skill that any variant was played at with its focus size, from low to high."""
    tried = {check.label for each in section.candidates for check in each.checks if check.players == each.focus.players}
    return [level for level in LEVELS if level in tried]


def among(labels: Iterable[str], joiner: str = "and") -> str:
    """Say who played, given their levels or labels, as in `among casual and expert bots`."""
    distinct = list(dict.fromkeys(labels))
    bots = [label for label in distinct if label != PERFECT]
    ways = [f"among {join_words(bots, joiner)} bots"] if bots else []
    return f" {joiner} ".join([*ways, "under perfect play"] if PERFECT in distinct else ways)


def reported(section: Section) -> str:
    """Say who the reported players are, as in `among regular bots`."""
    is_own = section.mixed or any(bot.person for bot in section.bots)
    return "at your table" if is_own else among([section.bots[0].label])


def short(section: Section, text: str) -> str:
    """Drop the files' suffixes from a variant's name, for readers who have no files, unless two would then be alike.

    A lone game file goes by its title.
    """
    if section.game.is_file and len(section.candidates) == 1:
        return text.replace(section.candidates[0].name, section.title)
    distinct = {_SUFFIX.sub("", candidate.name) for candidate in section.candidates}
    return _SUFFIX.sub("", text) if len(distinct) == len(section.candidates) else text


def for_readers(text: str) -> str:
    """Return a note without its sentences about command-line options, which are for whoever made the report."""
    return " ".join(sentence for sentence in re.split(r"(?<=\.) ", text) if not re.search(r"(^| )--\w", sentence))
