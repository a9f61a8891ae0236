"""From a name, a file or some functions to a `Bot`, with every check that needs no compiling."""

import inspect
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, TypeVar

from bluffsim.sim.compiler.program import Program
from bluffsim.sim.core.game import Game
from bluffsim.sim.core.variants import Ruleset, games
from bluffsim.sim.engine.bot import Bot, DecisionFn
from bluffsim.sim.engine.choices.python_ask import EVEN_CHOICE
from bluffsim.sim.errors import InputError
from bluffsim.sim.user_code.classes import as_function, methods_of
from bluffsim.sim.user_code.functions import parameters_of, with_user_code
from bluffsim.sim.user_code.importing import run_file
from bluffsim.sim.util.files import read_text
from bluffsim.sim.util.output_guard import check_outputs
from bluffsim.sim.util.parsing import match_choice, split_name, split_options
from bluffsim.sim.util.text import quoted, suggest
from bluffsim.strategies.learned import model_store
from bluffsim.strategies.learned.player import LEARNED, LearnedPlayer, is_players_name
from bluffsim.strategies.learned.player_file import MAX_BYTES, check_fit, holds_player, read_player
from bluffsim.strategies.loading.checks import (
    check_decisions,
    check_module,
    class_decisions,
    class_of,
    decision_names,
    game_decisions,
    memory_size,
    memory_size_in,
)
from bluffsim.strategies.loading.external import bot_for
from bluffsim.strategies.loading.player_names import joined, name_and_spec
from bluffsim.strategies.loading.strategy_like import Policy, Strategy, StrategyLike

T = TypeVar("T")

EXPLOITER = "exploiter"  # what `exploit` searches: it can be seated, but is in no roster
_MAX_BASES = 10


def roster(game: Game) -> list[str]:
    """The names of a game's built-in strategies. Its sub-packages hold none."""
    package = import_module(f"bluffsim.strategies.{game.package}")
    found = [module.name for module in pkgutil.iter_modules(package.__path__) if not module.ispkg]
    return [name.replace("_", "-") for name in found]


def line_up(
    specs: StrategyLike | Sequence[StrategyLike] | None, ruleset: Ruleset, *, compile: bool = True
) -> list[Bot]:
    """A bot for each seat. Seats given the same strategy, and the same name or none, share one bot."""
    return load_all(
        seated(listed(specs) or [ruleset.game.default_strategy], ruleset.rules.players), ruleset, compile=compile
    )


def opponents(specs: Sequence[StrategyLike], ruleset: Ruleset, seat: int, *, compile: bool = True) -> list[Bot | None]:
    """A bot for each seat but a person's, starting from their left."""
    seats = ruleset.rules.players
    if len(specs) >= seats:
        raise InputError(f"There are {len(specs)} strategies, but only {seats - 1} other seats. Drop some.")
    from_person = [None, *line_up(specs, ruleset, compile=compile)]
    return [from_person[(at - seat) % seats] for at in range(seats)]


def seated(given: Sequence[T], seats: int) -> list[T]:
    """One for each seat: the last fills those left."""
    check_seats(len(given), seats)
    return [*given, *[given[-1]] * (seats - len(given))]


def check_seats(strategies: int, seats: int) -> None:
    if strategies > seats:
        raise InputError(f"There are {strategies} strategies for {seats} seats. Drop some, or add players.")


def listed(specs: object) -> list[Any]:
    if isinstance(specs, Mapping):
        return [joined(name, spec) for name, spec in specs.items()]
    return [] if specs is None else list(specs) if isinstance(specs, list | tuple) else [specs]


def load_all(specs: Sequence[StrategyLike], ruleset: Ruleset, *, compile: bool = True) -> list[Bot]:
    """One bot for each. The same spec twice is the same bot; different ones get different labels."""
    bots: list[Bot] = []
    given = [split_player_name(spec, ruleset.game) for spec in specs]
    _check_names(given)
    specs = [spec for _, spec in given]
    # `learned` may take minutes, so a slip in any other is found before that.
    order = sorted(dict.fromkeys(map(specs.index, specs)), key=lambda place: specs[place] == LEARNED)
    loaded = {place: _checked(specs[place], ruleset, compile) for place in order}
    for place, (name, spec) in enumerate(given):
        if (first := given.index((name, spec))) < place:
            bots.append(bots[first])
        else:
            bot = loaded[specs.index(spec)].named(name)
            bots.append(bot.numbered(place + 1) if any(other.label == bot.label for other in bots) else bot)
    return bots


def _check_names(given: Sequence[tuple[str, StrategyLike]]) -> None:
    for name, spec in given:
        if name and any((other or its_spec) == name and its_spec != spec for other, its_spec in given):
            raise InputError(f"Two players are called {quoted(name)}, with different strategies. Rename one.")


