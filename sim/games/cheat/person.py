"""Asking a person for a play: the cards, and then whatever of the claim is theirs to choose."""

from bluffsim.sim.engine.question import Question
from bluffsim.sim.errors import InputError
from bluffsim.sim.games.cheat.by_hand import make_cards
from bluffsim.sim.games.cheat.cards import PASS, Cards, Play, lay
from bluffsim.sim.games.cheat.story import rank_name
from bluffsim.sim.games.cheat.view import View
from bluffsim.sim.play.person import Person


def ask(question: Question, person: Person) -> Play:
    view: View = question.view
    rules, ranks = view.rules, {rank_name(rank): rank for rank in view.allowed}
    most = min(rules.max_cards + rules.miscount, len(view.hand))
    amount = "one card" if most == 1 else f"1 to {most} cards"

    def understand(typed: str) -> Cards | None:
        if typed.lower() in ("p", "pass"):
            if not view.may_pass:
                raise InputError("A lead cannot be a pass." if rules.passing else "These rules allow no passing.")
            return None
        cards = make_cards(typed)
        if cards - view.hand:
            raise InputError(f"You don't hold {cards}. Your hand is {view.hand}.")
        if not 1 <= len(cards) <= most:
            raise InputError(f"Lay {amount}, by rank: for instance {view.hand.lowest}.")
        return cards

    claim = "any rank" if len(ranks) > 3 else " or ".join(f"{name}s" for name in ranks)
    cards = person.write(f"You may claim {claim}. Lay {amount}{', or pass' if view.may_pass else ''}:", understand)
    if cards is None:
        return PASS
    counts = range(max(len(cards) - rules.miscount, 1), min(len(cards) + rules.miscount, rules.max_cards) + 1)
    rank = person.choose("Claim which rank?", ranks)
    return lay(cards, rank, person.choose("Claim how many?", {str(count): count for count in counts}))
