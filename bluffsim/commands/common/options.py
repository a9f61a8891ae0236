"""The flags that commands share: those declared in `api/common/options.py`, and those of the command line alone.

Values reach the public functions as typed, so the command line and Python check them alike.
"""

from collections.abc import Callable
from typing import Any

import click

from bluffsim.api.common import options as shared
from bluffsim.commands.common.output import DECISION_GAMES
from bluffsim.sim.errors import InputError
from bluffsim.sim.util.parsing import parse_pairs

Flags = Callable[[Any], Any]  # a decorator that gives a command one flag, or several


def _flag(keyword: str, declared: object, **changes: Any) -> Flags:
    """Return the click option for a shared option, with `changes` to click's arguments."""
    option = shared.option_of(declared)
    flag, _, metavar = str(option.flag).partition(" ")
    attributes: dict[str, Any] = {"help": option.help}
    if not metavar:
        # Not `flag_value`: click 8.3.0 to 8.3.2 take a default of True to mean that the flag was given.
        attributes |= {"is_flag": True, "callback": lambda ctx, param, value: bool(value) != option.default}
    else:
        attributes |= {"metavar": metavar, "type": click.Path() if metavar == "FILE" else str}
        if option.default is not None:
            attributes |= {"default": str(option.default), "show_default": True}
    return click.option(flag, keyword, **attributes | changes)


def _group(group: type) -> Flags:
    members = group.__annotations__.items()
    return _together(*(_flag(keyword, declared) for keyword, declared in members if shared.option_of(declared).flag))


def _together(*flags: Flags) -> Flags:
    def decorate(command: Any) -> Any:
        for flag in reversed(flags):
            command = flag(command)
        return command

    return decorate


def _variant_names(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    """Return the shell completions of a partly typed --variant."""
    from bluffsim.sim.core.variants import games

    joined, plus, last = typed.rpartition("+")
    return [joined + plus + name for game in games().values() for name in game.variants if name.startswith(last)]


def _read_settings(ctx: click.Context, param: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    return parse_pairs(pairs, "--set ")


def _one_variant(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> str | None:
    """Reject a repeated --variant.

    `report` takes several, so people try it elsewhere, and click would keep the last.
    """
    if len(values) > 1:
        raise InputError(
            f"`{ctx.info_name}` takes one --variant. Join variants with + to play them together, "
            "or set them side by side with `bluffsim report`."
        )
    return values[0] if values else None


def variant_option(default: object = shared.option_of(shared.Variant).default, **changes: Any) -> Flags:
    """Return the --variant flag, which can be repeated only if `multiple` is passed."""
    if not changes.get("multiple"):
        changes |= {"multiple": True, "callback": _one_variant}
    defaults = [default] if default else None
    return _flag("variant", shared.Variant, default=defaults, shell_complete=_variant_names, **changes)


def games(what: str, default: str) -> Flags:
    return click.option("--games", metavar="N", help=f"{what}, such as 5000, 200k or 1M.  [default: {default}]")


def _file(flag: str, help: str) -> Flags:
    return click.option(flag, metavar="FILE", type=click.Path(), help=help)


settings = _flag("settings", shared.Settings, multiple=True, callback=_read_settings)
players = _flag("players", shared.Players)
rules = _together(variant_option(), settings, players)
strategy = _flag("strategy", shared.LineUp, multiple=True)
fixed_seats = _flag("fixed_seats", shared.FixedSeats)
rotate_dealer = _flag("rotate_dealer", shared.RotateDealer)
pace = _flag("pace", shared.Pace)
within = _flag("within", shared.Within)
minutes = _flag("minutes", shared.Minutes)
seed = _flag("seed", shared.PlayOptions.__annotations__["seed"])
playing = _group(shared.PlayOptions)
saving = _group(shared.SaveOptions)
judging = _group(shared.VerdictOptions)

# The arguments of `Output`.
format_ = click.option(
    "--format",
    type=click.Choice(["table", "json", "csv", "markdown"], case_sensitive=False),
    default="table",
    show_default=True,
    help="How to print the result.",
)
out = _file("--out", "Save the result as JSON.")
chart = _file("--chart", "Save a chart to this .png or .svg file.")
output = _together(format_, out, chart)
rows = _together(
    _file("--rows", "Write a row for each game to this .csv or .parquet file."),
    _file("--decisions", "Write a row for each decision in the first games to this .csv or .parquet file."),
    click.option(
        "--decision-games", metavar="N", help=f"How many games --decisions covers.  [default: {DECISION_GAMES}]"
    ),
)
