"""Simulates bluffing card games, to measure their fairness and length and to compare strategies.

    import bluffsim
    bluffsim.run(variant="multi-card", games=1_000_000).seats

Only the names in `__all__` are public, here and in `bluffsim.cheat`, `bluffsim.donut` and `bluffsim.rl`. To read the
source, start with `api/run.py`. `commands/` is the command line, which calls the same functions.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

# In a checkout, sim/ and the like are links to the folders beside this one. Git for Windows makes text files of links.
if Path(__file__).with_name("sim").is_file():
    __path__.append(str(Path(__file__).parents[1]))

from bluffsim.sim import sources as _sources  # noqa: F401  (reads the source before an upgrade can change it)
from bluffsim.sim.errors import InputError, Interrupted, RunError, StrategyError
from bluffsim.sim.version import VERSION
from bluffsim.strategies.loading.strategy_like import Strategy

__version__ = VERSION
__all__ = [
    "AdviseResult",
    "CompareResult",
    "ExplainResult",
    "ExploitResult",
    "InputError",
    "Interrupted",
    "LearnResult",
    "ProfileResult",
    "ReplayResult",
    "ReportResult",
    "RunError",
    "RunResult",
    "SolveResult",
    "Strategy",
    "StrategyError",
    "SweepResult",
    "TuneResult",
    "__version__",
    "advise",
    "compare",
    "explain",
    "exploit",
    "learn",
    "load",
    "profile",
    "replay",
    "report",
    "run",
    "solve",
    "sweep",
    "tune",
]

if TYPE_CHECKING:
    from bluffsim.api.advise import advise
    from bluffsim.api.compare import compare
    from bluffsim.api.explain import explain
    from bluffsim.api.exploit import exploit
    from bluffsim.api.learn import learn
    from bluffsim.api.load import load
    from bluffsim.api.profile import profile
    from bluffsim.api.replay import replay
    from bluffsim.api.report import report
    from bluffsim.api.run import run
    from bluffsim.api.solve import solve
    from bluffsim.api.sweep import sweep
    from bluffsim.api.tune import tune
    from bluffsim.reports.balance.result import ReportResult
    from bluffsim.reports.results.advise import AdviseResult
    from bluffsim.reports.results.compare import CompareResult
    from bluffsim.reports.results.explain import ExplainResult
    from bluffsim.reports.results.exploit import ExploitResult
    from bluffsim.reports.results.learn import LearnResult
    from bluffsim.reports.results.profile import ProfileResult
    from bluffsim.reports.results.replay import ReplayResult
    from bluffsim.reports.results.run import RunResult
    from bluffsim.reports.results.solve import SolveResult
    from bluffsim.reports.results.sweep import SweepResult
    from bluffsim.reports.results.tune import TuneResult
else:

    def __getattr__(name):
        """Import a public name on first use, so that `bluffsim --help` needs neither numba nor pandas."""
        if name not in __all__:
            raise AttributeError(f"module 'bluffsim' has no attribute {name!r}")
        command = name.removesuffix("Result").lower()  # api/run.py has both `run` and `RunResult`
        return getattr(import_module(f"bluffsim.api.{command}"), name)

    def __dir__():
        return __all__
