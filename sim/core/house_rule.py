"""Defines `HouseRule`, a user's rule file or game file once it is loaded. `user_code/rule_loader.py` makes them.

All its fields but `decision_fns` are plain data, which is what a saved result stores of it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import TypeAdapter

from bluffsim.sim.core.parameter import Number, Parameter
from bluffsim.sim.errors import InputError
from bluffsim.sim.util.text import format_value, join_words, quoted

MAX_RULE_FILES = 8  # the most that one variant may join
MAX_FILES_WITH_COUNTERS, COUNTERS_PER_FILE = 2, 16  # how many of those may keep counters, and how many each has
RULE_FILES_KEY = "rule_files"  # the key under which saved rules list their rule files, beside the settings


@dataclass(frozen=True)
class HouseRule:
    name: str  # of its file, or of its functions
    summary: str
    fingerprint: str
    steps: tuple[str, ...]  # the names of its functions
    keeps_counters: bool
    settings: tuple[Parameter, ...]
    decision_fns: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)  # by step
    choices: tuple[str, ...] = ()  # the names that it gives to `table.ask`
    measures: tuple[str, ...] = ()  # and to `table.measure`
    shows_cards: bool = False  # whether it calls `table.show`
    players: tuple[int, ...] = ()  # the table sizes of a game file

    @property
    def is_game(self) -> bool:
        """Whether it is a whole game, from a game file, and not a change to one."""
        return bool(self.players)

    @property
    def values(self) -> dict[str, Number]:
        return {setting.name: setting.value for setting in self.settings}

    @property
    def source(self) -> str:
        """Its name and its settings, as text."""
        return ", ".join([self.name, *(f"{name}={format_value(value)}" for name, value in self.values.items())])

    def set_to(self, values: Mapping[str, object]) -> "HouseRule":
        """Return a copy with these values, ignoring any that are not its settings. It needs no new compiling."""
        settings = [
            setting.set_to(values.get(setting.name, setting.value), quoted(self.name), "setting")
            for setting in self.settings
        ]
        by_name = {setting.name: setting for setting in settings}
        fns = {
            step: replace(fn, parameters=tuple(by_name[setting.name] for setting in fn.parameters))
            for step, fn in self.decision_fns.items()
        }
        return replace(self, settings=tuple(settings), decision_fns=fns)

    def uncompiled(self, but: object = None) -> "HouseRule":
        return replace(
            self, decision_fns={step: fn.user_code_uncompiled(but) for step, fn in self.decision_fns.items()}
        )

    def as_data(self) -> dict[str, Any]:
        data: dict[str, Any] = {"name": self.name, "summary": self.summary, "fingerprint": self.fingerprint}
        data |= {"steps": list(self.steps), "keeps_counters": self.keeps_counters, "settings": list(self.values)}
        data |= {"shows_cards": True} if self.shows_cards else {}
        lists = {"choices": self.choices, "measures": self.measures, "players": self.players}
        return data | {key: list(items) for key, items in lists.items() if items}


@dataclass
class _Saved:
    name: str
    summary: str
    fingerprint: str
    steps: tuple[str, ...]
    keeps_counters: bool
    settings: list[str]
    choices: tuple[str, ...] = ()
    measures: tuple[str, ...] = ()
    shows_cards: bool = False
    players: tuple[int, ...] = ()


def saved_rules(settings: Mapping[str, Any]) -> tuple[HouseRule, ...]:
    """Return the rule files that saved settings list, without their code. Raise `ValueError` if they are damaged."""
    rules = []
    for saved in TypeAdapter(list[_Saved]).validate_python(settings.get(RULE_FILES_KEY, [])):
        values = TypeAdapter(dict[str, Number]).validate_python({name: settings.get(name) for name in saved.settings})
        own = tuple(Parameter(name, type(value), value) for name, value in values.items())
        rules.append(HouseRule(**dict[str, Any](vars(saved), settings=own)))
    return joined_rules(rules)


def joined_rules(listed: Sequence[HouseRule]) -> tuple[HouseRule, ...]:
    """Return the rules without repeats, as when two files share a base. Raise `InputError` if they conflict."""
    by_code: dict[object, HouseRule] = {}
    for rule in listed:
        by_code.setdefault((rule.fingerprint, rule.settings), rule)
    rules = tuple(by_code.values())
    if len(rules) > 1 and (game := next((rule for rule in rules if rule.is_game), None)):
        raise InputError(
            f"The game file {quoted(game.name)} cannot be joined to other rules. Give it a setting instead."
        )
    if len(rules) > MAX_RULE_FILES:
        raise InputError(f"A variant joins at most {MAX_RULE_FILES} rule files in Python, not {len(rules)}.")
    if len(keepers := [quoted(rule.name) for rule in rules if rule.keeps_counters]) > MAX_FILES_WITH_COUNTERS:
        raise InputError(
            f"At most {MAX_FILES_WITH_COUNTERS} rule files may keep counters, but {join_words(keepers)} do."
        )
    owners: dict[str, HouseRule] = {}
    for rule in rules:
        for name in rule.values:
            if (first := owners.setdefault(name, rule)) is not rule:
                raise InputError(
                    f"{quoted(first.name)} and {quoted(rule.name)} both have a setting {quoted(name)}. Rename one."
                )
    names = [rule.name for rule in rules]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"Two different rules are named {quoted(name)}. Rename one.")
    return rules
