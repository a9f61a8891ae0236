"""Validates a request for a report, and lists the cases that it covers, for `study.py` to play.

Everything that was typed is checked here, before anything compiles.
"""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace

from bluffsim.analyses.balance.candidate import RANDOM, Candidate, Check, Section
from bluffsim.analyses.balance.case import Case
from bluffsim.analyses.balance.changes import Change
from bluffsim.sim.core.game import Game
from bluffsim.sim.core.settings import no_such_setting
from bluffsim.sim.core.variants import Ruleset, VariantSpec, games
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.errors import IncompatibleError, InputError
from bluffsim.sim.util.parsing import match_choice
from bluffsim.sim.util.text import format_value, has_text_form, join_words
from bluffsim.sim.variant_loader import resolve_variant, ruleset
from bluffsim.strategies.learned.on_demand import training_with
from bluffsim.strategies.learned.player import LEARNED, LearnedPlayer, identities
from bluffsim.strategies.loading.loader import check_seats, load, load_all, reseated, split_player_name
from bluffsim.strategies.loading.player_names import with_player_name
from bluffsim.strategies.loading.reading import named_player, roster
from bluffsim.strategies.loading.strategy_like import LADDER, StrategyLike

DEFAULT_FOCUS = 4
MAX_PLAYERS = 10
_LONGEST_KEY = 60


@dataclass(frozen=True)
class Request:
    variants: Sequence[VariantSpec]  # if empty, the printed variants of every game
    settings: Mapping[str, object]
    players: Sequence[int]  # if empty, each game's usual numbers of players
    focus: int | None
    strategies: Sequence[StrategyLike]
    seed: int
    pace: float | None
    exploit: bool = False
    compile: bool = True
    learn: bool = False
    rotate_dealer: bool = False
    within: tuple[float, float] | None = None  # minutes
    suggest: bool = False


def any_ruleset(variant: VariantSpec, settings: Mapping[str, object] | None = None) -> Ruleset:
    """Return the variant's ruleset for some number of players.

    `lives=3/4/3` or a small deck may not fit the default.
    """
    try:
        return ruleset(variant, settings)
    except InputError:
        for count in range(2, MAX_PLAYERS + 1):
            with suppress(InputError):
                return ruleset(variant, settings, count)
        raise


def plan(request: Request) -> tuple[list[Section], list[str]]:
    """Return a section for each game, and a sentence for each game that was left out."""
    printed = [name for game in games().values() for name, variant in game.variants.items() if variant.printed]
    by_game: dict[tuple[str, str], list[VariantSpec]] = {}  # game files with one title are versions of one game
    for variant in request.variants or map(resolve_variant, printed):
        of_rule_files = rule_settings(variant, request.settings)
        game = any_ruleset(variant).game
        by_game.setdefault((game.package, game.title), []).append(variant.overridden(of_rule_files))
    known = [key for variants in by_game.values() for key in variants[0].game.rules.model_fields]
    known += [key for variant in request.variants for key in variant.rule_settings]
    for key in request.settings:
        if match_choice(key, known) not in known and len(by_game) > 1:
            raise no_such_setting(key, known)
    sections, errors = [], {}
    for variants in by_game.values():
        game = variants[0].game
        # A setting of one game or rule file leaves the others alone. One of none is passed on, to be refused.
        settings = {
            key: value
            for key, value in request.settings.items()
            if key in game.rules.model_fields or match_choice(key, known) not in known
        }
        for variant in variants:
            any_ruleset(variant, settings)
        try:
            sections.append(_section(game, replace(request, settings=settings), variants))
        except InputError as error:
            if request.variants:
                raise
            errors[game.title] = str(error)
    if not sections:
        messages = set(errors.values())
        raise InputError(messages.pop() if len(messages) == 1 else "\n".join(map(": ".join, errors.items())))
    for count in request.players:
        if not any(count in section.counts for section in sections):
            ruleset(sections[0].candidates[0].variant_spec, sections[0].settings, count)  # says why not
    _tell_apart(sections)
    return sections, [f"{title} is left out. {why}" for title, why in errors.items()]


def _tell_apart(sections: Sequence[Section]) -> None:
    """Number each title and key that an earlier section has too. Users choose both, for a game file."""
    for place, section in enumerate(sections):
        while any(section.title == other.title for other in sections[:place]):
            section.title += f" #{place + 1}"
        while section.key in ("method", *(other.key for other in sections[:place])):  # the page has a #method
            section.key += f"_{place + 1}"


