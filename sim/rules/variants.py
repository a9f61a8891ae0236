"""From what a person typed (`multi-card+passing:decks=2`, or a rule file) to a game and its rules."""

import os
import pkgutil
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path

from bluffsim.sim.errors import InputError
from bluffsim.sim.files import read_text
from bluffsim.sim.rules.game import Game, game_named
from bluffsim.sim.rules.settings import Rules
from bluffsim.sim.text import as_typed, nearest, quoted

_RULE_FILE_KEYS = ("name", "base", "settings")


@dataclass(frozen=True)
class Ruleset:
    name: str  # as typed, or the rule file's own
    game: Game
    rules: Rules

    @property
    def counters(self) -> tuple[str, ...]:
        """Those that can be other than zero."""
        return self.game.counters.under(self.rules)

    def changed(self, **settings: object) -> "Ruleset":
        return Ruleset(self.name, self.game, self.rules.changed(**settings))


@cache
def games() -> dict[str, Game]:
    """Every sub-package of `sim/games/` is a game."""
    found = [
        module.name for module in pkgutil.iter_modules(import_module("bluffsim.sim.games").__path__) if module.ispkg
    ]
    return {name: game_named(name) for name in found}


def split_options(text: str) -> tuple[str, dict[str, str]]:
    """`name:key=value,…` as its name and its pairs. A colon in a path, as in `C:\\bots`, is left alone."""
    colon = re.search(r":(?![\\/])", text)
    if not colon:
        return text.strip(), {}
    pairs = [pair for pair in text[colon.end() :].split(",") if pair.strip()]
    return text[: colon.start()].strip(), read_pairs(pairs, f"In {quoted(text)}, ")


def read_pairs(pairs: list[str] | tuple[str, ...], where: str = "") -> dict[str, str]:
    found: dict[str, str] = {}
    for pair in pairs:
        key, equals, value = (part.strip() for part in pair.partition("="))
        if not (key and equals):
            raise InputError(f"{where}{quoted(pair)} needs the form key=value.")
        if found.setdefault(key, value) != value:
            raise InputError(f"{where}{quoted(key)} is given twice, as {quoted(found[key])} and as {quoted(value)}.")
    return found


def ruleset(
    variant: str | Path, settings: Mapping[str, object] | None = None, players: int | str | None = None
) -> Ruleset:
    """The rules of a variant, overridden by `settings` and `players`."""
    if not isinstance(variant, str | Path):
        raise InputError(f"A variant is a name or the path of a rule file, not {quoted(variant)}.")
    if not isinstance(settings, Mapping | None):
        raise InputError(f"The settings are a dict such as {{'players': 5}}, not {quoted(settings)}.")
    name, game, chosen = _read(str(variant))
    overrides = dict(settings or {})
    if players is not None and as_typed(overrides.setdefault("players", players)) != as_typed(players):
        raise InputError(f"The number of players is given twice, as {players} and as {overrides['players']}.")
    return Ruleset(name, game, _checked(game, chosen | overrides))


def _checked(game: Game, settings: Mapping[str, object]) -> Rules:
    for name in settings:
        for other in games().values():
            if name not in game.rules.model_fields and name in other.rules.model_fields:
                raise InputError(f"'{name}' is a setting of {other.title}, but this variant is {game.title}.")
    return game.rules.checked(settings)


def _read(text: str) -> tuple[str, Game, dict[str, object]]:
    head, options = split_options(text)
    if _is_file(head):
        name, game, settings = _read_rule_file(head)
        return name + text.strip()[len(head) :], game, settings | options
    game, settings = _join(head)
    return text, game, settings | options


def _is_file(head: str) -> bool:
    return head.lower().endswith((".toml", ".txt"))  # Notepad likes to add .txt


def _join(names: str) -> tuple[Game, dict[str, object]]:
    owners = {name: game for game in games().values() for name in game.variants}
    parts = [part.strip().lower() for part in names.split("+")]
    settings: dict[str, object] = {}
    setters: dict[str, str] = {}
    for part in parts:
        if part not in owners:
            raise InputError(f"There is no variant {quoted(part)}. {_advice(part, owners)}")
        game, first = owners[part], parts[0]
        if game is not owners[first]:
            raise InputError(
                f"'{first}' is a variant of {owners[first].title} and '{part}' of {game.title}: they cannot be joined."
            )
        for key, value in game.variants[part].settings.items():
            if settings.setdefault(key, value) != value:
                raise InputError(
                    f"'{setters[key]}' and '{part}' contradict each other: one sets {key}={as_typed(settings[key])}, "
                    f"the other {key}={as_typed(value)}. Choose one."
                )
            setters[key] = part
    return owners[parts[0]], settings


def _advice(typed: str, owners: Mapping[str, Game]) -> str:
    words = re.findall(r"[\w-]+", typed)
    if len(words) > 1 and all(word in owners for word in words):
        return f"Join variants with +, as in '{'+'.join(words)}'."
    for game in games().values():
        if " ".join(words).replace("-", " ") in (game.name, game.title.lower()):
            return f"That is a game. Name one of its variants: {', '.join(game.variants)}."
    return nearest(typed, owners)


def _read_rule_file(path: str) -> tuple[str, Game, dict[str, object]]:
    text = read_text(path, "rule file")
    try:
        return _house_rules(tomllib.loads(text), Path(path).expanduser())
    except tomllib.TOMLDecodeError as error:
        hint = ' Words need straight quotes, as in base = "multi-card".' if "Invalid value" in str(error) else ""
        raise InputError(f"The rule file {quoted(path)} is not valid TOML: {error}.{hint}") from None
    except InputError as error:
        raise InputError(f"In the rule file {quoted(path)}: {error}") from None


def _house_rules(file: dict[str, object], path: Path) -> tuple[str, Game, dict[str, object]]:
    name, base, table = file.get("name", path.stem), file.get("base"), file.get("settings", {})
    loose = {key: value for key, value in file.items() if key not in _RULE_FILE_KEYS}
    known = [*_RULE_FILE_KEYS, *(key for game in games().values() for key in game.rules.model_fields)]
    for key in loose:
        if key not in known:
            raise InputError(f"There is no key {quoted(key)}. {nearest(key, known)}")
    if not isinstance(base, str):
        raise InputError('The key base must name the variant to start from, as in base = "multi-card".')
    if not isinstance(name, str) or not name.strip() or not name.isprintable():
        raise InputError("The key name must be one line of text, in quotes.")
    if not isinstance(table, dict):
        raise InputError("The key settings must be a table, headed [settings].")
    if twice := sorted(loose.keys() & table.keys()):
        raise InputError(f"The key {twice[0]} stands both above and under [settings].")
    head, options = split_options(base)
    game, settings = _join(head)
    settings |= options | loose | table
    for key in game.rules.file_settings():  # a path in a rule file starts from that file's folder
        given = settings.get(key)
        if isinstance(given, str) and given != game.rules.model_fields[key].default:
            settings[key] = str(path.parent / os.path.expanduser(given))  # noqa: PTH111  (Path's raises for `~nobody`)
    _checked(game, settings)
    return name.strip(), game, settings
