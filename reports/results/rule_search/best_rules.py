"""`--best`: the rules that a search chose, as a TOML rule file."""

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


def best_rules_path(given: str | Path) -> Path:
    if not str(given).lower().endswith(".toml"):
        raise InputError(f"The rule file {quoted(given)} cannot be written: its name must end in .toml.")
    check_replaceable(path := check_writable(given, "rule file"))
    return path


@dataclass(frozen=True)
class BestRulesFile:
    search: RuleSearch
    path: Path
    base: str
    fixed: Mapping[str, object]  # as typed, after the variant's name or with --set

    @classmethod
    def of(cls, search: RuleSearch, path: Path) -> "BestRulesFile":
        """Refuses what no rule file can say, before anything is played."""
        grid, rules = search.grid, search.candidates[0].ruleset
        cannot = f"The rule file {quoted(path)} cannot be written"
        if not grid.variant.typed:
            raise InputError(f"{cannot}: it can name only rules that are in a file. Save yours as a .py file.")
        if tuned := [axis.name for axis in grid.axes if axis.kind == "parameter"]:
            raise InputError(f"{cannot}: {tuned[0]} is a strategy's parameter, and no rule. Leave out one of the two.")
        variants, names = rules.game.variants, []
        fixed: dict[str, object] = {}
        for part in split_variant(
            grid.variant.typed, lambda name: match_choice(name, variants) in variants or is_file(name)
        ):
            name, options = split_options(part)
            names.append(name if match_choice(name, variants) in variants else _from(path, name))
            fixed |= normalise_keys(options, rules.rules.values())
        fixed |= normalise_keys(grid.settings, rules.rules.values())
        for key in rules.rules.file_settings():
            given = [fixed.get(key, ""), *(v for axis in grid.axes if axis.key == key for v in axis.objects.values())]
            if not all(isinstance(each, str | Path) for each in given):
                raise InputError(f"{cannot}: it can name only a {key} that is in a file.")
        return cls(search, path, "+".join(names), {key: value for key, value in fixed.items() if key != "players"})

    @property
    def is_written(self) -> bool:
        """Rules that pass nowhere are not kept as the best."""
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
            *_pairs(self._seats(common)),
        ]
        for players in search.sizes:
            own = {key: value for key, value in by_size.get(players, {}).items() if common.get(key) != value}
            warning = [] if search.passing(players) else _comment(self._warning(players))
            if own or warning:
                lines += ["", *warning, *([f"[players.{players}]", *_pairs(own)] if own else [])]
        return signed("\n".join(lines) + "\n")

    def _seats(self, settings: dict[str, object]) -> dict[str, object]:
        """Opened with no number of players, the file should seat one that was searched."""
        search, rules = self.search, self.search.candidates[0].ruleset
        given = search.grid.variant.settings.get("players", rules.game.rules.model_fields["players"].default)
        usual = rules.game.rules.read("players", given)
        if len(search.sizes) > 1 and usual in search.sizes and "players" not in search.grid.variant.settings:
            return settings
        return {"players": min(search.solved, key=lambda players: abs(players - usual)), **settings}

    def _settings(self, candidate: RuleCandidate) -> dict[str, object]:
        varied = {axis.key: value for axis, value in zip(self.search.grid.axes, candidate.point, strict=True)}
        return {key: self._held(key, given, candidate.ruleset) for key, given in {**self.fixed, **varied}.items()}

    def _held(self, key: str, given: object, rules: Ruleset) -> object:
        """As it was checked, however it was typed; but a file goes by its name."""
        value = rules.rules.values()[key]
        return (
            _from(self.path, str(given).strip())
            if key in rules.rules.file_settings() and type(value) is tuple
            else value
        )

    def _about(self) -> str:
        search = self.search
        sizes = join_words(search.solved, "or")
        told = [
            f"With {sizes} players these rules meet {sentences.goals(search)}.",
            f"Found by `bluffsim sweep --want` with seed {search.seed}, at {search.pace:g} seconds a turn.",
            sentences.confirmed(search),
            *sentences.overlooked(search),
            *who_plays_what(search.grid.bots),
        ]
        if search.rotate_dealer:
            order = join_words(bot.label for bot in search.grid.bots)
            told.append(f"Play with --rotate-dealer: a setting by seat is for {order}, in that order.")
        return " ".join([*told, *sentences.assumptions(search)])

    def _warning(self, players: int) -> str:
        if nearest := self.search.best.get(players):
            return f"With {players} players no candidate passes. The nearest stands: {sentences.misses(nearest.trial)}."
        return f"With {players} players no candidate passes, and under the nearest too many games have no winner."


def _from(rule_file: Path, path: str) -> str:
    """A path in a rule file starts from that file's folder."""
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
    """JSON spells these as TOML does."""
    return json.dumps(format_value(value) if isinstance(value, tuple) else value, ensure_ascii=False)