def rule_settings(variant: VariantSpec, settings: Mapping[str, object]) -> dict[str, object]:
    """Return those of the settings that belong to the variant's rule files."""
    return {
        key: value
        for key, value in settings.items()
        if match_choice(key, variant.rule_settings) in variant.rule_settings
    }


def _section(game: Game, request: Request, variants: Sequence[VariantSpec]) -> Section:
    notes: list[str] = []
    tables = [
        (variant, _rulesets_by_players(variant, request, len(request.strategies) or 1, notes)) for variant in variants
    ]
    given = [named_player(split_player_name(spec, game)[1], game) for spec in request.strategies]
    playable, unplayed = _seat_players(tables, request, game, given)
    fitted = [cases for _, cases in playable]
    counts = {count for cases in fitted for count in cases}
    if request.focus and request.focus not in counts:
        covered = ", ".join(map(str, sorted(counts)))
        raise InputError(f"The focus cannot be {request.focus} players: the report covers {covered}. See --players.")
    focus = request.focus or _nearest(counts.intersection(*fitted) or counts, DEFAULT_FOCUS)
    levels = [name for name in LADDER if name in roster(game)] or [RANDOM]
    ladder = {name: load(name, any_ruleset(variants[0], request.settings)) for name in levels}
    candidates: list[Candidate] = []
    for place, (variant, cases) in enumerate(playable, 1):
        focus_case = cases[_nearest(set(cases), focus)]
        name = focus_case.ruleset.name
        while any(name == other.name for other in candidates):
            name += f" #{place}"
        checks, unchecked = _checks(focus_case, ladder)
        if unchecked:
            unplayed.append(
                f"The check of {name} with {join_words(unchecked, 'or')} is left out: {_cannot_play(focus_case.bots)}."
            )
        for count, case in cases.items():
            notes += identities(case.bots, f" in {name} with {count} players")
        candidates.append(Candidate(name, variant, cases, focus_case, checks, unchecked))
    for candidate in candidates[1:]:
        if candidate.focus.players == candidates[0].focus.players:
            candidate.change, candidate.against = Change(candidates[0].focus, candidate.focus), candidates[0].name
    key, bots = game.name[:_LONGEST_KEY], candidates[0].focus.bots
    players = [player for player in given if player]
    return Section(game, game.title, key, candidates, request.settings, bots, ladder, focus, notes, unplayed, players)


def _seat_players(
    tables: Sequence[tuple[VariantSpec, dict[int, Ruleset]]],
    request: Request,
    game: Game,
    given: Sequence[LearnedPlayer | None],
) -> tuple[list[tuple[VariantSpec, dict[int, Case]]], list[str]]:
    """Return each variant's cases, and sentences on those that a strategy cannot play.

    Raise `IncompatibleError` instead if such a case was asked for by name. `given` has, for each strategy, the
    learned player that it names, if any.
    """
    pace = request.pace or game.seconds_per_turn
    bots: list[Bot] = []
    loaded: list[int] = []
    seated, errors = [], []
    left_out: dict[str, list[str]] = {}  # variants, by the numbers of players
    for variant, rulesets in tables:
        cases = {}
        for count, rules in rulesets.items():
            compared = [other[count] for _, other in tables if count in other] if request.variants else []
            stand_ins, shared = _stand_ins(given, rules, compared)
            try:
                with nullcontext() if request.variants else training_with(None):  # the default report would take hours
                    # A strategy's functions for a rule's choices are found only when it is loaded under that rule.
                    if not bots or stand_ins != loaded or set(rules.rules.choices) - bots[0].decision_fns.keys():
                        bots, loaded = _load(request, rules, stand_ins), stand_ins
                    table = rules, _as_learned(reseated(bots, rules), shared), request.seed, pace, request.rotate_dealer
                    cases[count] = Case(*table, examples=True, within=request.within)
            except IncompatibleError as error:
                errors.append(error)
        if unplayed := [count for count in rulesets if count not in cases]:
            if request.variants and (request.players or not cases):
                raise errors[-len(unplayed)]
            left_out.setdefault(join_words(unplayed, "or"), []).append(rules.name)
        if cases:
            seated.append((variant, cases))
    if not seated:
        raise errors[0]
    return seated, [
        f"With {counts} players, the report leaves out {join_words(names)}: {_cannot_play(bots)}."
        for counts, names in left_out.items()
    ]


