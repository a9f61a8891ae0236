"""The first step of loading: finds what a name, a file, a module or some functions define. `loader.py` calls it."""

import inspect
import pkgutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from importlib import import_module
from keyword import iskeyword
from pathlib import Path
from types import ModuleType
from typing import Any

from bluffsim.sim.core.game import Game
from bluffsim.sim.core.variants import Ruleset, games
from bluffsim.sim.engine.batch.game_kernels import GameKernels
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.errors import InputError
from bluffsim.sim.user_code.importing import run_file
from bluffsim.sim.util.files import read_text
from bluffsim.sim.util.parsing import match_choice, split_name, split_options
from bluffsim.sim.util.text import quoted, suggest
from bluffsim.strategies.learned import model_store
from bluffsim.strategies.learned.player import LEARNED, LearnedPlayer, is_players_name
from bluffsim.strategies.learned.player_file import MAX_BYTES, check_fit, holds_player, read_player
from bluffsim.strategies.loading.classes import class_in, closest_decision, methods_of
from bluffsim.strategies.loading.external import bot_for
from bluffsim.strategies.loading.strategy_like import Policy, Strategy, StrategyLike

EXPLOITER = "exploiter"  # the strategy whose parameters `exploit` searches: it can be seated, but is in no roster
_MAX_BASES = 10


@dataclass(frozen=True, eq=False)
class Definition:
    """What one strategy defines for itself, before it is checked or joined to its base."""

    name: str
    summary: str = ""
    decisions: Mapping[str, Any] = field(default_factory=dict)  # a function, or the class that has the method
    base: StrategyLike | None = None
    label: str = ""  # as it was typed, with any parameters
    parameters: Mapping[str, Any] = field(default_factory=dict)  # values in place of the defaults
    built_in: bool = False
    module: ModuleType | None = None  # the user's file, if it is one
    classes: Sequence[type] = ()  # those whose methods were searched for decisions
    memory_size: object = None  # as given to `Strategy`
    memory_owners: Sequence[ModuleType | type] = ()  # where a `MEMORY_SIZE` may be
    network_bot: Bot | None = None  # a learned player or an external policy, which is complete as it is
    policy: object = None  # from `solve`
    check_fit: Callable[[Ruleset], None] | None = None  # raises if that policy cannot play some other rules


def read(spec: StrategyLike, ruleset: Ruleset) -> Iterator[Definition]:
    """Yield the definition of a strategy, then that of its base, and so on until every decision is made.

    A base is read only when it is asked for, so a mistake can be reported before `learned` takes minutes to train.
    """
    folder = Path()
    for _ in range(_MAX_BASES + 1):
        definition = _read_one(spec, ruleset, folder)
        yield definition
        is_complete = definition.network_bot or definition.decisions.keys() >= set(game_decisions(ruleset.game))
        if definition.base is None and is_complete:
            return
        spec = ruleset.game.default_strategy if definition.base is None else definition.base
        if definition.module:  # a base's file is found beside the file that names it
            folder = Path(vars(definition.module).get("__file__") or "").parent
    raise InputError(f"The strategy {quoted(spec)} is its own base, or has over {_MAX_BASES} bases.")


def roster(game: Game) -> list[str]:
    """Return the names of a game's built-in strategies, which are the modules of its package."""
    package = import_module(f"bluffsim.strategies.{game.package}")
    return [module.name.replace("_", "-") for module in pkgutil.iter_modules(package.__path__) if not module.ispkg]


def built_in_names(game: Game) -> list[str]:
    return [*roster(game), EXPLOITER, LEARNED]


def normalise(spec: StrategyLike, game: Game) -> StrategyLike:
    """Return `Expert` as `expert`, so that the two are one strategy. Anything else is returned as it is."""
    if not isinstance(spec, str):
        return spec
    name = split_name(spec)[0]
    return spec.replace(name, match_choice(name, built_in_names(game)), 1)


def game_decisions(game: Game) -> list[str]:
    """Return the names of a built-in game's decisions. A game file's are all choices."""
    return [] if game.is_file else [decision.name for decision in GameKernels.of(game).decisions]


