"""Writes the rules that a rule search chose as a TOML variant file, for `sweep --want ... --best FILE`."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from textwrap import wrap

from bluffsim.analyses.rule_search.candidates import RuleCandidate
from bluffsim.analyses.rule_search.search import RuleSearch
from bluffsim.reports.common.page_parts import who_plays_what
from bluffsim.reports.results.rule_search import sentences
from bluffsim.reports.storage.own_files import signed
from bluffsim.reports.storage.result_file import check_replaceable
from bluffsim.sim.core.variant_syntax import split_variant
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.errors import InputError
from bluffsim.sim.util.files import check_writable
from bluffsim.sim.util.parsing import is_file, match_choice, normalise_keys, split_options
from bluffsim.sim.util.text import format_value, join_words, printable, quoted


def best_rules_path(name: str | Path) -> Path:
    """Return the checked path of the file to write."""
    if not str(name).lower().endswith(".toml"):
        raise InputError(f"The rule file {quoted(name)} cannot be written: its name must end in .toml.")
    check_replaceable(path := check_writable(name, "rule file"))
    return path


@dataclass(frozen=True)
class BestRulesFile:
    search: RuleSearch
    path: Path
    base: str
    fixed: Mapping[str, object]  # as typed, after the variant's name or with --set

    @classmethod
    def of(cls, search: RuleSearch, path: Path) -> "BestRulesFile":
        """Return the file for a search.

        Raise `InputError`, before any game is played, if TOML cannot hold its rules.
        """
        grid, rules = search.grid, search.candidates[0].ruleset
        cannot = f"The rule file {quoted(path)} cannot be written"
        if not grid.variant.typed:
            raise InputError(f"{cannot}: it can name only rules that are in a file. Save yours as a .py file.")
        if tuned := [axis.name for axis in grid.axes if axis.kind == "parameter"]:
            raise InputError(f"{cannot}: {tuned[0]} is a strategy's parameter, and no rule. Drop it or --best.")
        variants, names = rules.game.variants, []
        fixed: dict[str, object] = {}
        for part in split_variant(
            grid.variant.typed, lambda name: match_choice(name, variants) in variants or is_file(name)
        ):
            name, options = split_options(part)
            names.append(name if match_choice(name, variants) in variants else _relative_path(path, name))
            fixed |= normalise_keys(options, rules.rules.values())
        fixed |= normalise_keys(grid.settings, rules.rules.values())
        for key in rules.rules.file_settings():
            values = [fixed.get(key, ""), *(v for axis in grid.axes if axis.key == key for v in axis.objects.values())]
            if not all(isinstance(value, str | Path) for value in values):
                raise InputError(f"{cannot}: it can name only a {key} that is in a file.")
        return cls(search, path, "+".join(names), {key: value for key, value in fixed.items() if key != "players"})

    @property
    def is_written(self) -> bool:
        """Whether the file is written, which needs a finished search and rules that pass at some table size."""
        return not self.search.partial and bool(self.search.solved)

    def text(self) -> str:
        search = self.search
        by_size = {players: self._settings(candidate) for players, candidate in search.best.items()}
        passing = [settings for players, settings in by_size.items() if search.passing(players)]
        common = max(passing, key=passing.count)
        if len(search.sizes) > 1:  # a value for each seat fits one table size
            common = {key: value for key, value in common.items() if not isinstance(value, tuple)}
        lines = [
            *_comment(self._about()),
            f"base = {_value(self.base)}",
            "",
            "[settings]",
            *_pairs(self._with_players(common)),
        ]
        for players in search.sizes:
            overrides = {key: value for key, value in by_size.get(players, {}).items() if common.get(key) != value}
            warning = [] if search.passing(players) else _comment(self._warning(players))
            if overrides or warning:
                lines += ["", *warning, *([f"[players.{players}]", *_pairs(overrides)] if overrides else [])]
        return signed("\n".join(lines) + "\n")

    def _with_players(self, settings: dict[str, object]) -> dict[str, object]:
        """Return the settings, with `players` added if needed to make the default table size one that was searched."""
        search, rules = self.search, self.search.candidates[0].ruleset
        raw_default = search.grid.variant.settings.get("players", rules.game.rules.model_fields["players"].default)
        default = rules.game.rules.read("players", raw_default)
        if len(search.sizes) > 1 and default in search.sizes and "players" not in search.grid.variant.settings:
            return settings
        return {"players": min(search.solved, key=lambda players: abs(players - default)), **settings}

    def _settings(self, candidate: RuleCandidate) -> dict[str, object]:
        varied = {axis.key: value for axis, value in zip(self.search.grid.axes, candidate.point, strict=True)}
        return {
            key: self._stored_value(key, typed, candidate.ruleset) for key, typed in {**self.fixed, **varied}.items()
        }

    def _stored_value(self, key: str, typed: object, rules: Ruleset) -> object:
        """Return a setting's parsed value, however it was typed, or its path if it came from a file."""
        value = rules.rules.values()[key]
        return (
            _relative_path(self.path, str(typed).strip())
            if key in rules.rules.file_settings() and type(value) is tuple
            else value
        )

    def _about(self) -> str:
        search = self.search
        sizes = join_words(search.solved, "or")
        lines = [
            f"With {sizes} players these rules meet {sentences.goals(search)}.",
            f"Found by `bluffsim sweep --want` with seed {search.seed}, at {search.pace:g} seconds a turn.",
            sentences.confirmed(search),
            *sentences.overlooked(search),
            *who_plays_what(search.grid.bots),
        ]
        if search.rotate_dealer:
            order = join_words(bot.label for bot in search.grid.bots)
            lines.append(f"Play with --rotate-dealer: a setting by seat is for {order}, in that order.")
        return " ".join([*lines, *sentences.assumptions(search)])

    def _warning(self, players: int) -> str:
        if nearest := self.search.best.get(players):
            return (
                f"With {players} players no candidate passes. The nearest is used: {sentences.misses(nearest.trial)}."
            )
        return f"With {players} players no candidate passes, and under the nearest too many games have no winner."


def _relative_path(rule_file: Path, path: str) -> str:
    """Return `path` relative to the rule file's folder, which is where a path in such a file starts from."""
    file = Path(path).expanduser().absolute()
    file = file.parent.resolve() / file.name
    try:
        return Path(os.path.relpath(file, rule_file.parent.resolve())).as_posix()
    except ValueError:  # it is on another drive
        return file.as_posix()


def _comment(text: str) -> list[str]:
    return [f"# {line}" for line in wrap(printable(text), 110, break_on_hyphens=False, break_long_words=False)]


def _pairs(settings: Mapping[str, object]) -> list[str]:
    return [f"{key if key.isascii() else _value(key)} = {_value(value)}" for key, value in settings.items()]


def _value(value: object) -> str:
    """Format a value for TOML, which writes these types as JSON does."""
    return json.dumps(format_value(value) if isinstance(value, tuple) else value, ensure_ascii=False)
