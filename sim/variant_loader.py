"""Turns a variant as a user gave it, such as `multi-card+passing:decks=2` or a rule file, into a game and its rules.

Every command starts here. Users' Python needs numba, so its loader is imported only when a variant has some.
"""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from bluffsim.sim.core.game import Game
from bluffsim.sim.core.house_rule import joined_rules
from bluffsim.sim.core.variant_file import base_of, is_variant_file, parse_variant_file, read_toml
from bluffsim.sim.core.variant_like import RuleCode, VariantLike, is_code
from bluffsim.sim.core.variant_syntax import split_variant
from bluffsim.sim.core.variants import Ruleset, Settings, VariantSpec, games, setting_names, settings_given
from bluffsim.sim.errors import IncompatibleError, InputError
from bluffsim.sim.util.parsing import is_file, match_choice, split_options
from bluffsim.sim.util.text import format_value, quoted, suggest

_MAX_BASES = 10


def ruleset(
    variant: VariantLike | VariantSpec,
    settings: Settings | None = None,
    players: int | str | None = None,
    *,
    compile: bool = True,
) -> Ruleset:
    """Return the checked rules of a variant, overridden by `settings` and `players`."""
    overrides = settings_given(settings, players)
    return resolve_variant(variant, compile=compile).ruleset(overrides)


def resolve_variant(
    variant: VariantLike | VariantSpec, *, compile: bool = True, game: Game | None = None
) -> VariantSpec:
    """Return a variant with its files read. If `compile` is false, its rule files run as plain Python.

    `game` is the game to assume for rule files that are not joined to a named variant.
    """
    if isinstance(variant, VariantSpec):
        return variant
    parts: list[Any] = list(variant) if isinstance(variant, list | tuple) else [variant]
    texts, code = [str(part) for part in parts if isinstance(part, str | Path)], list(filter(is_code, parts))
    if not parts or len(texts) + len(code) < len(parts):
        raise InputError(
            f"A variant is a name, the path of a rule file, or a list of those and of a rule's functions, not "
            f"{quoted(variant)}."
        )
    if len(texts) > 1 and not code:  # `report` takes such a list for several variants
        raise InputError(f"Join variants with +, as in {quoted('+'.join(texts))}. `report` sets them side by side.")
    spec = replace(_joined(texts, code, Path(), 0, game), typed="" if code else texts[0])
    return spec if compile else replace(spec, house_rules=tuple(rule.uncompiled() for rule in spec.house_rules))


def _games_by_variant() -> dict[str, Game]:
    return {name: game for game in games().values() for name in game.variants}


def _is_python(name: str) -> bool:
    return name.lower().endswith(".py")


def _exists(name: str, folder: Path) -> bool:
    is_path = is_variant_file(name) or _is_python(name)
    return match_choice(name, _games_by_variant()) in _games_by_variant() or (
        is_path and is_file(_beside(folder, name))
    )


def _beside(folder: Path, path: str) -> str:
    """Resolve a path that a variant file contains, which is relative to that file's folder."""
    return path if folder == Path() else str(folder / os.path.expanduser(path))  # noqa: PTH111  (Path's may raise)


def _joined(
    texts: Sequence[str], code: Sequence[RuleCode], folder: Path, depth: int, game: Game | None = None
) -> VariantSpec:
    """Join the parts of a variant. Their settings must agree, and any `:key=value` options override them all."""
    parts = [part for text in texts for part in split_variant(text, partial(_exists, folder=folder))]
    names, options = [split_options(part)[0] for part in parts], [split_options(part)[1] for part in parts]
    specs = _read_parts(names, code, folder, depth, game)
    game, labels = specs[0].game, [*names, *(spec.name for spec in specs[len(names) :])]
    for label, spec in zip(labels, specs, strict=True):
        if spec.game is not game and (game.is_file or spec.game.is_file):
            raise InputError(f"{quoted(labels[0])} and {quoted(label)} cannot be joined: a game file is a whole game.")
        if spec.game is not game:
            raise InputError(
                f"{quoted(labels[0])} is a variant of {game.title} and {quoted(label)} of {spec.game.title}: they "
                "cannot be joined."
            )

    def settings_for(players: int | None) -> Settings:
        return _merged(game, labels, [spec.settings_for(players) for spec in specs])

    sizes = sorted({count for spec in specs for count in spec.by_players})
    house_rules = joined_rules([rule for spec in specs for rule in spec.house_rules])
    if house_rules:
        from bluffsim.sim.user_code.rule_loader import check_together

        check_together(game, house_rules)
    called = [part.replace(name, spec.name, 1) for part, name, spec in zip(parts, names, specs, strict=False)]
    name, by_players = "+".join([*called, *labels[len(names) :]]), {count: settings_for(count) for count in sizes}
    overrides = _merged(game, parts, [_from_folder(game, settings_given(pairs), folder) for pairs in options])
    return VariantSpec(name, game, settings_for(None), by_players, house_rules).overridden(overrides)


