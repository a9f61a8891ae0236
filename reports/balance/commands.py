"""The commands that a report prints, to repeat it and to watch its games."""

import shlex
from collections.abc import Iterable, Mapping
from functools import reduce
from pathlib import Path

from bluffsim.analyses.balance.plan import Candidate, Section, rule_settings
from bluffsim.analyses.balance.study import Study
from bluffsim.sim.rules.variants import Recipe
from bluffsim.sim.text import as_typed, spellable
from bluffsim.strategies.loading.spec import DEFAULT


def _line(command: str, options: Iterable[tuple[str, object]]) -> str:
    given = [part for name, value in options if value is not None for part in (f"--{name}", str(value))]
    return shlex.join(["bluffsim", command, *given])


def _settings(settings: Mapping[str, object]) -> list[tuple[str, str]]:
    return [("set", f"{key}={as_typed(value) if spellable(value) else 'FILE'}") for key, value in settings.items()]


def typeable(study: Study) -> bool:
    """False if some strategy or rule was a Python object, which no command line can name."""
    request = study.request
    return all(isinstance(spec, str | Path) for spec in request.strategies) and all(
        each.typed for each in request.variants
    )


def _variant(variant: Recipe) -> tuple[str, str]:
    names = {rule.name for rule in variant.house_rules}
    return "variant", variant.typed or reduce(lambda text, name: text.replace(name, "FILE.py"), names, variant.name)


def _strategies(study: Study) -> list[tuple[str, object]]:
    return [("strategy", spec if isinstance(spec, str | Path) else "FILE.py") for spec in study.request.strategies]


def reproduce(study: Study) -> str:
    request = study.request
    options = [
        *map(_variant, request.variants),
        *_settings(request.settings),
        ("players", ",".join(map(str, request.players)) or None),
        ("focus", request.focus),
        *_strategies(study),
        ("games", study.games),
        ("tolerance", f"{study.tolerance * 100:.12g}"),
        ("pace", request.pace and f"{request.pace:.12g}"),
        ("seed", request.seed),
        ("out", "report"),
    ]
    flags = {"--exploit": request.exploit, "--no-compile": not request.compile}
    return " ".join([_line("report", options), *(flag for flag, given in flags.items() if given)])


def replays(study: Study, section: Section, candidate: Candidate) -> list[tuple[str, str]]:
    """What each shows, and its command: a typical game, and an unfinished one if there was any."""
    games = []
    if typical := candidate.focus.typical_game:
        kind = "One of the few that finish" if candidate.focus.stalls else "A typical game"
        games.append((f"{kind}, of {typical[1]:,} turns", candidate.focus, typical[0]))
    for case in (candidate.focus, *candidate.cases.values()):
        if game := case.unfinished_game:
            games.append(("An unfinished game", case, game))
            break
    table = [
        _variant(candidate.recipe),
        *_settings({**section.settings, **rule_settings(candidate.recipe, study.request.settings)}),
    ]
    strategies = _strategies(study) or [("strategy", DEFAULT)]
    return [
        (what, _line("replay", [*table, ("players", case.players), *strategies, ("seed", case.seed), ("game", game)]))
        for what, case, game in games
    ]
