"""Asks a person for each decision of Dog Hat Donut, and parses what they type. The `play` command calls `ask`."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from bluffsim.sim.engine.question import Question
from bluffsim.sim.errors import InputError
from bluffsim.sim.games.donut.cards import ANIMAL, DONUT, HIGHER, LIE, LOWER, NUMBER, SAME, TRUE, Claim, Claims
from bluffsim.sim.games.donut.view import View
from bluffsim.sim.interactive.prompts import YES_OR_NO, Prompter, chosen, matching_choices, offer
from bluffsim.sim.util.text import quoted

TIP = "A whole play fits on one line: where a yes or no comes first, you can type your claim or your response instead."
HELP = {
    "7, hat, owl": "makes that claim",
    "higher, lower, same": "says how a number that was claimed compares with the card",
    "true, lie": "responds to any other claim",
    "yes, no": "answers a question; or type the claim or the response that would follow it",
}


def ask(question: Question, prompter: Prompter) -> Any:
    """Put the question to the person and return their answer, unless they have already typed it ahead."""
    view: View = question.view
    decision = question.decision
    if decision.name in prompter.early_answers:
        return prompter.early_answers.pop(decision.name)
    if decision.name == "claim":
        claims = _named(view.claims)
        if len(claims) == 1:
            return view.claims.lowest
        return prompter.ask_text(
            offer("What do you claim?", claims), lambda typed: chosen(_claim_text(typed, view), claims)
        )
    if decision.name == "declare":
        after = {True: _named(Claims(DONUT, 0b11, view.claims.deck)), False: _named(view.claims)}
        return _yes_or_no(question, prompter, "claim", after, lambda typed: _claim_text(typed, view))
    if decision.name == "join":
        return _yes_or_no(question, prompter, "guess", {True: _responses(view.claim), False: {}})
    if decision.returns is bool:
        return prompter.choose(decision.prompt, YES_OR_NO)
    is_number = view.claim.style == NUMBER
    prompt = "Is that higher or lower than the card, or the same?" if is_number else "Is it true, or a lie?"
    return prompter.choose(f'The claim is "{view.claim}". {prompt}', _responses(view.claim))


def _named(claims: Claims) -> dict[str, Claim]:
    return {str(claim): claim for claim in claims}


def _responses(claim: Claim) -> dict[str, int]:
    return {"higher": HIGHER, "lower": LOWER, "same": SAME} if claim.style == NUMBER else {"true": TRUE, "lie": LIE}


def _claim_text(typed: str, view: View) -> str:
    """Return the claim in text such as `7`, `as 7`, `5 as 7` or `sheep as owl`, after checking any card named."""
    *held, claim = (part.strip() for part in re.split(r"(?i)\bas\b", typed, maxsplit=1))
    if not held or typed.casefold() in (
        str(option).casefold() for option in view.claims
    ):  # a deck's names are free text
        return typed
    card = {str(option): option for style in (NUMBER, ANIMAL, view.style) for option in view.card.claims(style)}
    if held[0] and not matching_choices(held[0], card):
        raise InputError(f"You don't hold {quoted(held[0])}. Your card is {view.card}.")
    return claim


def _yes_or_no(
    question: Question,
    prompter: Prompter,
    following: str,
    after: Mapping[bool, Mapping[str, Any]],
    extract: Callable[[str], str] = str,
) -> bool:
    """Ask for a yes or a no, and accept the answer to the `following` decision on the same line.

    That answer may come after the yes or no, or alone if it shows which is meant. `after` holds the choices for each.
    """

    def parse(typed: str) -> bool:
        first, _, rest = " ".join(typed.replace(",", " ").split()).partition(" ")
        if matching_choices(first, YES_OR_NO):
            yes = chosen(first, YES_OR_NO)
            if rest and not after[yes]:
                raise InputError(f"Nothing follows a {'yes' if yes else 'no'} here.")
            if rest:
                prompter.early_answers[following] = chosen(extract(rest), after[yes])
            return yes
        matches = [
            (yes, choices[name]) for yes, choices in after.items() for name in matching_choices(extract(typed), choices)
        ]
        if len(matches) != 1:
            others = ", ".join(name for choices in after.values() for name in choices)
            return chosen(typed, YES_OR_NO, f"Or go straight on, with one of: {others}.")
        yes, prompter.early_answers[following] = matches[0]
        return yes

    return prompter.ask_text(offer(question.decision.prompt, YES_OR_NO), parse)