def reseated(bots: Sequence[Bot], ruleset: Ruleset) -> list[Bot]:
    """For another table of the same game. Seats that shared a bot still do."""
    fitted = {id(bot): bot.for_ruleset(ruleset) for bot in bots}
    return [fitted[id(bot)] for bot in bots]


def split_player_name(spec: StrategyLike, game: Game) -> tuple[str, StrategyLike]:
    """`Mum=Expert` as `Mum` and `expert`. With no name, the first is empty."""
    name, spec = name_and_spec(spec, [*roster(game), EXPLOITER, LEARNED])
    return name, _spelt(spec, game)


def _spelt(spec: StrategyLike, game: Game) -> StrategyLike:
    """`Expert` as `expert`, so that the two are one strategy."""
    if not isinstance(spec, str):
        return spec
    name = split_name(spec)[0]
    return spec.replace(name, match_choice(name, [*roster(game), EXPLOITER, LEARNED]), 1)


def load(spec: StrategyLike, ruleset: Ruleset, *, compile: bool = True) -> Bot:
    """With `compile` false, what the user wrote runs as plain Python; built-in strategies stay compiled."""
    return load_all([spec], ruleset, compile=compile)[0]


def _checked(spec: StrategyLike, ruleset: Ruleset, compile: bool) -> Bot:
    bot = _load(spec, ruleset, Path(), 0)
    check_outputs(file for fn in bot.decision_fns.values() if not fn.built_in for file in fn.program.files)
    bot = replace(bot, decision_fns=with_user_code(bot.decision_fns, bot.name))
    return bot if compile else bot.user_code_uncompiled()


def check_tunable(spec: StrategyLike) -> None:
    """Before `learned` is loaded, which may take minutes."""
    if isinstance(spec, str) and match_choice(spec, [LEARNED]) == LEARNED:
        raise InputError(f"The strategy {quoted(LEARNED)} has no parameters. `bluffsim learn` makes another player.")


def _load(spec: StrategyLike, ruleset: Ruleset, folder: Path, depth: int) -> Bot:
    if depth > _MAX_BASES:
        raise InputError(f"The strategy {quoted(spec)} is its own base, or has over {_MAX_BASES} bases.")
    if isinstance(spec, str | Path):
        spec = _spelt(spec, ruleset.game)
        name, values = split_options(str(spec))
        if values:
            check_tunable(name)
        return replace(_named(name, ruleset, folder, depth).set_to(values), label=str(spec))
    if isinstance(spec, Policy):
        return bot_for(spec, ruleset.game)
    if isinstance(spec, ModuleType):
        return _from_module(spec, spec.__name__.rpartition(".")[2], ruleset, depth)
    if not isinstance(spec, Strategy) and not callable(spec):
        if any(hasattr(spec, decision) for decision in decision_names(ruleset)):
            raise InputError(
                f"Give the class {type(spec).__name__}, not an object: each seat gets a new one in each game."
            )
        raise InputError(
            f"A strategy is a name, a file, a function, a class or a bluffsim.Strategy, not {quoted(spec)}."
        )
    made = spec if isinstance(spec, Strategy) else Strategy(spec)
    decisions, base = dict[str, Any](), made.base
    for key, thing in made.decisions.items():
        if isinstance(thing, type) and key == thing.__name__:  # it was given by position
            decisions |= class_decisions(thing, made.name, ruleset)
            base = getattr(thing, "BASE", None) if base is None else base
        else:
            decisions[key] = thing
    check_decisions(decisions, ruleset)
    bot = _assemble(made.name, "", decisions, base, ruleset, folder, depth).set_to(made.parameters)
    for cls in (thing for thing in made.decisions.values() if isinstance(thing, type)):
        bot = bot.with_memory_size(memory_size_in(cls, made.name, bot))
    return bot.with_memory_size(memory_size(made.memory_size, f"The memory_size of {quoted(made.name)}"))


def _named(name: str, ruleset: Ruleset, folder: Path, depth: int) -> Bot:
    game = ruleset.game
    if name.lower().endswith(".py"):
        return _from_module(run_file(str(_beside(folder, name))), name, ruleset, depth)
    if name == LEARNED:
        return _learned(ruleset)
    if is_players_name(name):
        return _from_player(model_store.named(name, game), name, ruleset)
    if name not in (*roster(game), EXPLOITER) and holds_player(_beside(folder, name)):
        return _from_player(read_player(_beside(folder, name)), name, ruleset)
    if name.lower().endswith(".json"):
        return _from_policy(_beside(folder, name), name, ruleset, depth)
    if name in roster(game):
        module = import_module(f"bluffsim.strategies.{game.package}.{name.replace('-', '_')}")
        return _from_module(module, name, ruleset, depth, built_in=True)
    if name == EXPLOITER and not game.is_file:
        module = import_module(f"bluffsim.strategies.{game.package}.trainable.{name}")
        return _from_module(module, name, ruleset, depth, built_in=True)
    for other in games().values():
        if match_choice(name, roster(other)) in roster(other):
            choices = ", ".join(roster(game))
            raise InputError(
                f"The strategy {quoted(name)} plays {other.title}, not {game.title}. Choose from: {choices}."
            )
    if "," in name:
        raise InputError(f"There is no strategy {quoted(name)}. Name several one at a time, not with commas.")
    nearby = [f"{name}.py"] if name.isidentifier() and Path(f"{name[:200]}.py").is_file() else []
    raise InputError(f"There is no strategy {quoted(name)}. {suggest(name, [*roster(game), LEARNED, *nearby])}")


