"""Finds one typical game in which a variant's new rule comes into play, for a report on two variants.

It knows no game. It has `replay` narrate the same deal under both sets of rules, and compares the lines turn by turn.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, groupby, islice, takewhile, zip_longest
from typing import NamedTuple

import numpy as np

from bluffsim.analyses.balance.changes import Change
from bluffsim.analyses.balance.jobs import differing
from bluffsim.sim.engine.batch.block import DRAWN, NOBODY
from bluffsim.sim.engine.batch.rows import GameRows
from bluffsim.sim.engine.match import Match
from bluffsim.sim.errors import RunError
from bluffsim.sim.interactive.narration import Line, narrate

_ALTERED, _MAX_DEALS = 100, 20_000  # a typical game is sought among about this many altered games, in these deals
_NARRATED = 12  # games; narration is plain Python, and slow
_MAX_TURNS, _LATER_TURNS = 400, 15  # to narrate before the two games part, and after
_LINES = 3  # that are kept of each part

Turn = list[Line]


class Ending(NamedTuple):
    turns: int
    winners: Sequence[str]  # their names or seats; none if the game was drawn or unfinished
    drawn: bool


@dataclass(frozen=True)
class ExampleGame:
    """One deal under both sets of rules, at the turn that shows the difference."""

    number: int  # from 1, as `replay --game` takes it
    turn: int  # 0 for the deal
    shared: Sequence[Line]  # what has just happened, in both games unless they parted earlier
    after: Sequence[Line]  # what happens next under the new rules; nothing if the game is over
    before: Sequence[Line] | None  # and under the old; None if the games parted at an earlier turn
    endings: tuple[Ending, Ending]  # under the old rules, and under the new


class _Deal(NamedTuple):
    number: int
    matches: tuple[Match, Match]
    endings: tuple[Ending, Ending]


class _Told(NamedTuple):
    """The turns of a deal's two games, from the deal to a little after the turn in which they part."""

    deal: _Deal
    before: list[Turn]
    after: list[Turn]
    parting: int


def example_game(change: Change) -> ExampleGame | None:
    """Return the clearest of a few altered games of typical length, or None if the change altered none.

    Bots often play differently from the first turn, which shows nothing of the rule. Clearest is a game that parts
    with words that only one set of rules uses, such as "passes". Next is one in which the same move has another
    result, and then one that comes to such words later. A rule whose uses are counted always has words of its own.
    """
    told: list[_Told] = []
    for deal in _typical_deals(change):
        with suppress(RunError):  # the report's figures stand even if a user's code fails as plain Python
            told += filter(None, [_tell(deal, change.after.seed)])
    old, new = _own_words([game.before for game in told], [game.after for game in told])
    told.sort(key=lambda game: game.deal.endings[0] == game.deal.endings[1])  # a rule that matters is clearer
    partings = [_at_parting(game) for game in told]
    in_own_words = [game for game in partings if _words(game.after) & new or _words(game.before or ()) & old]
    same_move = [game for game in partings if game.turn > 1 and game.shared and game.shared[-1].turn == game.turn]
    later = [example for game in told if (example := _at_first_use(game, new))]
    ranked = [*in_own_words, *(later if change.uses else ()), *same_move, *later, *partings]
    return ranked[0] if ranked else None


def _typical_deals(change: Change) -> list[_Deal]:
    """Return a few deals whose games differ: first those whose two games both finish near their median lengths."""
    if not change.settings or not (share := change.differing.value):
        return []
    before, after = change.before.schedule, change.after.schedule
    medians = [max(case.turns(50).value, 1) for case in (change.before, change.after)]
    units, deals = range(min(int(_ALTERED / share), change.games, _MAX_DEALS)), []
    for (seating, old), new in zip(before.play(units).items(), after.play(units).values(), strict=True):
        matches, numbers = (before.matches[seating], after.matches[seating]), after.deals(seating, units)
        deals += [
            _Deal(numbers[place] + 1, matches, (_ending(old, place, matches[0]), _ending(new, place, matches[1])))
            for place in np.flatnonzero(differing(old, new)).tolist()
        ]

    def oddness(deal: _Deal) -> tuple[bool, float, int]:
        old, new = (abs(ending.turns / median - 1) for ending, median in zip(deal.endings, medians, strict=True))
        ending = deal.endings[1]
        return not (ending.winners or ending.drawn), max(old / 2, new), deal.number  # the new rules count for more

    return sorted(deals, key=oddness)[:_NARRATED]