def _stand_ins(
    given: Sequence[LearnedPlayer | None], rules: Ruleset, compared: Sequence[Ruleset]
) -> tuple[list[int], list[int]]:
    """Return the places of the strategies for which `learned` stands in here, and of those for which it does anywhere.

    A learned player plays only its own rules. So the rules that are compared with those get a player of their own.
    """

    def fits(player: LearnedPlayer, ruleset: Ruleset) -> bool:
        return player.ruleset.rules.plays_as(ruleset.rules)

    shared = {
        place: player
        for place, player in enumerate(given)
        if player and {fits(player, other) for other in compared} == {True, False}
    }
    return [place for place, player in shared.items() if not fits(player, rules)], list(shared)


def _load(request: Request, rules: Ruleset, stand_ins: Sequence[int]) -> list[Bot]:
    specs = list(request.strategies) or [rules.game.default_strategy]
    for place in stand_ins:
        person = split_player_name(specs[place], rules.game)[0]
        specs[place] = with_player_name(person, LEARNED) if person else LEARNED
    return load_all(specs, rules, compile=request.compile)


def _as_learned(bots: Sequence[Bot], places: Sequence[int]) -> list[Bot]:
    """Label these places' bots `learned`, so that a player has one label under all rules. A person keeps theirs."""
    renamed = {
        id(bot): replace(bot, label=bot.person or LEARNED, typed=bot.spec) for bot in map(bots.__getitem__, places)
    }
    return [renamed.get(id(bot), bot) for bot in bots]


def _cannot_play(bots: Sequence[Bot]) -> str:
    labels = dict.fromkeys(bot.label for bot in bots if any(fn.refit for fn in bot.decision_fns.values()))
    return f"{join_words(labels, 'or')} cannot play those rules"


def _nearest(counts: set[int], wanted: int) -> int:
    return min(sorted(counts), key=lambda count: abs(count - wanted))


def _rulesets_by_players(
    variant: VariantSpec, request: Request, strategies: int, notes: list[str]
) -> dict[int, Ruleset]:
    """Return the variant's ruleset for each number of players that it can seat, and add any remarks to `notes`."""
    sample = any_ruleset(variant, request.settings)
    default_counts = sorted({*sample.game.usual_players, *variant.by_players})
    if request.players:
        counts = request.players
    elif "players" in sample.rules.model_fields_set:  # the variant names a number, or fits only some
        counts = (
            [sample.rules.players]
            if _names_players(variant, request.settings)
            else [*default_counts, sample.rules.players]
        )
    else:
        counts = [strategies] if strategies >= sample.game.usual_players[0] else default_counts
    fitted, errors = {}, {}
    for count in sorted(set(counts)):
        try:
            rules = ruleset(variant, request.settings, count)
        except InputError as error:
            errors[count] = error
            continue
        if strategies <= count:
            fitted[count] = rules
        elif request.players or count == max(counts):
            check_seats(strategies, count)
    if not fitted:
        raise next(iter(errors.values()))
    if errors:
        notes.append(f"{sample.name} is left out with {', '.join(map(str, errors))} players: it cannot seat them.")
    for count, rules in fitted.items():
        by_size = [key for key, value in variant.settings_for(count).items() if variant.settings.get(key) != value]
        if described := [_setting_text(key, rules) for key in by_size if key not in request.settings]:
            notes.append(f"With {count} players, {sample.name} has {join_words(described)}.")
    return fitted


def _setting_text(key: str, ruleset: Ruleset) -> str:
    value = ruleset.rules.values()[key]
    return f"{key}={format_value(value)}" if has_text_form(value) else f"another {key}"


def _names_players(variant: VariantSpec, settings: Mapping[str, object]) -> bool:
    try:
        return "players" in ruleset(variant, settings).rules.model_fields_set
    except InputError:
        return False


def _checks(case: Case, ladder: dict[str, Bot]) -> tuple[list[Check], list[str]]:
    """Return a case's checks, and the readings that its bots cannot play.

    A reading that the user set is not checked.
    """
    checks, unchecked = [], []
    for name, bot in ladder.items():
        level = case if case.is_all(bot) else case.with_changes(bots=reseated([bot], case.ruleset))
        checks.append(Check("skill", name, level, case.players))
    for label, rules in case.open_readings().items():
        try:
            with training_with(None):  # a check is not worth minutes of training
                checks.append(
                    Check("reading", label, case.with_changes(rules, reseated(case.bots, rules)), case.players)
                )
        except IncompatibleError:
            unchecked.append(label)
    return checks, unchecked
