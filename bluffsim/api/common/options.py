"""The options that commands share. Each is declared here alone, for its keyword, its flag and the help of both.

A function names the single ones in its signature, and takes groups as `**options: Unpack[Group]`.
`--help` reads this module, so it imports nothing heavy.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import wraps
from importlib import import_module
from inspect import Parameter, getdoc, signature
from pathlib import Path
from textwrap import fill
from typing import Annotated, Any, ParamSpec, TypedDict, TypeVar, get_args, get_origin

from bluffsim.sim.core.variant_like import VariantLike
from bluffsim.sim.errors import InputError
from bluffsim.sim.util.output_guard import guard_outputs
from bluffsim.sim.util.parsing import parse_bool, parse_context
from bluffsim.strategies.learned.on_demand import training_with
from bluffsim.strategies.loading.strategy_like import StrategyLike

P = ParamSpec("P")
R = TypeVar("R")


@dataclass(frozen=True)
class Option:
    flag: str | None  # as `--help` shows it: "--seed N", or "--resume" for a switch. None: in Python only
    help: str
    default: object = None


Variant = Annotated[
    VariantLike,
    Option(
        "--variant V",
        "Names and rule files (.toml or .py), joined by +; then optionally :key=value,… See `bluffsim variants`. In "
        "Python, also a list of a variant and a rule's functions.",
        default="classic",
    ),
]
Settings = Annotated[
    Mapping[str, object] | None,
    Option("--set KEY=VALUE", "Override the variant's settings: --set lives=2 for each, or settings={'lives': 2}."),
]
Players = Annotated[int | str | None, Option("--players N", "How many play; 4 by default.")]
LineUp = Annotated[
    StrategyLike | Sequence[StrategyLike] | None,
    Option(
        "--strategy S",
        "A name, a .py file, a learned player or a solved policy; then optionally :key=value,… Mum=expert names the "
        "player. In Python, also a function, a Strategy, or a dict by name. Give one or several; the last fills the "
        "remaining seats.",
    ),
]
FixedSeats = Annotated[
    bool, Option("--fixed-seats", "Keep a mixed line-up in the order given, instead of moving it round.", default=False)
]
RotateDealer = Annotated[
    bool,
    Option(
        "--rotate-dealer",
        "Keep the players in the order given, and pass the first turn to the left after each game. A setting by seat, "
        "as lives=3/4/3, stays with its player.",
        default=False,
    ),
]
Pace = Annotated[float | str | None, Option("--pace SECONDS", "Seconds a turn; the game's own by default.")]
Within = Annotated[
    float | str | tuple[float, float] | None,
    Option("--within MINUTES", "Give the share of games that take at most this long, as 20, or a range, as 5..15."),
]
Minutes = Annotated[
    float | str | None,
    Option("--minutes M", "Stop a search after about this long. With no number of games, search for all that time."),
]


class PlayOptions(TypedDict, total=False):
    """Of every command that plays many games."""

    seed: Annotated[int | str | None, Option("--seed N", "Repeats a result. If left out, it is drawn and reported.")]
    threads: Annotated[
        int | str | None,
        Option("--threads N", "All cores by default. It never changes the result, unless a search runs out of time."),
    ]
    scheduler: Annotated[
        object,
        Option(
            "--scheduler ADDRESS",
            "Play on a Dask cluster: `local`, an address or, in Python, a Client. The result is the same.",
        ),
    ]
    compile: Annotated[
        bool,
        Option(
            "--no-compile",
            "Whether to compile your own strategies and rules where that is known to give Python's answers. "
            "--no-compile plays them all as plain Python, which is slow and gives the same result.",
            default=True,
        ),
    ]
    require_compile: Annotated[
        bool,
        Option(
            "--require-compile",
            "Stop with every reason if your own strategy or rule cannot be compiled, and do not play it as Python.",
            default=False,
        ),
    ]
    progress: Annotated[bool, Option(None, "Say on stderr what compiles, and show a bar.", default=True)]


class SaveOptions(TypedDict, total=False):
    """Of a command that saves as it goes."""

    out: Annotated[str | Path | None, Option("--out FILE", "Save the JSON here, every few seconds and at the end.")]
    resume: Annotated[
        bool,
        Option(
            "--resume",
            "Carry on from the `out` file, or extend it. A seed or a number of games left out is the file's.",
            default=False,
        ),
    ]
    overwrite: Annotated[
        bool, Option("--overwrite", "Start again, even if the `out` file is unfinished.", default=False)
    ]


class VerdictOptions(TypedDict, total=False):
    """Of a command that says whether a game is fair, and how long it takes."""

    tolerance: Annotated[
        float | str,
        Option(
            "--tolerance POINTS", "The most points that the best seat may lead the worst in a fair game.", default=5
        ),
    ]
    pace: Pace


class RowOptions(TypedDict, total=False):
    """Of a command that can give its games one by one. Their flags differ, for they can only name files."""

    rows: Annotated[
        bool | str | Path | None,
        Option(
            None, "Also give `result.rows`, a row for each game; or a .csv or .parquet file for them.", default=False
        ),
    ]
    decisions: Annotated[
        int, Option(None, "Also give `result.decisions`, a row for each decision of this many games.", default=0)
    ]


def option_of(annotation: Any) -> Option:
    option: Option = annotation.__metadata__[0]
    return option


def with_shared_options(function: Callable[P, R]) -> Callable[P, R]:
    """As if every shared option were spelt out in the function's signature, and in the Args that end its docstring.

    The function runs under a guard, which covers its `out` and its `rows`, and can seat `learned` under any rules.
    """
    written = signature(function)
    own = [each for each in written.parameters.values() if each.kind is not Parameter.VAR_KEYWORD]
    grouped = _keywords_of(written.parameters["options"]) if "options" in written.parameters else []
    shown, doc = [], [getdoc(function) or ""]
    for parameter in own + grouped:
        if get_origin(parameter.annotation) is Annotated:
            kind, option = get_args(parameter.annotation)
            doc.append(
                fill(
                    f"{parameter.name}: {option.help}",
                    116,
                    initial_indent=" " * 4,
                    subsequent_indent=" " * 8,
                    break_on_hyphens=False,
                )
            )
            parameter = parameter.replace(annotation=kind)
        shown.append(parameter)
    whole, defaults = written.replace(parameters=shown), {each.name: each.default for each in grouped}

    @wraps(function)
    def checked(*arguments: Any, **keywords: Any) -> R:
        try:
            whole.bind(*arguments, **keywords)
        except TypeError as error:
            raise TypeError(f"{function.__name__}() {error}") from None
        for name, given in keywords.items():
            if whole.parameters[name].annotation is bool and isinstance(given, str):  # "false" would count as true
                with parse_context(f"The argument {name}", given, "true or false"):
                    keywords[name] = parse_bool(given)
        if keywords.get("require_compile") and not keywords.get("compile", True):
            raise InputError("--no-compile and --require-compile contradict each other. Drop one.")
        teacher = training_on_demand(keywords.get("threads"), keywords.get("progress", True))
        with guard_outputs(out=keywords.get("out"), rows=keywords.get("rows")), teacher:
            return function(*arguments, **defaults | keywords)

    checked.__signature__ = whole  # type: ignore[attr-defined]
    checked.__doc__ = "\n".join(doc)
    return checked


def training_on_demand(threads: object = None, progress: bool = True) -> AbstractContextManager[None]:
    """Within it, `learned` is learned where there is none yet."""
    return training_with(
        lambda ruleset: import_module("bluffsim.api.common.first_use").train_player(ruleset, threads, progress)
    )


def _keywords_of(options: Parameter) -> list[Parameter]:
    (group,) = get_args(options.annotation)
    return [
        Parameter(name, Parameter.KEYWORD_ONLY, default=option_of(annotation).default, annotation=annotation)
        for name, annotation in group.__annotations__.items()
    ]
