"""Asking a person for a claim or a response."""

from bluffsim.sim.engine.question import Question
from bluffsim.sim.games.donut.cards import HIGHER, LIE, LOWER, NUMBER, SAME, TRUE, Claim
from bluffsim.sim.games.donut.view import View
from bluffsim.sim.play.person import Person


def ask(question: Question, person: Person) -> Claim | int:
    view: View = question.view
    if question.decision.returns is Claim:
        return person.choose("What do you claim?", {str(claim): claim for claim in view.claims})
    prompt = f'The claim is "{view.claim}".'
    if view.claim.style == NUMBER:
        answers = {"higher": HIGHER, "lower": LOWER, "same": SAME}
        return person.choose(f"{prompt} Is that higher or lower than the card, or the same?", answers)
    return person.choose(f"{prompt} Is it true, or a lie?", {"true": TRUE, "lie": LIE})