def decision_names(ruleset: Ruleset) -> list[str]:
    """Return the names of the functions that a strategy may have under these rules."""
    return [*game_decisions(ruleset.game), *ruleset.rules.choices]


def function_name(decision: str) -> str:
    """Return the name of a decision's function. One that Python reserves, such as `raise`, is written `raise_`."""
    return f"{decision}_" if iskeyword(decision) else decision


def check_tunable(spec: StrategyLike) -> None:
    """Raise if this is `learned`, which has no parameters. Call it before loading, which may take minutes."""
    if isinstance(spec, str) and match_choice(spec, [LEARNED]) == LEARNED:
        raise InputError(f"The strategy {quoted(LEARNED)} has no parameters. `bluffsim learn` makes another player.")


def _read_one(spec: StrategyLike, ruleset: Ruleset, folder: Path) -> Definition:
    if isinstance(spec, str | Path):
        label = str(normalise(spec, ruleset.game))
        name, parameters = split_options(label)
        if parameters:
            check_tunable(name)
        return replace(_read_name(name, ruleset, folder), label=label, parameters=parameters)
    if isinstance(spec, Policy):
        return Definition(spec.name, network_bot=bot_for(spec, ruleset))
    if isinstance(spec, ModuleType):
        return _read_module(spec, spec.__name__.rpartition(".")[2], ruleset)
    if isinstance(spec, Strategy):
        return _read_functions(spec, ruleset)
    if callable(spec):
        return _read_functions(Strategy(spec), ruleset)
    if any(hasattr(spec, decision) for decision in decision_names(ruleset)):
        raise InputError(f"Give the class {type(spec).__name__}, not an object: each seat gets a new one in each game.")
    raise InputError(f"A strategy is a name, a file, a function, a class or a bluffsim.Strategy, not {quoted(spec)}.")


def _read_name(name: str, ruleset: Ruleset, folder: Path) -> Definition:
    """Read a strategy that was given as text: a file's path, or a built-in or learned player's name."""
    game = ruleset.game
    path = Path(name) if name.startswith("~") else folder / name  # whatever opens the file expands the `~`
    if name.lower().endswith(".py"):
        return _read_module(run_file(str(path)), name, ruleset)
    if name in roster(game):
        return _read_built_in(name.replace("-", "_"), name, game)
    if name == EXPLOITER and not game.is_file:
        return _read_built_in(f"trainable.{name}", name, game)
    if name == LEARNED:
        return Definition(name, network_bot=_learned_bot(ruleset))
    if player := _player_at(name, path, game):
        return Definition(name, network_bot=_player_bot(player, name, ruleset))
    if name.lower().endswith(".json"):
        return _read_solved_policy(path, name, ruleset)
    raise _unknown_name(name, game)


def named_player(spec: StrategyLike, game: Game) -> LearnedPlayer | None:
    """Return the learned player that a strategy gives by its file or its own name, or None for any other strategy."""
    name = str(spec) if isinstance(spec, str | Path) else None
    if name is None or name.lower().endswith(".py") or name in built_in_names(game):
        return None
    return _player_at(name, Path(name), game)


def _player_at(name: str, path: Path, game: Game) -> LearnedPlayer | None:
    if is_players_name(name):
        return model_store.named(name, game)
    return read_player(path) if holds_player(path) else None


def _read_module(module: ModuleType, name: str, ruleset: Ruleset) -> Definition:
    variables, cls = vars(module), _class_of(module, name, ruleset)
    spelt = {decision: function_name(decision) for decision in decision_names(ruleset)}
    functions = {decision: variables[key] for decision, key in spelt.items() if key in variables}
    return Definition(
        name,
        summary=(inspect.getdoc(module) or inspect.cleandoc((cls and cls.__doc__) or "")).partition("\n")[0],
        decisions=_class_decisions(cls, ruleset) if cls else functions,
        base=getattr(cls, "BASE", variables.get("BASE")),
        module=module,
        classes=[cls] if cls else [],
        memory_owners=[cls if cls and hasattr(cls, "MEMORY_SIZE") else module],
    )


