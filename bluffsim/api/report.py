"""Defines `bluffsim.report`, which builds the balance report. The command of the same name calls it."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Unpack

from bluffsim.analyses.balance.plan import Request
from bluffsim.analyses.balance.study import Study
from bluffsim.analyses.rule_search import single_changes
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
MAX_TITLE_LENGTH, MAX_NOTE_LENGTH = 200, 5000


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
    suggest: bool = False,
    exploit: bool = False,
    learn: bool = False,
    rotate_dealer: RotateDealer = False,
    within: Within = None,
    title: str | None = None,
    note: str | None = None,
    **options: Unpack[Options],
) -> ReportResult:
    """Measure the balance of some variants, and recommend which rules to play and with how many players.

    Ctrl-C raises `Interrupted`, a `KeyboardInterrupt` whose `result` covers the games played so far.

    Args:
        variant: A variant as for `run`, or a list of them, each of which is compared with the first. By default, the
            printed variants of both games. A list that has a function in it counts as one variant. For a game file,
            players are trained at the focus size, which takes a minute or two for each variant.
        out: A folder for `index.html` and its tables and charts. `result.write(out)` does the same later.
        settings: Settings to change, in every variant whose game or rule file has them.
        players: The table sizes to cover: a number, a list or a range. By default the game's usual sizes, or one
            player for each strategy given.
        focus: The number of players that the findings and checks are about; four, or the nearest covered.
        strategy: One strategy replaces the default players. Several describe a real group, with one for each person.
        games: The number of games for each combination of rules and players. The default depends on the game's
            length, and is 100 if your code runs as plain Python. From 10,000 up, a combination whose fairness is
            still undecided plays up to 27 times as many.
        suggest: Also try each change of one setting, and name the three that most help each variant's worst fault,
            with what each costs. They are in the tables `faults` and `suggestions`.
        exploit: Also search each variant for a strategy that dominates it. Slow.
        learn: First train a player for each variant and table size that has none, and also players that may not
            bluff or may not call. Where learned players find the seats unfair, train one for each other reading of the
            rules, and for each change that `suggest` picks. Each takes minutes, and is kept for next time.
        title: The page's title, in place of the games' names.
        note: A few words of your own, at the top of the page.
    """
    specs = listed(variant)
    variants = [specs] if any(map(is_code, specs)) else specs
    request = Request(
        [resolve_variant(spec, compile=options["compile"]) for spec in variants],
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
        suggest,
    )
    texts = _text(title, "title", MAX_TITLE_LENGTH), _text(note, "note", MAX_NOTE_LENGTH)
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
                announce = _announce if options["progress"] else lambda players, seconds: None
                study.play(runner, announce, single_changes.suggest)
            return _write_folder(ReportResult(study, front_matter), folder)
        except KeyboardInterrupt:
            if not study.measured:
                raise
        raise _interrupted(ReportResult(study, front_matter), folder, options["progress"])


def _text(text: object, what: str, max_length: int) -> str | None:
    if not isinstance(text, str | None):
        raise InputError(f"The {what} must be text, not {quoted(text)}.")
    if text and len(text) > max_length:
        raise InputError(f"The {what} is too long: it has {len(text):,} characters, and the most is {max_length:,}.")
    return (text or "").replace("\r\n", "\n").strip() or None


def _announce(players: int, seconds: float) -> None:
    time = counted(max(round(seconds / 60), 1), "minute") if seconds < 2 * 3600 else f"{seconds / 3600:.1f} hours"
    print_stderr(
        f"Training {counted(players, 'player')} takes about {time}. Each is kept for next time, even after Ctrl-C..."
    )


def _write_folder(result: ReportResult, folder: Path | None) -> ReportResult:
    """Write the report and return its result. If writing fails, the error carries the result, which is not lost."""
    try:
        if folder:
            result.write(folder)
    except (InputError, RunError) as error:
        failure = RunError(str(error))
        failure.result = result
        raise failure from None
    return result


def _interrupted(result: ReportResult, folder: Path | None, progress: bool) -> Interrupted:
    """Write the report of the games so far, if there is a folder, and return the exception to raise."""
    if folder is None:
        return Interrupted("Interrupted.", result)
    if result.partial and (folder / PAGE).exists():  # half a report does not replace an earlier one
        folder /= PARTIAL
    try:
        if progress:
            print_stderr("Writing the page. Ctrl-C again skips that.")
        _write_folder(result, folder)
    except KeyboardInterrupt:
        return Interrupted("Interrupted, with no page written.", result)
    except RunError as error:
        return Interrupted(f"Interrupted. {error}", result)
    return Interrupted(f"Interrupted. Wrote {printable(folder / PAGE)}", result)