def _beside(folder: Path, name: str) -> Path:
    """Whatever reads the file expands a `~`, and refuses one that names nobody."""
    return Path(name) if name.startswith("~") else folder / name


def _learned(ruleset: Ruleset) -> Bot:
    return model_store.learned_for(ruleset).bot.tied_to_rules(_learned)


def _from_player(player: LearnedPlayer, name: str, ruleset: Ruleset) -> Bot:
    check_fit(player, ruleset, name)
    return player.bot.tied_to_rules(partial(_from_player, player, name))


def _from_policy(path: Path, name: str, ruleset: Ruleset, depth: int) -> Bot:
    if not ruleset.game.solvable:
        read_text(path, "player file", MAX_BYTES)  # it may be missing
        raise InputError(
            f"{quoted(name)} holds no player from `learn`. It may be a policy from `solve`, but "
            f"{ruleset.game.title} has none."
        )
    policy, decisions = import_module(f"bluffsim.strategies.{ruleset.game.name}.trainable.solved").load_decisions(
        path, ruleset.rules
    )
    bot = replace(_assemble(name, "A solved policy.", decisions, None, ruleset, Path(), depth), policy=policy)

    def refit(other: Ruleset) -> Bot:
        other.game.module("solver.policy_file").check_fit(path, policy.rules, other.rules)
        return bot

    return bot.tied_to_rules(refit)


def _from_module(module: ModuleType, name: str, ruleset: Ruleset, depth: int, *, built_in: bool = False) -> Bot:
    found = vars(module)
    decisions = {decision: found[decision] for decision in decision_names(ruleset) if decision in found}
    cls = None if built_in else class_of(module, name, ruleset)
    if cls:
        decisions = class_decisions(cls, name, ruleset)
    if built_in:  # its helpers are no answers to a rule's choices, whatever their names
        decisions = {decision: decisions[decision] for decision in decisions if decision not in ruleset.rules.choices}
    else:
        check_module(module, name, decisions, ruleset)
    summary = (inspect.getdoc(module) or inspect.cleandoc((cls and cls.__doc__) or "")).partition("\n")[0]
    base = getattr(cls, "BASE", found.get("BASE"))
    folder = Path(found.get("__file__") or "").parent
    bot = _assemble(name, summary, decisions, base, ruleset, folder, depth, built_in=built_in)
    if built_in:
        return bot
    return bot.with_memory_size(memory_size_in(cls if cls and hasattr(cls, "MEMORY_SIZE") else module, name, bot))


def _assemble(
    name: str,
    summary: str,
    decisions: Mapping[str, Any],
    base: Any,
    ruleset: Ruleset,
    folder: Path,
    depth: int,
    *,
    built_in: bool = False,
) -> Bot:
    fns = {decision: _way(given, decision, name, built_in) for decision, given in decisions.items()}
    if base is not None or not fns.keys() >= set(game_decisions(ruleset.game)):
        inherited = _load(ruleset.game.default_strategy if base is None else base, ruleset, folder, depth + 1)
        fns |= {decision: fn for decision, fn in inherited.decision_fns.items() if decision not in fns}
    fns |= {choice: EVEN_CHOICE for choice in ruleset.rules.choices if choice not in fns}
    return Bot(name, name, summary, fns)


def _way(given: Any, decision: str, name: str, built_in: bool) -> DecisionFn:
    is_method = isinstance(given, type) and decision in methods_of(given)
    if is_method:
        function, parameters = as_function(given, decision, name)
        program = Program(function)
    elif isinstance(getattr(given, "py_func", given), FunctionType):
        program = _built_in_program(given) if built_in else Program(given)
        parameters = parameters_of(program.function, name)
    else:
        its_class = " Give its class, which is made afresh for each seat and game." if inspect.ismethod(given) else ""
        raise InputError(f"In {quoted(name)}, {decision} must be a plain function of the view.{its_class}")
    return DecisionFn(program, parameters, name, built_in=built_in, is_method=is_method)


@cache
def _built_in_program(function: Callable[..., Any]) -> Program:
    return Program(function)
