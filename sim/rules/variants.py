"""From what a person typed (`multi-card+passing:decks=2`, or a rule file) to a game and its rules."""

import os
import pkgutil
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path

from bluffsim.sim.errors import InputError, Misfit
from bluffsim.sim.rules.game import Game, game_named
from bluffsim.sim.rules.rule_file import is_rule_file, read_toml, rule_file
from bluffsim.sim.rules.settings import Rules
from bluffsim.sim.text import as_typed, nearest, quoted
from bluffsim.sim.typed import is_file, keyed, split_name, split_options, word

_MOST_BASES, _MOST_PARTS = 10, 100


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


def setting_names() -> list[str]:
    """Of every game."""
    return list(dict.fromkeys(name for game in games().values() for name in game.rules.model_fields))


def ruleset(
    variant: str | Path, settings: Mapping[str, object] | None = None, players: int | str | None = None
) -> Ruleset:
    """The rules of a variant, overridden by `settings` and `players`."""
    if not isinstance(variant, str | Path):
        raise InputError(f"A variant is a name or the path of a rule file, not {quoted(variant)}.")
    overrides = settings_given(settings, players)
    chosen = _joined(str(variant), Path(), 0)
    return Ruleset(chosen.name, chosen.game, _checked(chosen.game, {**chosen.settings, **overrides}))


def settings_given(settings: object, players: object = None) -> dict[str, object]:
    """Both in one, with each name as its game spells it."""
    if not isinstance(settings, Mapping | None):
        raise InputError(f"The settings are a dict such as {{'players': 5}}, not {quoted(settings)}.")
    given = keyed(settings or {}, setting_names())
    if players is not None and as_typed(given.setdefault("players", players)) != as_typed(players):
        raise InputError(f"The number of players is given twice, as {players} and as {given['players']}.")
    return given


def _checked(game: Game, settings: Mapping[str, object]) -> Rules:
    for name in settings:
        for other in games().values():
            if name not in game.rules.model_fields and name in other.rules.model_fields:
                raise InputError(f"'{name}' is a setting of {other.title}, but this variant is {game.title}.")
    return game.rules.checked(settings)


def _owners() -> dict[str, Game]:
    return {name: game for game in games().values() for name in game.variants}


def parts_of(text: str, folder: Path) -> list[str]:
    """What is joined by +: each a variant or a file, and then any `:key=value,…`. A + in a path or a value stays."""

    @cache
    def known(part: str) -> bool:
        name = split_name(part)[0]
        return word(name, _owners()) in _owners() or (is_rule_file(name) and is_file(_beside(folder, name)))

    @cache
    def split(rest: str) -> list[str]:
        name = split_name(rest)[0]
        pluses = [plus.start() for plus in re.finditer(r"\+", rest) if plus.start() >= len(name) or not known(rest)]
        ways = [[rest[:plus], *split(rest[plus + 1 :])] for plus in pluses]
        sound = (way for way in (*ways, [rest]) if all(map(known, way)))
        # Failing that, the way that leaves the least to complain of.
        return next(sound, None) or min([[rest], *ways], key=lambda way: _doubt(way, known))

    if text.count("+") >= _MOST_PARTS:
        raise InputError(f"A variant joins at most {_MOST_PARTS} parts.")
    return split(text)


def _doubt(parts: list[str], known: Callable[[str], bool]) -> int:
    return sum(len(part) + 1 for part in parts if not known(part))


def _beside(folder: Path, path: str) -> str:
    """A path in a rule file starts from that file's folder."""
    return path if folder == Path() else str(folder / os.path.expanduser(path))  # noqa: PTH111  (Path's may raise)


@dataclass(frozen=True)
class _Chosen:
    """What one part of a variant asks for, or all of them together."""

    name: str
    game: Game
    settings: Mapping[str, object]


def _joined(text: str, folder: Path, depth: int) -> _Chosen:
    """Parts must agree. Then the options of each override them all."""
    parts = parts_of(text, folder)
    names, options = zip(*map(split_options, parts), strict=True)
    chosen = [_from_file(_beside(folder, name), depth) if is_rule_file(name) else _built_in(name) for name in names]
    game = chosen[0].game
    for name, each in zip(names, chosen, strict=True):
        if each.game is not game:
            raise InputError(
                f"{quoted(names[0])} is a variant of {game.title} and {quoted(name)} of {each.game.title}: they cannot "
                "be joined."
            )
    settings = _agreed(game, names, [each.settings for each in chosen])
    settings |= _agreed(game, parts, [_from_folder(game, settings_given(given), folder) for given in options])
    called = [part.replace(name, each.name, 1) for part, name, each in zip(parts, names, chosen, strict=True)]
    return _Chosen("+".join(called), game, settings)


def _agreed(game: Game, names: Sequence[str], wishes: Sequence[Mapping[str, object]]) -> dict[str, object]:
    found: dict[str, tuple[str, object]] = {}
    for name, settings in zip(names, wishes, strict=True):
        for key, value in settings.items():
            setter, first = found.setdefault(key, (name, value))
            if first != value and game.rules.read(key, first) != game.rules.read(key, value):
                raise InputError(
                    f"{quoted(setter)} and {quoted(name)} contradict each other: one sets {key}={as_typed(first)}, "
                    f"the other {key}={as_typed(value)}. Choose one."
                )
    return {key: value for key, (_, value) in found.items()}


def _built_in(typed: str) -> _Chosen:
    owners = _owners()
    if (name := word(typed, owners)) not in owners:
        raise InputError(f"There is no variant {quoted(typed)}. {_advice(typed.lower(), owners)}")
    return _Chosen(typed, owners[name], owners[name].variants[name].settings)


def _advice(typed: str, owners: Mapping[str, Game]) -> str:
    words = re.findall(r"[\w-]+", typed)
    if len(words) > 1 and all(each in owners for each in words):
        return f"Join variants with +, as in '{'+'.join(words)}'."
    for game in games().values():
        if " ".join(words).replace("-", " ") in (game.name, game.title.lower()):
            return f"That is a game. Name one of its variants: {', '.join(game.variants)}."
    return nearest(typed, owners)


def _from_file(path: str, depth: int) -> _Chosen:
    if depth > _MOST_BASES:
        raise InputError(f"The rule file {quoted(path)} is its own base, or has over {_MOST_BASES} bases.")
    table, folder = read_toml(path), Path(path).expanduser().parent
    try:
        file = rule_file(table, path, setting_names())
        base = _joined(file.base, folder, depth + 1)
        settings = {**base.settings, **_from_folder(base.game, file.settings, folder)}
        with suppress(Misfit):  # the number of players may yet be given
            _checked(base.game, settings)
    except InputError as error:
        if str(error).startswith("In the rule file"):
            raise
        raise InputError(f"In the rule file {quoted(path)}: {error}") from None
    return _Chosen(file.name, base.game, settings)


def _from_folder(game: Game, settings: Mapping[str, object], folder: Path) -> dict[str, object]:
    found = dict(settings)
    for key in game.rules.file_settings():
        given, usual = settings.get(key), game.rules.model_fields[key].default
        if isinstance(given, str) and word(given, [usual]) != usual:
            found[key] = _beside(folder, given)
    return found
