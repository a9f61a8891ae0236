"""Asking a person for a call, or for a play: the cards, and whatever of the claim is theirs to choose."""

import re
from contextlib import suppress

from bluffsim.sim.engine.question import Question
from bluffsim.sim.errors import InputError
from bluffsim.sim.games.cheat.cards import PASS, Cards, Play, lay
from bluffsim.sim.games.cheat.interactive.narrator import NUMBERS, rank_name
from bluffsim.sim.games.cheat.interactive.view_builder import make_cards
from bluffsim.sim.games.cheat.view import View
from bluffsim.sim.interactive.prompts import YES_OR_NO, Prompter, chosen, matching_choices, offer
from bluffsim.sim.util.text import counted, join_words, quoted

_SKIP = "skip says no until your next turn, but a play that would win is still put to you."
HINT = f"A whole play fits on one line: your cards, as, and the rank, like 5 as k. When asked to call, {_SKIP}"


def ask(question: Question, prompter: Prompter) -> Play | bool:
    if question.decision.name == "doubt":
        return _call(question, prompter)
    prompter.said_ahead.clear()
    return _play(question.view, prompter)


def _call(question: Question, prompter: Prompter) -> bool:
    if "doubt" in prompter.said_ahead and not question.view.is_last_play:
        return False

    def understand(typed: str) -> bool:
        if matching_choices(typed, choices) == ["skip"]:
            prompter.said_ahead["doubt"] = False
            return False
        return chosen(typed, YES_OR_NO, f"Or {_SKIP}")

    choices = YES_OR_NO | {"skip": False}
    return prompter.ask_text(offer(question.decision.prompt, choices), understand)


def _play(view: View, prompter: Prompter) -> Play:
    rules, ranks = view.rules, {rank_name(rank): rank for rank in view.allowed}
    most = min(rules.max_cards + rules.miscount, len(view.hand))
    amount = "one card" if most == 1 else f"1 to {most} cards"

    def understand(typed: str) -> tuple[Cards, int | None, int | None] | None:
        if typed.lower() in ("p", "pass"):
            if not view.may_pass:
                raise InputError("A lead cannot be a pass." if rules.passing else "These rules allow no passing.")
            return None
        laid, *said = re.split(r"\bas\b", typed.lower(), maxsplit=1)
        cards = make_cards(laid)
        if cards - view.hand:
            raise InputError(f"You don't hold {cards}. Your hand is {view.hand}.")
        if not 1 <= len(cards) <= most:
            raise InputError(f"Lay {amount}, by rank: for instance {view.hand.lowest}.")
        return (cards, *_claim(said[0].strip(), cards, view)) if said else (cards, None, None)

    claim = "any rank" if len(ranks) > 3 else " or ".join(f"{name}s" for name in ranks)
    play = prompter.ask_text(f"You may claim {claim}. Lay {amount}{', or pass' if view.may_pass else ''}:", understand)
    if play is None:
        return PASS
    cards, rank, count = play
    rank = rank or prompter.choose("Claim which rank?", ranks)
    return lay(cards, rank, count or prompter.choose("Claim how many?", {str(n): n for n in _counts(cards, view)}))


def _counts(cards: Cards, view: View) -> range:
    """Those that may be claimed."""
    laid, rules = len(cards), view.rules
    return range(max(laid - rules.miscount, 1), min(laid + rules.miscount, rules.max_cards) + 1)


def _claim(said: str, cards: Cards, view: View) -> tuple[int, int | None]:
    """The rank and the count of `k`, `kings`, `3 k`, `three kings` or `k k k`. With no count, it is the true one."""
    words, counts = said.replace(",", " ").split(), _counts(cards, view)
    if not words:
        raise InputError("After as, give the rank that you claim.")
    if (rank := _rank(words[-1])) not in list(view.allowed):
        allowed = join_words((f"{rank_name(each)}s" for each in view.allowed), "or")
        raise InputError(f"You cannot claim {quoted(words[-1])}, only {allowed}.")
    if len(words) == 1:
        return rank, len(cards) if len(cards) in counts else None
    readings = {len(words)} if all(_rank(word) == rank for word in words) else set()
    if len(words) == 2 and (number := 1 if words[0] in ("a", "an") and not readings else _number(words[0])) is not None:
        readings.add(number)
    if not readings:
        raise InputError(f"{quoted(said)} is no claim. Give one rank, or a count and a rank, like two kings.")
    if not (legal := sorted(readings.intersection(counts))):
        raise InputError(f"With {counted(len(cards), 'card')} laid, the count must be {join_words(counts, 'or')}.")
    if len(legal) > 1:
        ways = join_words((f"{count} {rank_name(rank)}s" for count in legal), "or")
        raise InputError(f"{quoted(said)} may be {ways}. Spell out the count, like two {rank_name(rank)}s.")
    return rank, legal[0]


def _number(word: str) -> int | None:
    return NUMBERS.index(word) if word in NUMBERS else int(word) if re.fullmatch("[0-9]{1,3}", word) else None


def _rank(word: str) -> int:
    """Also of `kings`, `10s`, `5's` and `sixes`; 0 if it is none."""
    for stem in (word, re.sub("['’]?s$", "", word), word.removesuffix("es")):
        with suppress(InputError):
            return make_cards([_number(stem) or stem]).ranks.lowest
    return 0
