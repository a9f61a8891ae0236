"""Defines `VariantSpec`, which is what a variant asks for, and `Ruleset`, its checked rules for one number of players.

`variant_loader.py` makes both. This module also lists the built-in games.
"""

import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from importlib import import_module
from typing import Any

from bluffsim.sim.core.game import Game
from bluffsim.sim.core.house_rule import HouseRule
from bluffsim.sim.core.settings import BaseRules
from bluffsim.sim.errors import InputError
from bluffsim.sim.util.parsing import normalise_keys
from bluffsim.sim.util.text import format_value, quoted

Settings = Mapping[str, object]


@dataclass(frozen=True)
class Ruleset:
    """A game with checked rules for one number of players."""

    name: str  # as typed, or the rule file's own
    game: Game
    rules: BaseRules
    first_to_play: int = field(default=0, compare=False)  # see `starting_with`

    @cached_property
    def counters(self) -> tuple[str, ...]:
        """The names of the counters that can be nonzero under these rules."""
        return self.game.counters.under(self.rules)

    @property
    def can_draw(self) -> bool:
        """Whether a game can be drawn, which takes a user's code. If not, tallies and tables leave draws out."""
        return bool(self.rules.house_rules)

    @property
    def decision_fns(self) -> list[Any]:
        """The `DecisionFn` for each step of each rule file."""
        return [fn for rule in self.rules.house_rules for fn in rule.decision_fns.values()]

    def changed(self, **settings: object) -> "Ruleset":
        return replace(self, rules=self.rules.changed(**settings))

    def starting_with(self, place: int) -> "Ruleset":
        """Return the rules for when the player at this place, from 0, has the first turn.

        Settings that were given by seat are rotated, so that they stay with their players.
        """
        turned = {name: (*values[place:], *values[:place]) for name, values in self.rules.given_by_seat().items()}
        return replace(self, rules=self.rules.model_copy(update=turned), first_to_play=place) if turned else self

    def uncompiled(self, but: object = None) -> "Ruleset":
        """Return the same rules with the rule files as plain Python, except the one whose `UserCode` is `but`."""
        rules = (rule.uncompiled(but) for rule in self.rules.house_rules)
        return replace(self, rules=self.rules.with_house_rules(rules))


@dataclass(frozen=True)
class VariantSpec:
    """What a variant asks for, with its files read. `ruleset` gives its rules for any number of players."""

    name: str
    game: Game
    settings: Settings = field(default_factory=dict)  # not yet checked
    by_players: Mapping[int, Settings] = field(
        default_factory=dict
    )  # these replace `settings` for some numbers of players
    house_rules: tuple[HouseRule, ...] = ()
    typed: str = ""  # as `--variant` takes it; empty if it has code that is in no file

    @property
    def rule_settings(self) -> list[str]:
        return [name for rule in self.house_rules for name in rule.values]

    def settings_for(self, players: int | None) -> Settings:
        return self.by_players.get(players or 0, self.settings)

    def ruleset(self, overrides: Settings) -> Ruleset:
        kind, overrides = self.game.rules, normalise_keys(overrides, [*setting_names(), *self.rule_settings])
        players = {**self.settings, **overrides}.get("players", kind.model_fields["players"].default)
        settings = {**self.settings_for(kind.read("players", players)), **overrides}
        for name in settings.keys() - kind.model_fields.keys() - set(self.rule_settings):
            for other in games().values():
                if name in other.rules.model_fields:
                    raise InputError(f"'{name}' is a setting of {other.title}, but this variant is {self.game.title}.")
        return Ruleset(self.name, self.game, kind.checked(settings, self.house_rules))

    def overridden(self, overrides: Settings) -> "VariantSpec":
        """Return a copy with some settings overridden for every number of players."""
        overrides = normalise_keys(overrides, self.rule_settings)
        by_players = {count: {**settings, **overrides} for count, settings in self.by_players.items()}
        return replace(self, settings={**self.settings, **overrides}, by_players=by_players)


@cache
def games() -> dict[str, Game]:
    """Return the built-in games by name: the sub-packages of `sim/games/` that define a `GAME`."""
    folder = import_module("bluffsim.sim.games")
    packages = (import_module(f"{folder.__name__}.{module.name}") for module in pkgutil.iter_modules(folder.__path__))
    return {package.GAME.name: package.GAME for package in packages if hasattr(package, "GAME")}


def setting_names() -> list[str]:
    """Return the names of the settings of every built-in game."""
    return list(dict.fromkeys(name for game in games().values() for name in game.rules.model_fields))


def settings_given(settings: object, players: object = None) -> dict[str, object]:
    """Return the settings and the number of players in one dict, with each name as its game spells it."""
    if not isinstance(settings, Mapping | None):
        raise InputError(f"The settings are a dict such as {{'players': 5}}, not {quoted(settings)}.")
    merged = normalise_keys(settings or {}, setting_names())
    if players is not None and format_value(merged.setdefault("players", players)) != format_value(players):
        raise InputError(f"The number of players is given twice, as {players} and as {merged['players']}.")
    return merged
