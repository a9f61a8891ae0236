"""Asks a person for a play or a call in Cheat, and parses what they type. The `play` command calls `ask`."""

import re
from contextlib import suppress

from bluffsim.sim.engine.question import Question
from bluffsim.sim.errors import InputError
from bluffsim.sim.games.cheat.cards import PASS, Cards, Play, lay
from bluffsim.sim.games.cheat.interactive.card_text import number_in, rank_in, read_cards
from bluffsim.sim.games.cheat.interactive.narrator import rank_name
from bluffsim.sim.games.cheat.view import View
from bluffsim.sim.interactive.prompts import YES_OR_NO, Back, Prompter, chosen, matching_choices, offer
from bluffsim.sim.util.text import counted, join_words, quoted

_SKIP = "skip says no until your next turn, but a play that would win is still put to you."
TIP = f"A whole play fits on one line: your cards, as, and the rank, like 5 as k. When asked to call, {_SKIP}"
HELP = {
    "5 5": "chooses cards to lay; you are then asked for your claim, if there is a choice",
    "5 5 as k": "lays those cards and claims that rank; to miscount, add a number, as in 5 5 as three kings",
    "back": "takes back cards that you have chosen but not yet claimed",
    "pass": "passes, where the rules allow it",
    "yes, no": "calls a play, or lets it go",
    "skip": "lets every play go until your next turn, but one that would win is still put to you",
}


def ask(question: Question, prompter: Prompter) -> Play | bool:
    """Put the question to the person, and return their play, or whether they call."""
    if question.decision.name == "doubt":
        return _call(question, prompter)
    prompter.early_answers.clear()
    while True:
        with suppress(Back):
            return _play(question.view, prompter)


def _call(question: Question, prompter: Prompter) -> bool:
    if "doubt" in prompter.early_answers and not question.view.is_last_play:
        return False

    def parse(typed: str) -> bool:
        if matching_choices(typed, choices) == ["skip"]:
            prompter.early_answers["doubt"] = False
            return False
        return chosen(typed, YES_OR_NO, f"Or {_SKIP}")

    choices = YES_OR_NO | {"skip": False}
    return prompter.ask_text(offer(question.decision.prompt, choices), parse)


def _play(view: View, prompter: Prompter) -> Play:
    rules, ranks = view.rules, {rank_name(rank): rank for rank in view.allowed}
    max_cards = min(rules.max_cards + rules.miscount, len(view.hand))
    amount = "one card" if max_cards == 1 else f"1 to {max_cards} cards"

    def parse(typed: str) -> tuple[Cards, int | None, int | None] | None:
        if typed.lower() in ("p", "pass"):
            if not view.may_pass:
                raise InputError("A lead cannot be a pass." if rules.passing else "These rules allow no passing.")
            return None
        laid, *claim_text = re.split(r"\bas\b", typed.lower(), maxsplit=1)
        cards = read_cards(laid)
        if cards - view.hand:
            raise InputError(f"You don't hold {cards}. Your hand is {view.hand}.")
        if not 1 <= len(cards) <= max_cards:
            raise InputError(f"Lay {amount}, by rank: for instance {view.hand.lowest}.")
        return (cards, *_claim(claim_text[0].strip(), cards, view)) if claim_text else (cards, None, None)

    claim = "any rank" if len(ranks) > 3 else " or ".join(f"{name}s" for name in ranks)
    play = prompter.ask_text(f"You may claim {claim}. Lay {amount}{', or pass' if view.may_pass else ''}:", parse)
    if play is None:
        return PASS
    (cards, rank, count), prompter = play, prompter.with_way_back()
    rank = rank or prompter.choose("Claim which rank?", ranks)
    return lay(cards, rank, count or prompter.choose("Claim how many?", {str(n): n for n in _counts(cards, view)}))


def _counts(cards: Cards, view: View) -> range:
    """Return the counts that may be claimed for these cards."""
    laid, rules = len(cards), view.rules
    return range(max(laid - rules.miscount, 1), min(laid + rules.miscount, rules.max_cards) + 1)


def _claim(text: str, cards: Cards, view: View) -> tuple[int, int | None]:
    """Parse a claim such as `k`, `kings`, `3 k`, `three kings` or `k k k`, and return its rank and count.

    If no count is typed, it is the true one, or None if the true one may not be claimed.
    """
    words, counts = text.replace(",", " ").split(), _counts(cards, view)
    if not words:
        raise InputError("After as, give the rank that you claim.")
    if (rank := rank_in(words[-1])) not in list(view.allowed):
        allowed = join_words((f"{rank_name(allowed_rank)}s" for allowed_rank in view.allowed), "or")
        raise InputError(f"You cannot claim {quoted(words[-1])}, only {allowed}.")
    if len(words) == 1:
        return rank, len(cards) if len(cards) in counts else None
    possible_counts = {len(words)} if all(rank_in(word) == rank for word in words) else set()
    if (
        len(words) == 2
        and (number := 1 if words[0] in ("a", "an") and not possible_counts else number_in(words[0])) is not None
    ):
        possible_counts.add(number)
    if not possible_counts:
        raise InputError(f"{quoted(text)} is not a claim. Give one rank, or a count and a rank, like two kings.")
    if not (legal := sorted(possible_counts.intersection(counts))):
        raise InputError(f"With {counted(len(cards), 'card')} laid, the count must be {join_words(counts, 'or')}.")
    if len(legal) > 1:
        options = join_words((f"{count} {rank_name(rank)}s" for count in legal), "or")
        raise InputError(f"{quoted(text)} may be {options}. Spell out the count, like two {rank_name(rank)}s.")
    return rank, legal[0]
