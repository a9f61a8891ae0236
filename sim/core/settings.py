"""Defines `BaseRules`, with which a game declares its settings, checks them and puts them into words.

Each game subclasses it, and declares each field with `setting`.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from operator import attrgetter
from typing import Annotated, Any, ClassVar, Generic, Self, TypeVar, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, PrivateAttr, ValidationError, model_serializer
from pydantic.fields import FieldInfo

from bluffsim.sim.core.house_rule import COUNTERS_PER_FILE, RULE_FILES_KEY, HouseRule, saved_rules
from bluffsim.sim.errors import InputError
from bluffsim.sim.util import parsing
from bluffsim.sim.util.text import format_value, quoted, suggest

T = TypeVar("T", int, float, bool)

READING_MARK = "†"  # our reading of something that the printed rules leave open
HOUSE_RULE_MARK = "‡"  # not in the printed rules
_WRITE_A_RULE = "For a rule that no setting gives, write a rule file: `bluffsim new my_rule.py --rule` starts one."


def legend(text: str) -> str:
    """Return an explanation of the marks that a text contains."""
    meanings = {READING_MARK: "our reading of what the printed rules leave open", HOUSE_RULE_MARK: "a house rule"}
    return "; ".join(f"{mark} {meaning}" for mark, meaning in meanings.items() if mark in text)


def no_such_setting(name: object, known: Iterable[str], advice: str = _WRITE_A_RULE) -> InputError:
    return InputError(f"There is no setting {quoted(name)}. {suggest(str(name), known)} {advice}")


@dataclass(frozen=True)
class NumericSetting(Generic[T]):
    """A number or bool derived from the settings. Kernels read it in `t.rules`, and strategies in `view.rules`.

    A setting that is itself a number or a bool needs no such declaration.
    """

    kind: type[T]
    of: Callable[[Any], T]
    visible: bool = True  # to strategies
    is_large: bool = False  # whether a whole number can need over 16 bits

    def __get__(self, rules: object, owner: type) -> T:
        return self.of(rules)


def setting(
    default: Any,
    meaning: str,
    values: str,
    mark: str = "",
    *,
    visible: bool = True,
    in_play: Callable[[Any], int] | None = None,
    **limits: Any,
) -> Any:
    """Declare a field of a game's rules. `values` completes "It must be …".

    `in_play` computes the number that kernels and strategies see, where that is not the value itself.
    """
    extra: Any = {"values": values, "mark": mark, "visible": visible, "in_play": in_play}
    return Field(default, description=meaning, json_schema_extra=extra, **limits)


@dataclass(frozen=True)
class Setting:
    """The description of one setting, as text for people."""

    name: str
    default: str
    meaning: str
    values: str
    mark: str


class BaseRules(BaseModel):
    """Every setting of one game, and any rule files that users have added to it."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True, ignored_types=(NumericSetting,)
    )

    how_to_add_a_setting: ClassVar[str] = _WRITE_A_RULE

    players: int
    _house_rules: tuple[HouseRule, ...] = PrivateAttr(())

    @property
    def house_rules(self) -> tuple[HouseRule, ...]:
        private: Any = self.__pydantic_private__  # read as an attribute, it takes thirty times as long
        rules: tuple[HouseRule, ...] = private["_house_rules"]
        return rules

    @property
    def rule_counters(self) -> int:
        """The number of counters that the rule files keep for players to see."""
        return COUNTERS_PER_FILE * sum(rule.keeps_counters for rule in self.house_rules)

    @property
    def choices(self) -> tuple[str, ...]:
        """The names of the decisions that a game file or the rule files put to players with `table.ask`."""
        return tuple(dict.fromkeys(name for rule in self.house_rules for name in rule.choices))

    @property
    def measures(self) -> tuple[str, ...]:
        """The names of what they record with `table.measure`."""
        return tuple(dict.fromkeys(name for rule in self.house_rules for name in rule.measures))

    @property
    def has_places(self) -> bool:
        """Whether the rows give each seat's place. Otherwise one seat wins, and the others share second place."""
        return False

    @property
    def plays_for_place(self) -> bool:
        """Whether players aim for the best place that they can get, and not only for the first."""
        return False

    def replaces(self, *steps: str) -> bool:
        return any(step in rule.steps for rule in self.house_rules for step in steps)

    def may_use(self, *names: str) -> list[bool]:
        """Return, for each rule file, whether its code mentions any of these members of the table."""
        programs = ([fn.program for fn in rule.decision_fns.values()] for rule in self.house_rules)
        return [any(name in program.names for program in own for name in names) for own in programs]

    def with_house_rules(self, rules: Iterable[HouseRule]) -> Self:
        copy = self.model_copy()
        copy._house_rules = tuple(rules)
        return copy

    def values(self) -> dict[str, Any]:
        """Return the value of every setting by name, including the rule files' settings."""
        return dict(self) | {name: value for rule in self.house_rules for name, value in rule.values.items()}

    @model_serializer(mode="wrap")
    def _as_data(self, serialise: Callable[[Any], dict[str, Any]]) -> dict[str, Any]:
        data = serialise(self) | {name: value for rule in self.house_rules for name, value in rule.values.items()}
        return data | {RULE_FILES_KEY: [rule.as_data() for rule in self.house_rules]} if self.house_rules else data

    @classmethod
    def read(cls, name: str, value: Any) -> Any:
        """Parse one setting's value as a user gave it. Its limits are not checked yet."""
        return cls._parse_value(name, value)

    @classmethod
    def _parse_value(cls, name: str, value: Any) -> Any:
        value = value.item() if getattr(value, "size", None) == 1 and hasattr(value, "item") else value  # numpy's
        allowed, words = _allowed(cls._field(name).annotation), cls.words(name)
        if (word := parsing.match_choice(value, words)) in words:
            return word
        with parsing.parse_context(f"The setting {name}", value, cls._values(name)):
            for kind, reader in ((bool, parsing.parse_bool), (int, parsing.parse_int), (float, parsing.parse_float)):
                if kind in allowed:
                    return reader(value)
            hint = suggest(word, words)
            raise parsing.ParseError(hint if hint.startswith("Did") else "")

    @classmethod
    def by_seat(cls, name: str, value: Any) -> Any:
        """Parse as `read` does, for a setting that may also have a value for each seat: `3/4/3`, or a list."""
        seats = value.tolist() if hasattr(value, "tolist") else value
        seats = seats.split("/") if isinstance(seats, str) and "/" in seats else seats
        if isinstance(seats, Iterable) and not isinstance(seats, str):
            return tuple(cls._parse_value(name, item) for item in seats)
        return cls._parse_value(name, value)

    @classmethod
    def words(cls, name: str) -> list[str]:
        """Return the words that a setting accepts as values."""
        return [allowed for allowed in _allowed(cls._field(name).annotation) if isinstance(allowed, str)]

    @classmethod
    def _field(cls, name: str) -> FieldInfo:
        if name not in cls.model_fields:
            raise no_such_setting(name, cls.model_fields, cls.how_to_add_a_setting)
        return cls.model_fields[name]

    @classmethod
    def _values(cls, name: str) -> str:
        extra: Any = cls._field(name).json_schema_extra
        return str(extra["values"])

    @classmethod
    def settings(cls) -> list[Setting]:
        described = []
        for name, info in cls.model_fields.items():
            extra: Any = info.json_schema_extra
            described.append(
                Setting(name, format_value(info.default), info.description or "", extra["values"], extra["mark"])
            )
        return described

    @classmethod
    @cache
    def numeric_settings(cls) -> dict[str, NumericSetting[Any]]:
        numeric: dict[str, NumericSetting[Any]] = {}
        for name, info in cls.model_fields.items():
            extra: Any = info.json_schema_extra
            if extra["in_play"]:
                numeric[name] = NumericSetting(int, extra["in_play"], extra["visible"])
            elif info.annotation in (int, float, bool):
                is_large = any(getattr(bound, "le", 0) >= 2**15 for bound in info.metadata)
                numeric[name] = NumericSetting(type(info.default), attrgetter(name), extra["visible"], is_large)
        return numeric | {name: member for name, member in vars(cls).items() if isinstance(member, NumericSetting)}

    @classmethod
    def checked(cls, settings: Mapping[str, object], house_rules: Sequence[HouseRule] = ()) -> Self:
        """Return rules from settings as a user gave them, or raise `InputError` about the first that is wrong."""
        rule_settings = [name for rule in house_rules for name in rule.values]
        settings = parsing.normalise_keys(settings, known := [*cls.model_fields, *rule_settings])
        for name in settings:
            if name not in known:
                raise no_such_setting(name, known, cls.how_to_add_a_setting)
        values = {name: cls.read(name, value) for name, value in settings.items() if name not in rule_settings}
        try:
            return cls.model_validate(values).with_house_rules(rule.set_to(settings) for rule in house_rules)
        except ValidationError as errors:
            error = errors.errors()[0]
            if isinstance(cause := error.get("ctx", {}).get("error"), InputError):
                raise cause from None
            name = str(error["loc"][0])
            raise parsing.invalid_value(f"The setting {name}", settings[name], cls._values(name)) from None

    @classmethod
    def saved(cls, settings: Mapping[str, object]) -> Self:
        """Return rules from the settings in a saved file. No other file is read, so its rule files have no code."""
        for name in settings.keys() & cls.file_settings():
            if not isinstance(settings[name], list) and settings[name] != cls.model_fields[name].default:
                raise InputError(f"It must hold its {name}, not name a file.")
        return cls.checked(
            {name: value for name, value in settings.items() if name != RULE_FILES_KEY}, saved_rules(settings)
        )

    @classmethod
    def file_settings(cls) -> tuple[str, ...]:
        """Return the names of the settings whose value may be a path."""
        return ()

    @classmethod
    @abstractmethod
    def seat_settings(cls) -> tuple[str, ...]:
        """Return the names of the settings that may have a value for each seat."""

    @abstractmethod
    def with_handicaps(self, name: str, own: Mapping[int, int]) -> tuple[int, ...]:
        """Return a setting's value for each seat, when the seats in `own`, counted from 0, have their own."""

    def changed(self, **settings: object) -> Self:
        """Return these rules with some settings replaced."""
        return self.checked(self.values() | settings, self.house_rules)

    def given_by_seat(self) -> dict[str, tuple[Any, ...]]:
        """Return the settings whose values differ between seats."""
        lists = {name: value for name, value in self if isinstance(value, tuple) and name not in self.file_settings()}
        return {name: values for name, values in lists.items() if len(set(values)) > 1}

    @abstractmethod
    def clauses(self) -> list[str]:
        """Return a clause for each setting that is in force. The first names the game and the number of players."""

    def house_clauses(self) -> list[str]:
        """Return a sentence for each rule file."""
        return [f"{rule.summary.rstrip('.')}{HOUSE_RULE_MARK} ({rule.source})." for rule in self.house_rules]

    def sentence(self) -> str:
        return " ".join([f"{', '.join(self.clauses())}.", *self.house_clauses()])

    def differences(self, other: "BaseRules") -> list[str]:
        """Return the names of the settings and rule files that differ. Rule files are compared by fingerprint."""
        mine, theirs = self.values(), other.values()
        files = [[rule.fingerprint for rule in rules.house_rules] for rules in (self, other)]
        rules = [*self.house_rules, *other.house_rules]
        unshared = [rule.name for rule in rules if not all(rule.fingerprint in fingerprints for fingerprints in files)]
        reordered = [rule.name for rule in rules if files[0] != files[1]]
        changed = [name for name in mine if name in theirs and mine[name] != theirs[name]]
        return list(dict.fromkeys([*changed, *(unshared or reordered)]))

    def plays_as(self, other: "BaseRules") -> bool:
        """Return whether the two differ only in spelling, or in settings that are not in force."""
        in_clauses = type(self).model_fields.keys() - self.file_settings()
        return self.clauses() == other.clauses() and set(self.differences(other)) <= in_clauses

    @abstractmethod
    def decisions(self) -> tuple[str, ...]:
        """Return the names of the decisions that can come up under these rules."""

    @abstractmethod
    def other_readings(self) -> dict[str, list[object]]:
        """Return, for each † setting that affects these rules, the other values that players might use."""

    def deck_in_words(self) -> list[str]:
        """Return a description of each card, if the clauses do not say enough about the deck."""
        return []

    def assumptions(self) -> list[str]:
        """Return a sentence for each assumption that the results rest on and the printed rules do not give."""
        return []

    def warnings(self) -> list[str]:
        """Return a sentence for each consequence of these rules that a user may not expect."""
        return []


def _allowed(annotation: Any) -> list[Any]:
    """Return the literal words and the types that a field's annotation names."""
    inner = get_args(annotation)[:1] if get_origin(annotation) is Annotated else get_args(annotation)
    return [item for part in inner for item in _allowed(part)] if inner else [annotation]