def _ending(rows: GameRows, place: int, match: Match) -> Ending:
    winner = rows.winner[place]
    seats = [] if winner in (DRAWN, NOBODY) else np.flatnonzero(rows.won(len(match.bots))[:, place]).tolist()
    names = [
        f"{bot.person} (seat {seat})" if bot and bot.person else f"seat {seat}"
        for seat, bot in enumerate(match.bots, 1)
    ]
    return Ending(int(rows.turns[place]), [names[seat] for seat in seats], bool(winner == DRAWN))


def _turns(match: Match, seed: int, deal: int) -> Iterator[Turn]:
    """Yield the lines of each turn, from the deal on.

    A built-in game tells every event, so its positions add nothing. A game file's may be all that shows a setting.
    """
    steps = narrate(match, seed, deal).steps()
    kinds = ("event", "position") if match.ruleset.game.is_file else ("event",)
    lines = (line for line in steps if isinstance(line, Line) and line.kind in kinds)
    numbers = count()
    for turn, group in groupby(lines, key=lambda line: line.turn):
        yield from ([] for _ in takewhile(turn.__gt__, numbers))  # turns with no line
        yield list(group)


def _tell(deal: _Deal, seed: int) -> _Told | None:
    """Narrate both games until a little after they part. Return None if they part too late, or only in who wins."""
    old, new = (_turns(match, seed, deal.number - 1) for match in deal.matches)
    same: list[Turn] = []
    for before, after in islice(zip_longest(old, new, fillvalue=list[Line]()), _MAX_TURNS):
        if before != after:
            rest = ([*same, first, *islice(turns, _LATER_TURNS)] for first, turns in ((before, old), (after, new)))
            return _Told(deal, next(rest), next(rest), len(same))
        same.append(after)
    is_over = len(same) < _MAX_TURNS and deal.endings[0] != deal.endings[1]
    return _Told(deal, [*same, []], [*same, []], len(same)) if is_over else None


def _words(lines: Sequence[Line]) -> set[str]:
    return {word for line in lines for word in re.findall(r"[^\W\d]{3,}", line.text.lower())}


def _own_words(before: Sequence[list[Turn]], after: Sequence[list[Turn]]) -> tuple[set[str], set[str]]:
    """Return, for each set of rules, the words that most of its games use and none of the other's do."""
    old, new = (
        Counter(word for turns in games for word in _words([line for turn in turns for line in turn]))
        for games in (before, after)
    )

    def own(mine: Counter[str], theirs: Counter[str]) -> set[str]:
        return {word for word, games in mine.items() if 2 * games > len(after) and word not in theirs}

    return own(old, new), own(new, old)


def _lead_up(turns: Sequence[Turn], turn: int, line: int) -> list[Line]:
    """Return the last events before a line: those of its turn, or else of the turn before."""
    events = ([each for each in lines if each.kind == "event"] for lines in (turns[turn][:line], *turns[:turn][-1:]))
    return next(filter(None, events), [])[-_LINES:]


def _at_parting(game: _Told) -> ExampleGame:
    before, after = game.before[game.parting], game.after[game.parting]
    line = next((place for place, (old, new) in enumerate(zip_longest(before, after)) if old != new), 0)
    shared = _lead_up(game.after, game.parting, line)
    old, new = _until_same(before[line:], after[line:]), _until_same(after[line:], before[line:])
    return ExampleGame(game.deal.number, game.parting, shared, new, old, game.deal.endings)


def _until_same(lines: Turn, others: Turn) -> Turn:
    """Return the first line, and those after it up to one that the other game has too."""
    return [*lines[:1], *takewhile(lambda line: line not in others, lines[1:_LINES])]


def _at_first_use(game: _Told, words: set[str]) -> ExampleGame | None:
    for turn, lines in enumerate(game.after):
        for place, line in enumerate(lines):
            if _words([line]) & words:
                shared = _lead_up(game.after, turn, place)
                return ExampleGame(game.deal.number, turn, shared, lines[place:][:_LINES], None, game.deal.endings)
    return None
