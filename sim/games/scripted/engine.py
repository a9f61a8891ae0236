"""What a `Match` needs of a game file: the code to compile for it, and a way to start its games."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

from bluffsim.sim.core.game_file import GAME_FUNCTION
from bluffsim.sim.engine.bot import DecisionFn, chooses_evenly
from bluffsim.sim.engine.choices.signature import Signature
from bluffsim.sim.engine.choices.strategy_entry import strategy_entry
from bluffsim.sim.engine.match import Compile, Match
from bluffsim.sim.engine.pilot import pilot_signatures
from bluffsim.sim.engine.rollout_modes import Mode
from bluffsim.sim.games.scripted.block import ScriptBlock
from bluffsim.sim.games.scripted.entry import bookkeeping_entry, game_entry
from bluffsim.sim.games.scripted.rollout import ScriptRollout

_LONG_PILOT_ASKS = 20_000  # when a strategy has a function for a decision that is rare, or comes late in a long game


def _signatures(match: Match) -> Mapping[str, Signature]:
    """Only compiled code needs them, so a game that is being debugged as plain Python plays no other games first."""
    fns = (*match.ruleset.decision_fns, *match.decision_fns)
    if not any(fn.compiled and not chooses_evenly(fn) for fn in fns):
        return {}
    signatures = pilot_signatures(match.ruleset)
    unseen = [name for name in match.ruleset.rules.choices if name not in signatures]
    needed = (bot.decision_fns[name] for bot in match.bots if bot for name in unseen)
    if any(fn.compiled and fn.net is None and not chooses_evenly(fn) for fn in needed):
        return {**pilot_signatures(match.ruleset, _LONG_PILOT_ASKS), **signatures}
    return signatures


def compile_shared(on_compile: Callable[[], None]) -> None:
    """Compile what every game file needs."""
    bookkeeping_entry(on_compile)


def loops(match: Match) -> Iterator[tuple[Compile, DecisionFn]]:
    """Yield a way to compile each function at the table. The game comes first, as it may fall back to Python."""
    file = match.ruleset.rules.house_rules[0]
    yield partial(game_entry, file), file.decision_fns[GAME_FUNCTION]
    for name, signature in _signatures(match).items():
        for fn in {id(bot): bot.decision_fns[name] for bot in match.bots if bot}.values():
            if not chooses_evenly(fn):
                yield partial(strategy_entry, ScriptBlock, name, signature), fn


def start(match: Match, seed: int, deals: range, mode: Mode) -> ScriptRollout:
    return ScriptRollout(match.ruleset, match.bots, seed, deals, mode, _signatures(match))
