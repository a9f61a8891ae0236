"""Records what a strategy sees and does in some games, and finds the vocabulary of each decision that it made."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import Enum
from importlib import import_module
from itertools import count
from typing import Any, NamedTuple

from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.engine.bot import Bot
from bluffsim.sim.engine.choices.question import ChoiceQuestion, Said, label
from bluffsim.sim.engine.match import Match
from bluffsim.sim.engine.pilot import pilot_signatures
from bluffsim.sim.engine.rollout_modes import StepMode
from bluffsim.strategies.crib.choices import choice_vocabulary
from bluffsim.strategies.crib.rules import Vocabulary
from bluffsim.strategies.crib.source import calls_any
from bluffsim.strategies.loading.reading import function_name

_SITTINGS = 24  # among which the decisions are shared, so that each seat has its turn and no one game is all of them
_DECISIONS_PER_OPENING = 60


class Seen:
    """A view that can be hashed. Its own attributes hide those of the game's usual view."""

    def __init__(self, usual: Any, /, **own: Any) -> None:
        vars(self).update(own, _usual=usual)

    def __getattr__(self, name: str) -> Any:
        vars(self)[name] = value = getattr(self._usual, name)
        return value


class Observation(NamedTuple):
    game: int  # its deal, or -1 for an opening that was watched alone
    view: Seen
    answer: Any


class _Enough(BaseException):
    """Leaves the games, past any `except` of a game file's own."""


@dataclass
class _Watcher:
    ruleset: Ruleset
    bot: Bot
    seed: int
    observations: dict[str, list[Observation]] = field(default_factory=lambda: defaultdict(list))
    labels: dict[str, dict[str, dict[int, str]]] = field(default_factory=lambda: defaultdict(dict))  # by choice

    def sit(self, other: Bot, seat: int, deals: range, decisions: int, is_opening: bool = False) -> None:
        """Watch the bot in one seat, until it has made so many decisions or the deals run out."""
        bots = [self.bot if each == seat else other for each in range(self.ruleset.rules.players)]
        mode = StepMode(self.bot.decision_fns.values(), pauses=False)
        rollout: Any = Match(self.ruleset, bots).start(self.seed, deals, mode)
        made = count(1)

        def note(decision: str, view: Seen, answer: Any) -> None:
            game = -1 if is_opening else deals[rollout.block.game[0]]
            self.observations[decision].append(Observation(game, view, answer))
            if next(made) >= decisions:
                raise _Enough

        def note_choice(event: Said | ChoiceQuestion) -> None:
            if isinstance(event, ChoiceQuestion) and event.seat == seat and event.place is not None and not is_opening:
                self._note_labels(event)
                view = Seen(event.usual_view(), options=event.numbers, **event.plain_facts)
                note(event.name, view, event.numbers[event.place])

        rollout.on_event = note_choice
        with suppress(_Enough):
            if self.ruleset.game.is_file:
                rollout.finish()
                return
            for question in filter(None, rollout.steps()):
                question.answer(answer := question.ask_bot())
                if question.seat == seat:
                    note(question.decision.name, Seen(question.view), answer)

    def _note_labels(self, question: ChoiceQuestion) -> None:
        for name, fact in question.facts.items():
            for item in fact if isinstance(fact, list | tuple) else [fact]:
                if isinstance(item, Enum):
                    self.labels[question.name].setdefault(name, {})[item.value] = label(item)


def watch(
    ruleset: Ruleset, bot: Bot, others: Sequence[Bot], seed: int, deals: range, decisions: int
) -> dict[Vocabulary, list[Observation]]:
    """Return about so many of the bot's decisions, from each seat at a table of each of `others`.

    Every decision that a sheet can make is a key, even if it never came up.
    """
    game, seats = ruleset.game, ruleset.rules.players
    watcher, sittings = _Watcher(ruleset, bot, seed), -(-_SITTINGS // (seats * len(others))) * seats * len(others)
    for sitting in range(sittings):
        other = others[sitting // seats % len(others)]
        watcher.sit(other, sitting % seats, deals[sitting::sittings], max(decisions // sittings, 1))
    module = None if game.is_file else import_module(f"bluffsim.strategies.{game.package}.trainable.vocabulary")
    vocabularies: list[Vocabulary] = module.vocabularies(ruleset.rules) if module else []
    if vocabularies and vocabularies[0].key_case:
        for deal in deals[::-1][: decisions // _DECISIONS_PER_OPENING]:
            watcher.sit(others[0], 0, range(deal, deal + 1), 1, is_opening=True)
    usual = module.COUNTS_AT_A_CHOICE if module else ()
    signatures = pilot_signatures(ruleset) if ruleset.rules.choices else {}
    vocabularies += [
        choice_vocabulary(name, signatures[name], watcher.labels[name], usual)
        for name in ruleset.rules.choices
        if name in signatures and function_name(name).isidentifier()
    ]
    return {_unshadowed(each, ruleset): watcher.observations[each.decision] for each in vocabularies}


def _unshadowed(vocabulary: Vocabulary, ruleset: Ruleset) -> Vocabulary:
    """Leave out what calls a function such as `max`, if a choice has that name and so would hide it."""
    names, (*moves, last) = ruleset.rules.choices, vocabulary.moves
    return replace(
        vocabulary,
        counts=[each for each in vocabulary.counts if not calls_any(each.code, names)],
        moves=[*(move for move in moves if not calls_any(f"{move.code} {move.needs}", names)), last],
    )
