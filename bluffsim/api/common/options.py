"""Declares each option that several commands share, once: its keyword, its flag, and the help text of both.

A public function names single options in its signature, and takes groups as `**options: Unpack[Group]`.
`commands/common/options.py` makes the flags. `--help` imports this module, so it imports nothing heavy.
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
    python_help: str = ""  # follows `help` in a docstring, and is left out of `--help`


Variant = Annotated[
    VariantLike,
    Option(
        "--variant V",
        "The rules to play: a name from `bluffsim variants`, a rule file (.toml or .py), or a game file (.py). Join "
        "several with +, and add settings after a colon, as in multi-card+passing:decks=2.",
        python_help="It may also be a game's function, or a list of a variant and the functions of a house rule.",
        default="classic",
    ),
]
Settings = Annotated[
    Mapping[str, object] | None,
    Option(
        "--set KEY=VALUE",
        "Change a setting of the rules, as in --set lives=2. Repeat it to change several.",
        python_help="In Python, write settings={'lives': 2}.",
    ),
]
Players = Annotated[int | str | None, Option("--players N", "The number of players; 4 by default.")]
LineUp = Annotated[
    StrategyLike | Sequence[StrategyLike] | None,
    Option(
        "--strategy S",
        "Who plays: a name from `bluffsim strategies`, a .py file, or a file saved by `learn` or `solve`. Give one for "
        "each player; the last fills the remaining seats, and the default is regular, or random for a game file. "
        "Parameters follow a colon (simple:doubt=0.2), and Mum=expert gives the player a name.",
        python_help="It may also be a function, a Strategy, or a dict from players' names to strategies.",
    ),
]
FixedSeats = Annotated[
    bool,
    Option(
        "--fixed-seats",
        "Keep each strategy in the seat given. By default they change seats from game to game.",
        default=False,
    ),
]
RotateDealer = Annotated[
    bool,
    Option(
        "--rotate-dealer",
        "Keep the players in the order given, and let the next player start each game, as at a real table. A per-seat "
        "setting, such as lives=3/4/3, stays with its player.",
        default=False,
    ),
]
Pace = Annotated[
    float | str | None,
    Option("--pace SECONDS", "How long people take over a turn, to estimate minutes. Each game has its own default."),
]
Within = Annotated[
    float | str | tuple[float, float] | None,
    Option("--within MINUTES", "Also report the share of games that end within this time (20) or range (5..15)."),
]
Minutes = Annotated[
    float | str | None,
    Option("--minutes M", "Stop after about this long. If no number of games is given, search for the whole time."),
]


class PlayOptions(TypedDict, total=False):
    """The options of every command that plays many games."""

    seed: Annotated[
        int | str | None,
        Option(
            "--seed N", "The random seed; the same seed gives the same games. By default one is chosen and reported."
        ),
    ]
    threads: Annotated[
        int | str | None,
        Option(
            "--threads N",
            "The number of threads; one for each core by default. It does not change the result, unless a search has "
            "a time limit.",
        ),
    ]
    scheduler: Annotated[
        object,
        Option(
            "--scheduler ADDRESS",
            "Play on a Dask cluster: `local`, a scheduler's address or, in Python, a Client. The result is the same.",
        ),
    ]
    compile: Annotated[
        bool,
        Option(
            "--no-compile",
            "Your own strategies and rules are compiled where that is safe. --no-compile (compile=False) runs them as "
            "plain Python, which is slower and gives the same result.",
            default=True,
        ),
    ]
    require_compile: Annotated[
        bool,
        Option(
            "--require-compile",
            "If your strategy or rule cannot be compiled, stop and list why, instead of running it as plain Python.",
            default=False,
        ),
    ]
    progress: Annotated[bool, Option(None, "Show progress messages and a progress bar on stderr.", default=True)]


class SaveOptions(TypedDict, total=False):
    """The options of a command that saves checkpoints."""

    out: Annotated[
        str | Path | None, Option("--out FILE", "Save the result as JSON, with a checkpoint every few seconds.")
    ]
    resume: Annotated[
        bool,
        Option(
            "--resume",
            "Continue from the checkpoint in the `out` file, or add to a finished result. The seed and the number of "
            "games default to the file's.",
            default=False,
        ),
    ]
    overwrite: Annotated[
        bool, Option("--overwrite", "Start afresh, even if the `out` file holds an unfinished run.", default=False)
    ]


class VerdictOptions(TypedDict, total=False):
    """The options of a command that judges whether a game is fair and how long it takes."""

    tolerance: Annotated[
        float | str,
        Option(
            "--tolerance POINTS",
            "The largest seat advantage that counts as fair: the best seat's win rate minus the worst's, in percentage "
            "points.",
            default=5,
        ),
    ]
    pace: Pace


class RowOptions(TypedDict, total=False):
    """The options of a command that can list its games. The flags are declared apart, as they only name files."""

    rows: Annotated[
        bool | str | Path | None,
        Option(
            None,
            "True to keep a row for each game in `result.rows`, or a .csv or .parquet file to write them to.",
            default=False,
        ),
    ]
    decisions: Annotated[
        int, Option(None, "Keep a row in `result.decisions` for each decision in this many games.", default=0)
    ]


def option_of(annotation: Any) -> Option:
    option: Option = annotation.__metadata__[0]
    return option


def with_shared_options(function: Callable[P, R]) -> Callable[P, R]:
    """Add the shared options to a function's signature, and their help to the Args that end its docstring.

    The wrapper also stops `out` and `rows` from overwriting an input, and trains `learned` where it is first needed.
    """
    declared = signature(function)
    own = [param for param in declared.parameters.values() if param.kind is not Parameter.VAR_KEYWORD]
    grouped = _keywords_of(declared.parameters["options"]) if "options" in declared.parameters else []
    parameters, doc = [], [getdoc(function) or ""]
    for parameter in own + grouped:
        if get_origin(parameter.annotation) is Annotated:
            kind, option = get_args(parameter.annotation)
            doc.append(
                fill(
                    f"{parameter.name}: {option.help} {option.python_help}",
                    116,
                    initial_indent=" " * 4,
                    subsequent_indent=" " * 8,
                    break_on_hyphens=False,
                )
            )
            parameter = parameter.replace(annotation=kind)
        parameters.append(parameter)
    expanded, defaults = declared.replace(parameters=parameters), {param.name: param.default for param in grouped}

    @wraps(function)
    def checked(*arguments: Any, **keywords: Any) -> R:
        try:
            expanded.bind(*arguments, **keywords)
        except TypeError as error:
            raise TypeError(f"{function.__name__}() {error}") from None
        for name, value in keywords.items():
            if expanded.parameters[name].annotation is bool and isinstance(value, str):  # "false" would count as true
                with parse_context(f"The argument {name}", value, "true or false"):
                    keywords[name] = parse_bool(value)
        if keywords.get("require_compile") and not keywords.get("compile", True):
            raise InputError("--no-compile and --require-compile contradict each other. Drop one.")
        training = training_on_demand(keywords.get("threads"), keywords.get("progress", True))
        with guard_outputs(out=keywords.get("out"), rows=keywords.get("rows")), training:
            return function(*arguments, **defaults | keywords)

    checked.__signature__ = expanded  # type: ignore[attr-defined]
    checked.__doc__ = "\n".join(doc)
    return checked


def training_on_demand(threads: object = None, progress: bool = True) -> AbstractContextManager[None]:
    """Return a context in which the strategy `learned` is trained for any rules that do not have one yet."""
    return training_with(
        lambda ruleset: import_module("bluffsim.api.common.first_use").train_player(ruleset, threads, progress)
    )


def _keywords_of(options: Parameter) -> list[Parameter]:
    (group,) = get_args(options.annotation)
    return [
        Parameter(name, Parameter.KEYWORD_ONLY, default=option_of(annotation).default, annotation=annotation)
        for name, annotation in group.__annotations__.items()
    ]
