"""What a `Match` needs of a game file: the code to compile for it, and a way to start its games."""

import io
from collections.abc import Callable, Iterator, Mapping
from contextlib import redirect_stdout, suppress
from functools import partial
from weakref import WeakKeyDictionary

from bluffsim.sim.compiler.program import Program
from bluffsim.sim.core.game_file import GAME_FUNCTION
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.bot import Bot, DecisionFn
from bluffsim.sim.engine.choices.python_ask import EVEN_CHOICE, Chooser, chooses_evenly
from bluffsim.sim.engine.choices.question import ChoiceQuestion
from bluffsim.sim.engine.choices.signature import Signature
from bluffsim.sim.engine.choices.strategy_entry import strategy_entry
from bluffsim.sim.engine.match import Compile, Match
from bluffsim.sim.engine.rollout_modes import BatchMode, Mode
from bluffsim.sim.errors import RunError
from bluffsim.sim.games.scripted.block import ScriptBlock
from bluffsim.sim.games.scripted.entry import bookkeeping_entry, game_entry
from bluffsim.sim.games.scripted.rollout import Said, ScriptRollout

_PILOT_ASKS, _PILOT_GAMES = 1500, 500

_pilots: WeakKeyDictionary[Program, dict[object, dict[str, Signature]]] = WeakKeyDictionary()


class _Enough(BaseException):
    """The pilot has seen as many decisions as it was asked to."""


def pilot_signatures(ruleset: Ruleset, asks: int = _PILOT_ASKS) -> Mapping[str, Signature]:
    """Play some random games as plain Python, to learn what the facts of each decision are like.

    The games are always the same ones. If one fails, that is left for the run to report.
    """
    kept = _pilots.setdefault(ruleset.decision_fns[0].program, {})
    if (key := (ruleset.rules.model_dump_json(), asks)) not in kept:
        kept[key] = _pilot(ruleset, asks).signatures
    return kept[key]


def names_in_play(ruleset: Ruleset) -> tuple[list[str], list[str]]:
    """Return the names of the decisions and of the measures that come up in some random games, after the known ones."""
    chooser = _pilot(ruleset, _PILOT_ASKS, finds_names=True)
    return chooser.choices, chooser.measures


def _pilot(ruleset: Ruleset, asks: int, finds_names: bool = False) -> Chooser:
    bot = Bot("random", "random", "", dict.fromkeys(ruleset.rules.choices, EVEN_CHOICE))
    deals = range(_PILOT_GAMES * asks // _PILOT_ASKS)
    rollout = ScriptRollout(ruleset.uncompiled(), [bot] * ruleset.rules.players, 0, deals, BatchMode(is_trial=True), {})
    signatures, left = rollout.chooser.signatures, iter(range(asks))

    def observe(event: Said | ChoiceQuestion) -> None:
        if isinstance(event, ChoiceQuestion):
            signatures[event.name].observe(event.numbers, event.plain_facts)
            if next(left, None) is None:
                raise _Enough

    rollout.on_event, rollout.chooser.accepts_new_names = observe, finds_names
    with redirect_stdout(io.StringIO()), suppress(_Enough, RunError):
        rollout.finish()
    return rollout.chooser


def _signatures(match: Match) -> Mapping[str, Signature]:
    """Only compiled code needs them, so a game that is being debugged as plain Python plays no other games first."""
    fns = (*match.ruleset.decision_fns, *match.decision_fns)
    return pilot_signatures(match.ruleset) if any(fn.compiled and not chooses_evenly(fn) for fn in fns) else {}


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
