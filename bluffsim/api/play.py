"""Sets up a game between a person and the bots, for the command `play`. It is not part of the Python API."""

from collections.abc import Callable, Sequence

from bluffsim.analyses.advice.coach import Coach
from bluffsim.api.common.advisers import announce_solving, named_adviser
from bluffsim.api.common.arguments import seat_index, seed_or_drawn
from bluffsim.api.common.options import Players, Settings, training_on_demand
from bluffsim.reports.play import play_in_terminal
from bluffsim.reports.render.progress import ProgressBar
from bluffsim.sim.engine.jobs.preparation import prepare
from bluffsim.sim.engine.match import Match
from bluffsim.sim.interactive.narration import narrate
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import opponents


def play(
    read: Callable[[str], str],
    say: Callable[[str], None],
    *,
    variant: str,
    settings: Settings,
    players: Players,
    strategy: Sequence[str],
    seat: str,
    seed: str | None,
    adviser: str | None = None,
) -> None:
    """Play one game, reading the person's answers with `read` and printing with `say`."""
    rules = ruleset(variant, settings, players)
    persons_seat, game_seed = seat_index(seat, rules.rules.players), seed_or_drawn(seed)
    compile = not rules.game.is_file  # compiled code cannot wait for a person
    with training_on_demand():
        bots = opponents(strategy, rules, persons_seat, compile=compile)
        named = named_adviser(adviser, rules)
    match = Match(rules if compile else rules.uncompiled(), bots)
    prepare([match], ProgressBar().compiling, seed=game_seed)
    narration = narrate(match, game_seed, 0, persons_seat)
    coach = Coach(narration, named, ProgressBar().compiling, announce_solving)
    play_in_terminal(narration, coach, read, say)
