"""Makes a strategy's crib sheet, and measures it on fresh deals. `explain`, `learn`, `exploit` and `report` call it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import sqrt

from pydantic import BaseModel, ConfigDict

from bluffsim.analyses.explain.imitation import Edit, Sample
from bluffsim.analyses.explain.search import Search, Table, imitation
from bluffsim.analyses.explain.watch import watch
from bluffsim.analyses.stats import intervals
from bluffsim.analyses.stats.intervals import Estimate
from bluffsim.analyses.tuning.cma_search import Holdout, StopReason, StopState
from bluffsim.analyses.tuning.evaluator import LONG_GAME, Budget, Evaluator
from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.jobs.runner import Runner
from bluffsim.sim.engine.jobs.tally import Tally
from bluffsim.sim.engine.match import Match
from bluffsim.sim.util.text import join_words, quoted
from bluffsim.strategies.crib.rules import Sheet, Vocabulary, last_resort
from bluffsim.strategies.crib.source import Interpreter, bot_of, helpers_in, strategy_file
from bluffsim.strategies.loading.loader import load, load_all
from bluffsim.strategies.loading.strategy_like import LADDER

GAMES = 2_000_000

# Shares of the budget.
_TARGET, _SEARCH, _MAIN_TABLE, _OTHER_TABLE, _WORTHS = 0.03, 0.76, 0.06, 0.015, 0.12
_SEARCH_ENDS = 0.75  # as a share of any limit on the time
_GAMES_PER_SECOND = 60_000  # a rough figure, which sizes the measuring when time is the limit
_USUAL_TURNS = 60  # a longer game uses more of the budget
_SLOWNESS_OF_A_NETWORK, _SLOWNESS_OF_PYTHON = 2, 50  # for each seat that has one, and for a table with any
_FAR_SLOWER = 5  # a strategy so many times slower than its sheet does not limit the games that the sheet plays
_WATCHED_PER_ROOT_GAME, _FEWEST_WATCHED = 8, 200  # decisions, which grow as the square root of the budget
_FEWEST_DEALS = 25
_OTHER_DEALS = 2**40  # the first deal at the strategy's own table, far from any that the main table reaches


class _Data(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class MeasuredRule(_Data):
    text: str
    worth: Estimate  # the win rate that the sheet loses without it
    followed: Estimate | None  # how often the strategy makes its move, where it applies


class Section(_Data):
    """The rules for one decision."""

    decision: str
    heading: str
    rules: list[MeasuredRule]
    otherwise: str  # what to do if no rule applies; empty if one always does
    agreement: Estimate | None  # how often the sheet makes the very move that the strategy made


class TableResult(_Data):
    """What the sheet and the strategy each win, in one seat at a table of some opponent, on the same deals."""

    opponent: str
    games: int
    sheet_games: int | None = None  # if the strategy is so slow that the sheet played more, on other deals
    sheet: Estimate
    strategy: Estimate
    unfinished: Estimate  # with the sheet
    fair_share: float
    kept: Estimate | None  # the sheet's share of the strategy's edge over a fair share, if that is shown to have one


class CribSheet(_Data):
    """A measured crib sheet. It is only data, so it can be stored, and nothing runs its `source` when it is read."""

    strategy: str
    sections: list[Section]
    notes: list[str]  # on the terms that its rules use
    tables: list[TableResult]  # the first is the one that the rules were chosen for, and their worth measured at
    source: str  # a strategy file that follows it
    games: int
    watched: int  # decisions
    stopped_by: StopReason

    @property
    def sentences(self) -> list[str]:
        """Each rule as a sentence that can stand alone."""
        return [f"{section.heading}: {rule.text}" for section in self.sections for rule in section.rules]


def explain(
    ruleset: Ruleset,
    bot: Bot,
    seed: int,
    runner: Runner,
    budget: Budget,
    against: Sequence[Bot] = (),
) -> CribSheet:
    """Return the bot's crib sheet, with rules chosen for tables of `against`, or else of the game's default strategy.

    Without a time limit, the seed repeats the result. On Ctrl-C in the search, it measures the best so far briefly.
    """
    opponents = list(against) or [load(ruleset.game.default_strategy, ruleset)]
    games = min(budget.games, budget.seconds * _GAMES_PER_SECOND)
    evaluator = Evaluator(ruleset, opponents, seed, runner, replace(budget, games=0, endless=False))
    runner.progress.begin("Making a crib sheet")
    evaluator.prepare([bot])
    decisions = max(int(_WATCHED_PER_ROOT_GAME * sqrt(games)), _FEWEST_WATCHED)
    observed = watch(ruleset, bot, opponents, seed, evaluator.deal(decisions), decisions)
    samples = {vocabulary: Sample(ruleset.game, vocabulary, cases) for vocabulary, cases in observed.items()}
    imitations = imitation(samples)

    interpreter = Interpreter(ruleset, list(samples))
    follower, own_table = interpreter.bot(imitations[-1]), _at_table_of(bot, evaluator, _OTHER_DEALS)
    judges = [evaluator] if against or bot.label == opponents[0].label else [evaluator, own_table]
    stopping = StopState(evaluator)
    search = Search(samples, interpreter, [_goal(each, bot, follower, games) for each in judges], imitations[-1])
    evaluator.budget = replace(budget, games=games / search.tables[0].cost)  # only now can the bar be told the total
    with stopping.may_stop():
        evaluator.allow(_SEARCH_ENDS)
        search.run(imitations, games * _SEARCH)
    sheet = search.best

    games /= 10 if stopping.reason == "interrupted" else 1
    source = strategy_file(
        ruleset.game,
        sheet,
        f"It describes {quoted(bot.label)} in {quoted(ruleset.name)}, for {ruleset.rules.players} players.",
    )
    written = bot_of(source, ruleset, sheet)
    tables = [_table(evaluator, written, bot, games * _MAIN_TABLE)]
    ladder = [] if ruleset.game.is_file else load_all(LADDER, ruleset)
    for other in {other.label: other for other in (*ladder, bot) if other.label != tables[0].opponent}.values():
        elsewhere = own_table if other is bot else _at_table_of(other, evaluator, evaluator.dealt)
        elsewhere.prepare([written])
        tables.append(_table(elsewhere, written, bot, games * _OTHER_TABLE * (4 if other is bot else 1)))
        evaluator.games += elsewhere.games
    return CribSheet(
        strategy=bot.label,
        sections=_sections(sheet, samples, _worths(evaluator, interpreter, sheet, games * _WORTHS)),
        notes=_notes(ruleset, sheet),
        tables=tables,
        source=source,
        games=evaluator.games,
        watched=sum(sample.size for sample in samples.values()),
        stopped_by=stopping.reason,
    )


def _at_table_of(opponent: Bot, main: Evaluator, first_deal: int) -> Evaluator:
    """Return an evaluator for another opponent, with the same rules and seed as `main`."""
    evaluator = Evaluator(main.ruleset, [opponent], main.seed, main.runner, Budget(0))
    evaluator.dealt = first_deal
    return evaluator


def _goal(evaluator: Evaluator, bot: Bot, follower: Bot, games: float) -> Table:
    """Return a table for the search, with the least that the bot is shown to win there."""
    evaluator.prepare([follower])
    wins = Holdout(evaluator.compare([bot], _deals(evaluator, [bot], games * _TARGET))).win_rate(0)
    return Table(evaluator, wins.low, _cost(evaluator, [follower]))


def _cost(evaluator: Evaluator, bots: Sequence[Bot]) -> float:
    """Return how much of the budget one game of these bots uses, beyond what the evaluator allows for."""
    turns, others = evaluator.turns / max(evaluator.games, 1), evaluator.ruleset.rules.players - 1
    matches = [Match(evaluator.ruleset, [bot, *[other] * others]) for bot in bots for other in evaluator.opponents]
    networks = max(sum(any(fn.net is not None for fn in b.decision_fns.values()) for b in m.bots if b) for m in matches)
    slowness = (
        _SLOWNESS_OF_PYTHON if any(match.in_python for match in matches) else 1 + _SLOWNESS_OF_A_NETWORK * networks
    )
    shortest = _USUAL_TURNS if evaluator.ruleset.game.is_file else _USUAL_TURNS / 2  # its games are not vectorised
    return slowness * min(max(turns, shortest), LONG_GAME) / _USUAL_TURNS


def _deals(evaluator: Evaluator, bots: Sequence[Bot], games: float) -> int:
    return max(evaluator.deals_for(games / _cost(evaluator, bots)), _FEWEST_DEALS)


def _table(evaluator: Evaluator, written: Bot, bot: Bot, games: float) -> TableResult:
    both = Holdout(evaluator.compare([bot, written], _deals(evaluator, [bot, written], games)))
    winners, played = both.tally.moments("winners 0")[1:3]
    fair_share = winners / played / evaluator.ruleset.rules.players
    has_edge = both.win_rate(0).low > fair_share
    alone, place = both, 1
    if _cost(evaluator, [bot]) > _FAR_SLOWER * _cost(evaluator, [written]):
        alone, place = Holdout(evaluator.compare([written], _deals(evaluator, [written], games))), 0
    return TableResult(
        opponent=join_words(other.label for other in evaluator.opponents),
        games=played,
        sheet_games=None if alone is both else alone.games,
        sheet=alone.win_rate(place),
        strategy=both.win_rate(0),
        unfinished=alone.unfinished(place),
        fair_share=fair_share,
        kept=_kept(both.tally, fair_share * evaluator.games_per_deal) if has_edge else None,
    )


def _kept(tally: Tally, fair_wins: float) -> Estimate | None:
    """Return the ratio of the two edges, with Fieller's interval, or None if that has no bounds.

    `fair_wins` is a fair share of the games of one deal.
    """
    deals, own, sheet, own_squared, product, sheet_squared = tally.moments("lead 1")
    x, y, scale = own / deals - fair_wins, sheet / deals - fair_wins, intervals.Z**2 / (deals * (deals - 1))
    a = x * x - scale * (own_squared - own * own / deals)
    b = x * y - scale * (product - own * sheet / deals)
    c = y * y - scale * (sheet_squared - sheet * sheet / deals)
    half = sqrt(max(b * b - a * c, 0))
    return Estimate(y / x, (b - half) / a, (b + half) / a) if a > 0 else None


def _worths(evaluator: Evaluator, interpreter: Interpreter, sheet: Sheet, games: float) -> list[Estimate]:
    """Return the win rate that is lost by leaving out each rule in turn, on the same deals."""
    without = [{**sheet, key: Edit(rule, None).applied(rules)} for key, rules in sheet.items() for rule in rules]
    bots = [interpreter.bot(each) for each in (sheet, *without)]
    holdout = Holdout(evaluator.compare(bots, _deals(evaluator, bots[:1], games / len(bots))))
    return [holdout.lead_over(place) for place in range(1, len(bots))]


def _sections(sheet: Sheet, samples: Mapping[Vocabulary, Sample], worths: Sequence[Estimate]) -> list[Section]:
    worth = iter(worths)
    return [
        Section(
            decision=vocabulary.decision,
            heading=vocabulary.heading,
            rules=[
                MeasuredRule(text=rule.sentence(place == 0), worth=next(worth), followed=followed)
                for place, (rule, followed) in enumerate(zip(rules, samples[vocabulary].support(rules), strict=True))
            ],
            otherwise=last_resort(vocabulary, rules),
            agreement=samples[vocabulary].agreement(rules),
        )
        for vocabulary, rules in sheet.items()
    ]


def _notes(ruleset: Ruleset, sheet: Sheet) -> list[str]:
    notes: dict[str, str] = {}
    for vocabulary, rules in sheet.items():
        codes = [code for rule in rules for code in (rule.move.code, *(count.code for count, _, _ in rule.conditions))]
        used = helpers_in(ruleset.game, "\n".join([*codes, vocabulary.moves[-1].code]))
        notes |= {helper: note for helper, note in vocabulary.notes.items() if helper in used}
    return list(notes.values())