def _read_parts(
    names: Sequence[str], code: Sequence[RuleCode], folder: Path, depth: int, game: Game | None
) -> list[VariantSpec]:
    """Return a spec for each part. Python is read last, since it need not say which game it is for."""
    read = {
        name: _from_file(_beside(folder, name), depth) if is_variant_file(name) else _built_in(name)
        for name in names
        if not _is_python(name)
    }
    game = next((part.game for part in read.values()), game)
    functions = [part for part in code if callable(part)]
    sources: list[Any] = [*dict.fromkeys(filter(_is_python, names)), *(part for part in code if not callable(part))]
    unnamed = []
    for source in [*sources, functions] if functions else sources:
        from bluffsim.sim.user_code.rule_loader import load_rule

        game, rule = load_rule(_beside(folder, source) if isinstance(source, str) else source, game)
        if isinstance(source, str):
            read[source] = VariantSpec(rule.name, game, house_rules=(rule,))
        else:
            unnamed.append(VariantSpec(rule.name, game, house_rules=(rule,)))
    return [*(read[name] for name in names), *unnamed]


def _merged(game: Game, names: Sequence[str], groups: Sequence[Mapping[str, object]]) -> dict[str, object]:
    """Return the union of several parts' settings, or raise `InputError` if two give one setting different values."""
    merged: dict[str, tuple[str, object]] = {}
    for name, settings in zip(names, groups, strict=True):
        for key, value in settings.items():
            setter, first = merged.setdefault(key, (name, value))
            read = game.rules.read if key in game.rules.model_fields else lambda key, value: format_value(value)
            if first != value and read(key, first) != read(key, value):
                raise InputError(
                    f"{quoted(setter)} and {quoted(name)} contradict each other: one sets {key}={format_value(first)}, "
                    f"the other {key}={format_value(value)}. Choose one."
                )
    return {key: value for key, (_, value) in merged.items()}


def _built_in(typed: str) -> VariantSpec:
    owners = _games_by_variant()
    if (name := match_choice(typed, owners)) not in owners:
        raise InputError(f"There is no variant {quoted(typed)}. {_advice(typed.lower(), owners)}")
    return VariantSpec(typed, owners[name], owners[name].variants[name].settings)


def _advice(typed: str, owners: Mapping[str, Game]) -> str:
    words = re.findall(r"[\w-]+", typed)
    if len(words) > 1 and all(word in owners for word in words):
        return f"Join variants with +, as in '{'+'.join(words)}'."
    for game in games().values():
        if " ".join(words).replace("-", " ") in (game.name, game.title.lower()):
            return f"That is a game. Name one of its variants: {', '.join(game.variants)}."
    nearby = [f"{typed}.py"] if is_file(f"{typed}.py") else []
    return suggest(typed, [*owners, *nearby])


def _from_file(path: str, depth: int) -> VariantSpec:
    if depth > _MAX_BASES:
        raise InputError(f"The rule file {quoted(path)} is its own base, or has over {_MAX_BASES} bases.")
    table, folder = read_toml(path), Path(path).expanduser().parent
    try:
        base = _joined([base_of(table, setting_names())], [], folder, depth + 1)
        file = parse_variant_file(table, path, [*setting_names(), *base.rule_settings])
        spec = base.overridden(_from_folder(base.game, file.settings, folder))
        sections = {
            count: {**spec.settings_for(count), **_from_folder(base.game, settings, folder)}
            for count, settings in file.by_players.items()
        }
        spec = replace(spec, name=file.name, by_players={**spec.by_players, **sections})
        for overrides in ({}, *({"players": count} for count in sections)):
            with suppress(IncompatibleError):  # the number of players may yet be given
                spec.ruleset(overrides)
    except InputError as error:
        if str(error).startswith("In the rule file"):
            raise
        raise InputError(f"In the rule file {quoted(path)}: {error}") from None
    return spec


def _from_folder(game: Game, settings: Mapping[str, object], folder: Path) -> dict[str, object]:
    """Return the settings with any paths in them resolved against a variant file's folder."""
    resolved = dict(settings)
    for key in game.rules.file_settings():
        value, default = settings.get(key), game.rules.model_fields[key].default
        if isinstance(value, str) and match_choice(value, [default]) != default:
            resolved[key] = _beside(folder, value)
    return resolved
