"""Loads strategies and gives them seats. The API and the analyses get their bots here; start with `load_all`."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from bluffsim.sim.core.game import Game
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.errors import InputError
from bluffsim.sim.util.text import quoted
from bluffsim.strategies.learned.player import LEARNED
from bluffsim.strategies.loading.building import choose_compiled_or_python, join_with_bases
from bluffsim.strategies.loading.checks import check
from bluffsim.strategies.loading.player_names import name_and_spec, with_player_name
from bluffsim.strategies.loading.reading import built_in_names, normalise, read
from bluffsim.strategies.loading.strategy_like import StrategyLike

T = TypeVar("T")


def load_all(specs: Sequence[StrategyLike], ruleset: Ruleset, *, compile: bool = True) -> list[Bot]:
    """Return a bot for each strategy. One that is given twice is loaded once.

    With `compile` false, what the user wrote plays as plain Python. Built-in strategies are always compiled.
    """
    players = [split_player_name(spec, ruleset.game) for spec in specs]
    _check_names(players)
    loaded = []
    for spec in _loading_order(players):
        definitions = read(spec, ruleset)
        checked = {definition: check(definition, ruleset) for definition in definitions}
        bot = choose_compiled_or_python(join_with_bases(checked, ruleset), compile)
        loaded.append((spec, bot))
    return _seat(players, loaded)


def load(spec: StrategyLike, ruleset: Ruleset, *, compile: bool = True) -> Bot:
    """Return the bot for one strategy, as `load_all` would."""
    return load_all([spec], ruleset, compile=compile)[0]


def line_up(
    specs: StrategyLike | Sequence[StrategyLike] | None, ruleset: Ruleset, *, compile: bool = True
) -> list[Bot]:
    """Return a bot for every seat. The last strategy, or the game's default if none is given, fills the seats left."""
    strategies = listed(specs) or [ruleset.game.default_strategy]
    return load_all(seated(strategies, ruleset.rules.players), ruleset, compile=compile)


def opponents(specs: Sequence[StrategyLike], ruleset: Ruleset, seat: int, *, compile: bool = True) -> list[Bot | None]:
    """Return None for a person's seat, counted from 0, and a bot for each other. The first sits on their left."""
    seats = ruleset.rules.players
    if len(specs) >= seats:
        raise InputError(f"There are {len(specs)} strategies, but only {seats - 1} other seats. Drop some.")
    from_person = [None, *line_up(specs, ruleset, compile=compile)]
    return [from_person[(index - seat) % seats] for index in range(seats)]


def reseated(bots: Sequence[Bot], ruleset: Ruleset) -> list[Bot]:
    """Return these bots fitted to other rules of the same game. Seats that shared a bot still do."""
    fitted = {id(bot): bot.for_ruleset(ruleset) for bot in bots}
    return [fitted[id(bot)] for bot in bots]


def seated(strategies: Sequence[T], seats: int) -> list[T]:
    """Return one strategy for each seat, repeating the last to fill the table."""
    check_seats(len(strategies), seats)
    return [*strategies, *[strategies[-1]] * (seats - len(strategies))]


def check_seats(strategies: int, seats: int) -> None:
    if strategies > seats:
        raise InputError(f"There are {strategies} strategies for {seats} seats. Drop some, or add players.")


def listed(specs: object) -> list[Any]:
    """Return a list of strategies, given None, one strategy, a list or a tuple, or a dict by player's name."""
    if isinstance(specs, Mapping):
        return [with_player_name(name, spec) for name, spec in specs.items()]
    return [] if specs is None else list(specs) if isinstance(specs, list | tuple) else [specs]


def split_player_name(spec: StrategyLike, game: Game) -> tuple[str, StrategyLike]:
    """Return `Mum=Expert` as `Mum` and `expert`. The name is empty if none is given."""
    name, spec = name_and_spec(spec, built_in_names(game))
    return name, normalise(spec, game)


def _check_names(players: Sequence[tuple[str, StrategyLike]]) -> None:
    """Raise if a player's name is also the name, or the unnamed strategy, of a player with another strategy."""
    for name, spec in players:
        if name and any((other or other_spec) == name and other_spec != spec for other, other_spec in players):
            raise InputError(f"Two players are called {quoted(name)}, with different strategies. Rename one.")


def _loading_order(players: Sequence[tuple[str, StrategyLike]]) -> list[StrategyLike]:
    """Return each strategy once. `learned` may take minutes to train, so it comes after any other's mistakes."""
    specs = [spec for _, spec in players]
    distinct = [spec for index, spec in enumerate(specs) if spec not in specs[:index]]  # not all can be hashed
    return sorted(distinct, key=lambda spec: spec == LEARNED)


def _seat(players: Sequence[tuple[str, StrategyLike]], loaded: Sequence[tuple[StrategyLike, Bot]]) -> list[Bot]:
    """Return each player's bot. Players with the same name and strategy share one, and any others' labels differ."""
    specs = [spec for spec, _ in loaded]
    seats: list[Bot] = []
    for index, (name, spec) in enumerate(players):
        if (first := players.index((name, spec))) < index:
            seats.append(seats[first])
        else:
            bot = loaded[specs.index(spec)][1].named(name)
            seats.append(bot.numbered(index + 1) if any(other.label == bot.label for other in seats) else bot)
    return seats