def _class_of(module: ModuleType, name: str, ruleset: Ruleset) -> type | None:
    """Return the class that plays for a file, or else one that seems meant to, for `check` to say what is wrong."""
    variables = vars(module)
    of_any_game = [*(key for game in games().values() for key in game_decisions(game)), *ruleset.rules.choices]
    if (cls := class_in(variables, decision_names(ruleset), name)) or variables.keys() & of_any_game:
        return cls
    defined = [value for value in variables.values() if isinstance(value, type) and value.__module__ == module.__name__]
    return next((cls for cls in defined if any(closest_decision(key, of_any_game) for key in methods_of(cls))), None)


def _class_decisions(cls: type, ruleset: Ruleset) -> dict[str, type]:
    return {decision: cls for decision in decision_names(ruleset) if decision in methods_of(cls)}


def _read_functions(strategy: Strategy, ruleset: Ruleset) -> Definition:
    decisions, classes, base = dict[str, Any](), [], strategy.base
    for key, value in strategy.decisions.items():
        if isinstance(value, type) and key == value.__name__:  # a class that was given by position
            classes.append(value)
            decisions |= _class_decisions(value, ruleset)
            base = getattr(value, "BASE", None) if base is None else base
        else:
            decisions[key[:-1] if function_name(key[:-1]) == key else key] = value
    return Definition(
        strategy.name,
        decisions=decisions,
        base=base,
        parameters=strategy.parameters,
        classes=classes,
        memory_size=strategy.memory_size,
        memory_owners=[value for value in strategy.decisions.values() if isinstance(value, type)],
    )


def _read_built_in(module_name: str, name: str, game: Game) -> Definition:
    """Take only the game's own decisions, since a helper may have the same name as a rule file's choice."""
    module = import_module(f"bluffsim.strategies.{game.package}.{module_name}")
    variables = vars(module)
    return Definition(
        name,
        summary=(inspect.getdoc(module) or "").partition("\n")[0],
        decisions={decision: variables[decision] for decision in game_decisions(game) if decision in variables},
        base=variables.get("BASE"),
        built_in=True,
    )


def _learned_bot(ruleset: Ruleset) -> Bot:
    return model_store.learned_for(ruleset).bot.tied_to_rules(_learned_bot)


def _player_bot(player: LearnedPlayer, name: str, ruleset: Ruleset) -> Bot:
    check_fit(player, ruleset, name)
    return player.bot.tied_to_rules(partial(_player_bot, player, name))


def _read_solved_policy(path: Path, name: str, ruleset: Ruleset) -> Definition:
    game = ruleset.game
    if not game.solvable:
        read_text(path, "player file", MAX_BYTES)  # so that a missing file is reported as missing
        raise InputError(
            f"{quoted(name)} holds no player from `learn`. It may be a policy from `solve`, but {game.title} has none."
        )
    solved = import_module(f"bluffsim.strategies.{game.package}.trainable.solved")
    policy, decisions = solved.load_decisions(path, ruleset.rules)

    def check_policy_fits(other: Ruleset) -> None:
        other.game.module("solver.policy_file").check_fit(path, policy.rules, other.rules)

    return Definition(name, "A solved policy.", decisions, policy=policy, check_fit=check_policy_fits)


def _unknown_name(name: str, game: Game) -> InputError:
    for other in games().values():
        if match_choice(name, roster(other)) in roster(other):
            choices = ", ".join(roster(game))
            return InputError(
                f"The strategy {quoted(name)} plays {other.title}, not {game.title}. Choose from: {choices}."
            )
    if "," in name:
        return InputError(f"There is no strategy {quoted(name)}. Name several one at a time, not with commas.")
    nearby = [f"{name}.py"] if name.isidentifier() and Path(f"{name[:200]}.py").is_file() else []
    return InputError(f"There is no strategy {quoted(name)}. {suggest(name, [*roster(game), LEARNED, *nearby])}")
