"""Builds the command lines that a report prints, with which a reader can repeat it or replay its games."""

from collections.abc import Iterable, Mapping
from functools import reduce
from pathlib import Path

from bluffsim.analyses.balance.candidate import Candidate, Section
from bluffsim.analyses.balance.plan import Request, rule_settings
from bluffsim.analyses.balance.study import Study
from bluffsim.reports.balance.front_matter import FrontMatter
from bluffsim.reports.balance.inputs import Inputs
from bluffsim.sim.core.variants import VariantSpec
from bluffsim.sim.util.text import command_line, format_value, has_text_form

_NAMING_FILES = ("variant", "set", "strategy")


def _line(command: str, options: Iterable[tuple[str, object]], inputs: Inputs) -> str:
    """Return a command line. An option whose value is True is a bare flag, and one that is False or None is omitted."""
    words = []
    for name, value in options:
        if isinstance(value, bool):
            words += [f"--{name}"] if value else []
        elif value is not None:
            words += [f"--{name}", inputs.beside(str(value)) if name in _NAMING_FILES else str(value)]
    return command_line(["bluffsim", command, *words])


def _settings(settings: Mapping[str, object]) -> list[tuple[str, str]]:
    return [
        ("set", f"{key}={format_value(value) if has_text_form(value) else 'FILE'}") for key, value in settings.items()
    ]


def typeable(study: Study) -> bool:
    """Return False if some strategy or rule was a Python object, which no command line can name."""
    request = study.request
    return all(isinstance(spec, str | Path) for spec in request.strategies) and all(
        variant.typed for variant in request.variants
    )


def _variant(variant: VariantSpec) -> tuple[str, str]:
    names = {rule.name for rule in variant.house_rules}
    return "variant", variant.typed or reduce(lambda text, name: text.replace(name, "FILE.py"), names, variant.name)


def _strategies(request: Request) -> list[tuple[str, object]]:
    return [("strategy", spec if isinstance(spec, str | Path) else "FILE.py") for spec in request.strategies]


def naming_files(request: Request) -> list[str]:
    """Return the request's arguments that may name files."""
    options = [*map(_variant, request.variants), *_settings(request.settings), *_strategies(request)]
    return [str(value) for _, value in options]


def reproduce(study: Study, front_matter: FrontMatter) -> str:
    """Return the command that makes the same report again."""
    request = study.request
    options = [
        *map(_variant, request.variants),
        *_settings(request.settings),
        ("players", ",".join(map(str, request.players)) or None),
        ("focus", request.focus),
        *_strategies(study.request),
        ("games", study.games),
        ("tolerance", f"{study.tolerance * 100:.12g}"),
        ("pace", request.pace and f"{request.pace:.12g}"),
        ("within", request.within and "..".join(f"{end:.12g}" for end in request.within).removeprefix("0..")),
        ("title", front_matter.title),
        ("note", front_matter.note),
        ("seed", request.seed),
        ("out", "report"),
        ("rotate-dealer", request.rotate_dealer),
        ("learn", request.learn),
        ("suggest", request.suggest),
        ("exploit", request.exploit),
        ("no-compile", not request.compile),
    ]
    return _line("report", options, front_matter.inputs)


def replays(study: Study, section: Section, candidate: Candidate, inputs: Inputs) -> list[tuple[str, str]]:
    """Return a description and a `replay` command for a typical game, and for an unfinished one if there was any."""
    games = []
    if typical := candidate.focus.typical_game:
        kind = "One of the few that finish" if candidate.focus.stalls else "A typical game"
        games.append((f"{kind}, of {typical[1]:,} turns", candidate.focus, typical[0]))
    for case in (candidate.focus, *candidate.cases.values()):
        if game := case.unfinished_game:
            games.append(("An unfinished game", case, game))
            break
    table = [
        _variant(candidate.variant_spec),
        *_settings({**section.settings, **rule_settings(candidate.variant_spec, study.request.settings)}),
    ]
    default = [("strategy", section.game.default_strategy)]
    strategies = _strategies(study.request) or default
    if section.given and typeable(study):  # `learned` may have stood in for a player of other rules
        strategies = [("strategy", bot.argument) for bot in candidate.focus.bots]
    seated = [*strategies, ("rotate-dealer", study.request.rotate_dealer)]
    return [
        (
            what,
            _line("replay", [*table, ("players", case.players), *seated, ("seed", case.seed), ("game", game)], inputs),
        )
        for what, case, game in games
    ]
