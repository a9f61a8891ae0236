"""`bluffsim.report`."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Unpack

from bluffsim.analyses.balance.plan import Request
from bluffsim.analyses.balance.study import Study
from bluffsim.api.common.arguments import (
    game_count,
    pace_seconds,
    player_count,
    player_counts,
    seed_or_drawn,
    tolerance_share,
    within_minutes,
)
from bluffsim.api.common.options import PlayOptions, RotateDealer, VerdictOptions, Within, with_shared_options
from bluffsim.api.common.running import plays_in_python, running
from bluffsim.reports.balance.commands import naming_files
from bluffsim.reports.balance.folder import PARTIAL, reserved
from bluffsim.reports.balance.front_matter import FrontMatter
from bluffsim.reports.balance.inputs import Inputs
from bluffsim.reports.balance.result import ReportResult
from bluffsim.reports.balance.website import PAGE, file_names
from bluffsim.sim.core.variant_like import VariantLike, is_code
from bluffsim.sim.core.variants import settings_given
from bluffsim.sim.errors import InputError, Interrupted, RunError
from bluffsim.sim.util.output_guard import files_loaded, files_read
from bluffsim.sim.util.streams import print_stderr
from bluffsim.sim.util.text import counted, printable, quoted
from bluffsim.sim.variant_loader import resolve_variant
from bluffsim.strategies.loading.loader import listed
from bluffsim.strategies.loading.strategy_like import StrategyLike

GAMES_IN_PYTHON = 100
LONGEST_TITLE, LONGEST_NOTE = 200, 5000


class Options(VerdictOptions, PlayOptions): ...


@with_shared_options
def report(
    variant: VariantLike | Sequence[VariantLike] | None = None,
    *,
    out: str | Path | None = None,
    settings: Mapping[str, object] | None = None,
    players: int | str | Iterable[int] | None = None,
    focus: int | str | None = None,
    strategy: StrategyLike | Sequence[StrategyLike] | None = None,
    games: int | float | str | None = None,
    exploit: bool = False,
    learn: bool = False,
    rotate_dealer: RotateDealer = False,
    within: Within = None,
    title: str | None = None,
    note: str | None = None,
    **options: Unpack[Options],
) -> ReportResult:
    """Say which rules to play, with how many, and why.

    Ctrl-C raises `Interrupted`, a `KeyboardInterrupt` whose `result` is that of the games so far.

    Args:
        variant: One or a list, as for `run`. Each is compared with the first. By default, the printed ones.
            A list that has a function in it is one variant.
        out: A folder for `index.html` and its tables and charts. `result.write(out)` does the same later.
        settings: Override those of every variant whose game or rule file has them.
        players: A number, a list or a range; by default the game's usual ones, or one for each strategy given.
        focus: The number of players that the findings and checks are about; four, or the nearest covered.
        strategy: One replaces the default players. Several describe a real table.
        games: At each table; by default as many as suit the game's length, or 100 if your code plays as plain Python.
            From 10,000 up, a table whose verdict is open plays up to 27 times as many.
        exploit: Also search each variant for a strategy that dominates it. Slow.
        learn: First learn a player for each table that has none, and players that make the best of not bluffing and
            of not calling. It takes minutes a table, says how many, and keeps them for next time.
        title: Of the page, in place of the games' names.
        note: A few words of your own, at the top of the page.
    """
    given = listed(variant)
    variants = [given] if any(map(is_code, given)) else given
    request = Request(
        [resolve_variant(each, compile=options["compile"]) for each in variants],
        settings_given(settings),
        player_counts(players),
        None if focus is None else player_count(focus, "The focus"),
        listed(strategy),
        seed_or_drawn(options["seed"]),
        pace_seconds(options["pace"]),
        exploit,
        options["compile"],
        learn,
        rotate_dealer,
        within_minutes(within),
    )
    texts = _text(title, "title", LONGEST_TITLE), _text(note, "note", LONGEST_NOTE)
    study = Study.of(request, tolerance_share(options["tolerance"]), None if games is None else game_count(games))
    inputs = Inputs.of(naming_files(request), files_loaded(), files_read())
    for warning in inputs.warnings if out is not None and options["progress"] else []:
        print_stderr(f"Warning: {warning}")
    front_matter, names = FrontMatter(*texts, inputs), list(file_names(study))
    with nullcontext() if out is None else reserved(out, [*front_matter.inputs.copies(out, names), *names]) as folder:
        if plays_in_python((case.schedule.matches[0] for case in study.cases), request.seed, options):
            study.games = study.games or GAMES_IN_PYTHON
        try:
            with running(options) as runner:
                study.play(runner, _announce if options["progress"] else lambda players, seconds: None)
            return _written(ReportResult(study, front_matter), folder)
        except KeyboardInterrupt:
            if not study.measured:
                raise
        raise _interrupted(ReportResult(study, front_matter), folder, options["progress"])


def _text(given: object, what: str, longest: int) -> str | None:
    if not isinstance(given, str | None):
        raise InputError(f"The {what} must be text, not {quoted(given)}.")
    if given and len(given) > longest:
        raise InputError(f"The {what} is too long: it has {len(given):,} characters, and the most is {longest:,}.")
    return (given or "").replace("\r\n", "\n").strip() or None


def _announce(players: int, seconds: float) -> None:
    time = counted(max(round(seconds / 60), 1), "minute") if seconds < 2 * 3600 else f"{seconds / 3600:.1f} hours"
    print_stderr(
        f"Learning {counted(players, 'player')} takes about {time}. Each is kept for next time, even after Ctrl-C..."
    )


def _written(result: ReportResult, folder: Path | None) -> ReportResult:
    """The figures stand, even if their folder was edited meanwhile, or the disk is full."""
    try:
        if folder:
            result.write(folder)
    except (InputError, RunError) as error:
        failure = RunError(str(error))
        failure.result = result
        raise failure from None
    return result


def _interrupted(result: ReportResult, folder: Path | None, progress: bool) -> Interrupted:
    if folder is None:
        return Interrupted("Interrupted.", result)
    if result.partial and (folder / PAGE).exists():  # half a report does not replace an earlier one
        folder /= PARTIAL
    try:
        if progress:
            print_stderr("Writing the page. Ctrl-C again skips that.")
        _written(result, folder)
    except KeyboardInterrupt:
        return Interrupted("Interrupted, with no page written.", result)
    except RunError as error:
        return Interrupted(f"Interrupted. {error}", result)
    return Interrupted(f"Interrupted. Wrote {printable(folder / PAGE)}", result)
