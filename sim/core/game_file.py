"""Describes a user's game file to the layers above: its `Game`, its settings and what is counted in it.

The file's function is held as the one `HouseRule` of a game that has no rules of its own. So its settings, its
fingerprint and its saved form work as a rule file's do, and a saved result opens without running any code.
"""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import model_validator

from bluffsim.sim.core.counters import CounterRegistry, Rate
from bluffsim.sim.core.game import Game
from bluffsim.sim.core.house_rule import HouseRule, saved_rules
from bluffsim.sim.core.settings import BaseRules, setting
from bluffsim.sim.core.variants import games
from bluffsim.sim.errors import IncompatibleError
from bluffsim.sim.util.text import format_value, join_words, quoted

GAME_FUNCTION = "game"
MAX_PLAYERS, DEFAULT_PLAYERS = 10, 4
ASKS_PER_TURN = 10  # a game is also cut off after this many times `max_turns` decisions
_SECONDS_PER_TURN = 10
_LONGEST_TITLE = 40


class GameFileRules(BaseRules):
    """The base of each game file's rules. The file's own settings are those of its one house rule."""

    allowed_players: ClassVar[tuple[int, ...]]
    title: ClassVar[str]
    game_name: ClassVar[str]
    how_to_add_a_setting: ClassVar[str] = "To add one, give the game's function an argument with a default."

    max_turns: int = setting(
        5000, "A game that has not ended by then is unfinished.", "a whole number from 1 to 1,000,000", ge=1, le=10**6
    )

    @model_validator(mode="after")
    def _fits_the_file(self) -> Self:
        if self.players not in self.allowed_players:
            raise IncompatibleError(f"{self.title} is for {_sizes(self.allowed_players)} players, not {self.players}.")
        return self

    @property
    def file(self) -> HouseRule:
        return self.house_rules[0]

    @property
    def has_places(self) -> bool:
        return True

    @classmethod
    def seat_settings(cls) -> tuple[str, ...]:
        return ()

    def with_handicaps(self, name: str, own: Mapping[int, int]) -> tuple[int, ...]:
        return ()

    def clauses(self) -> list[str]:
        settings = (f"{name}={format_value(value)}" for name, value in self.file.values.items())
        return [f"{self.title} for {self.players} players", *settings, f"cut off after {self.max_turns:,} turns"]

    def house_clauses(self) -> list[str]:
        summary = self.file.summary.removeprefix(f"{self.title}:").strip().rstrip(".")
        return [f"{summary[0].upper()}{summary[1:]} ({self.file.name})."] if summary else []

    def decisions(self) -> tuple[str, ...]:
        return self.choices

    def other_readings(self) -> dict[str, list[object]]:
        return {}

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle it with the description of its class, which is made at run time."""
        return _blank_rules, (self.game_name, self.title, self.allowed_players), self.__getstate__()


class _Counters(CounterRegistry[GameFileRules]):
    def _of_rule_files(self, rules: GameFileRules) -> list[Rate]:
        """A game file is no change to another game, so nothing counts the games that it changed."""
        return []


COUNTERS = _Counters()
CHOICES = COUNTERS.add("choices")  # the decisions in which a seat had more than one option
OPTIONS = COUNTERS.add("options")  # the options of those, added up


def game_of(file: HouseRule) -> Game:
    """Return the game that a file defines. Its title is what its docstring has before a colon, or else its name."""
    stem = Path(file.name).stem
    heading, colon, _ = file.summary.partition(":")
    title = heading if colon and len(heading) <= _LONGEST_TITLE else stem.replace("_", " ").strip().title() or stem
    name = re.sub(r"\W+", "_", stem.lower())  # it goes into the names of files
    return _game(f"{name}_file" if name in games() else name, title, file.players)


def saved_game(name: str, rules: Mapping[str, Any]) -> Game:
    """Return the game of a saved result or player, given its name and its rules. Raises ValueError if there is none."""
    if files := [rule for rule in saved_rules(rules) if rule.is_game]:
        return game_of(files[0])
    if name not in games():
        raise ValueError(f"there is no game {quoted(name)}")
    return games()[name]


@cache
def _game(name: str, title: str, players: tuple[int, ...]) -> Game:
    default = min(players, key=lambda count: (abs(count - DEFAULT_PLAYERS), count))
    body = {
        "__module__": __name__,
        "__annotations__": {"players": int},
        "players": setting(default, "How many play.", _sizes(players), ge=2, le=MAX_PLAYERS),
    }
    rules: Any = type("GameFileRules", (GameFileRules,), body)
    rules.allowed_players, rules.title, rules.game_name = players, title, name
    return _GameFile(name, title, rules, {}, COUNTERS, players, _SECONDS_PER_TURN, default_strategy="random")


class _GameFile(Game):
    is_file = True

    def __reduce__(self) -> tuple[Any, ...]:
        return _game, (self.name, self.title, self.usual_players)


def _blank_rules(name: str, title: str, players: tuple[int, ...]) -> BaseRules:
    return object.__new__(_game(name, title, players).rules)


def _sizes(players: tuple[int, ...]) -> str:
    if len(players) > 2 and players[-1] - players[0] == len(players) - 1:
        return f"{players[0]} to {players[-1]}"
    return join_words(map(str, players), "or")
