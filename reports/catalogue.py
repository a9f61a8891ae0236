"""Lists the variants, settings and strategies, for `bluffsim variants` and `bluffsim strategies`."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from bluffsim.reports.render.page import Grid, Page, Paragraph
from bluffsim.sim.core.game import Game
from bluffsim.sim.core.house_rule import HouseRule
from bluffsim.sim.core.settings import HOUSE_RULE_MARK, READING_MARK, Setting, legend
from bluffsim.sim.util.text import format_value
from bluffsim.sim.version import FORMAT, VERSION

if TYPE_CHECKING:
    from bluffsim.sim.engine.bot import Bot

_MAX_SHOWN = 12  # parameters; a tuned strategy's would fill screens


def variant_records(game: Game) -> list[dict[str, Any]]:
    return [
        {"game": game.name, "variant": name, "summary": variant.summary, "settings": dict(variant.settings)}
        for name, variant in game.variants.items()
    ]


def setting_records(game: Game, files: Sequence[HouseRule] = ()) -> list[dict[str, Any]]:
    return [
        {
            "game": game.name,
            "setting": s.name,
            "default": s.default,
            "meaning": s.meaning,
            "values": s.values,
            "mark": s.mark,
        }
        for s in _settings(game, files)
    ]


def _settings(game: Game, files: Sequence[HouseRule]) -> list[Setting]:
    """Return a game's settings, and then those of some Python files."""
    own = [(file, setting) for file in files for setting in file.settings]
    described = (Setting(s.name, format_value(s.value), f"A setting of {file.name}.", s.values, "") for file, s in own)
    return [*game.rules.settings(), *described]


def strategy_records(game: Game, bots: Iterable["Bot"]) -> list[dict[str, Any]]:
    return [
        {
            "game": game.name,
            "strategy": bot.name,
            "summary": bot.summary,
            "parameters": {name: parameter.value for name, parameter in bot.parameters.items()},
            "ranges": {name: parameter.values for name, parameter in bot.parameters.items()},
        }
        for bot in bots
    ]


def pairs(values: dict[str, Any]) -> str:
    return " ".join(f"{key}={format_value(value)}" for key, value in values.items())


def variants_page(games: Sequence[Game], files: Sequence[HouseRule] = ()) -> Page:
    """`files` are the rule files or the game file of a variant, if only its game is listed."""
    page: list[Paragraph | Grid] = []
    for game in games:
        variants = [[row["variant"], row["summary"], pairs(row["settings"])] for row in variant_records(game)]
        settings = [[s.name + s.mark, s.default, s.values, s.meaning] for s in _settings(game, files)]
        page += [
            Paragraph(game.title, "heading"),
            *([Grid(["variant", "what it is", "settings"], variants, 3)] if variants else []),
            Grid(["setting", "default", "values", "meaning"], settings, 4),
        ]
    for file in files:
        names = {"Decisions": file.choices, "Measures": file.measures}
        page += [Paragraph(f"{kind} of {file.name}: {', '.join(listed)}.") for kind, listed in names.items() if listed]
    if games[0].is_file:
        return [*page, Paragraph("Change a setting with --set KEY=VALUE.", "note")]
    usage = (
        "Join variants of one game with +, and change a setting with --set KEY=VALUE. "
        "`bluffsim new my_rule.py --rule` starts a rule of your own, and `bluffsim new my_game.py --game` a whole game."
    )
    return [*page, Paragraph(usage, "note"), Paragraph(f"{legend(READING_MARK + HOUSE_RULE_MARK)}.", "note")]


def strategies_page(rosters: Sequence[tuple[Game, list["Bot"]]]) -> Page:
    page: list[Paragraph | Grid] = []
    for game, bots in rosters:
        rows = [[bot.name, bot.summary, _parameters(bot, in_full=len(bots) == 1)] for bot in bots]
        page += [Paragraph(game.title, "heading"), Grid(["strategy", "how it plays", "parameters"], rows, 3)]
    own = "Set a parameter as in --strategy simple:doubt=0.2; `bluffsim new` starts your own."
    if (game := rosters[0][0]).is_file:
        own = "`bluffsim new my_bot.py`, with the same --variant, starts your own."
    usage = f"The default is {game.default_strategy}. {own}"
    learned = "--strategy learned seats a player that is trained by self-play under the rules that you choose."
    return [*page, Paragraph(usage, "note"), Paragraph(learned, "note")]


def _parameters(bot: "Bot", in_full: bool) -> str:
    shown = [f"{name}={format_value(p.value)}{p.span and f' ({p.span})'}" for name, p in bot.parameters.items()]
    if len(shown) > _MAX_SHOWN and not in_full:
        return f"{len(shown)} of them: see `bluffsim strategies {bot.name}`"
    return "\n".join(shown)


def as_data(format: str, tables: dict[str, list[dict[str, Any]]]) -> str:
    """Return all the tables as JSON, or the first that has rows as CSV."""
    import pandas as pd

    from bluffsim.reports.render.formats import as_csv, as_json

    if format == "json":
        return as_json({"format": FORMAT, "version": VERSION, **tables})
    first = pd.DataFrame(next(filter(None, tables.values())))
    return as_csv(first.map(lambda cell: pairs(cell) if isinstance(cell, dict) else cell))
