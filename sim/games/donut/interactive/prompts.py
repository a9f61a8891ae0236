"""Asking a person for a claim or a response, and for the yes or no that may come before it."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from bluffsim.sim.engine.question import Question
from bluffsim.sim.errors import InputError
from bluffsim.sim.games.donut.cards import ANIMAL, DONUT, HIGHER, LIE, LOWER, NUMBER, SAME, TRUE, Claim, Claims
from bluffsim.sim.games.donut.view import View
from bluffsim.sim.interactive.prompts import YES_OR_NO, Prompter, chosen, matching_choices, offer
from bluffsim.sim.util.text import quoted

HINT = "A whole play fits on one line: where a yes or no comes first, you can type your claim or your response instead."


def ask(question: Question, prompter: Prompter) -> Any:
    view: View = question.view
    decision = question.decision
    if decision.name in prompter.said_ahead:
        return prompter.said_ahead.pop(decision.name)
    if decision.name == "claim":
        claims = _named(view.claims)
        if len(claims) == 1:
            return view.claims.lowest
        return prompter.ask_text(offer("What do you claim?", claims), lambda typed: chosen(_said(typed, view), claims))
    if decision.name == "declare":
        after = {True: _named(Claims(DONUT, 0b11, view.claims.deck)), False: _named(view.claims)}
        return _yes_or_no(question, prompter, "claim", after, lambda typed: _said(typed, view))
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


def _said(typed: str, view: View) -> str:
    """The claim in `7`, `as 7`, `5 as 7` or `sheep as owl`."""
    *held, claim = (part.strip() for part in re.split(r"(?i)\bas\b", typed, maxsplit=1))
    if not held or typed.casefold() in (str(each).casefold() for each in view.claims):  # a deck's names are free text
        return typed
    card = {str(each): each for style in (NUMBER, ANIMAL, view.style) for each in view.card.claims(style)}
    if held[0] and not matching_choices(held[0], card):
        raise InputError(f"You don't hold {quoted(held[0])}. Your card is {view.card}.")
    return claim


def _yes_or_no(
    question: Question,
    prompter: Prompter,
    following: str,
    after: Mapping[bool, Mapping[str, Any]],
    said: Callable[[str], str] = str,
) -> bool:
    """It also takes the following decision's answer: after the yes or no, or alone, if it shows which is meant."""

    def understand(typed: str) -> bool:
        first, _, rest = " ".join(typed.replace(",", " ").split()).partition(" ")
        if matching_choices(first, YES_OR_NO):
            yes = chosen(first, YES_OR_NO)
            if rest and not after[yes]:
                raise InputError(f"Nothing follows a {'yes' if yes else 'no'} here.")
            if rest:
                prompter.said_ahead[following] = chosen(said(rest), after[yes])
            return yes
        found = [
            (yes, choices[name]) for yes, choices in after.items() for name in matching_choices(said(typed), choices)
        ]
        if len(found) != 1:
            others = ", ".join(name for choices in after.values() for name in choices)
            return chosen(typed, YES_OR_NO, f"Or go straight on, with one of: {others}.")
        yes, prompter.said_ahead[following] = found[0]
        return yes

    return prompter.ask_text(offer(question.decision.prompt, YES_OR_NO), understand)
