"""What the rules of a crib sheet for Cheat may count and do. Their code calls `helpers/rules_of_thumb.py`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from bluffsim.sim.util.text import counted
from bluffsim.strategies.crib.rules import AT_MOST, Count, Flag, Move, Vocabulary

_PILE = Count("the pile has {}", "view.pile_size", "card")
_HAND = Count("your hand has {}", "len(view.hand)", "card")
_FEWEST = Count("the smallest other hand has {}", "fewest_cards(view)", "card")
COUNTS_AT_A_CHOICE = (_PILE, _HAND, _FEWEST)

_OPENING = Flag("you open the game", "view.turn == 1")
_LEAD = Flag("you may claim any rank", "view.is_lead", opposite="you must follow a claim")
_LAST_PLAY = Flag("the play empties their hand", "view.is_last_play", opposite="they still have cards")
_NOTES = {
    "usual_rank": "Where you have a choice of rank and no rule names one, claim the one that you hold most of.",
    "spare_cards": "Your spare cards are those that you would play last, if you told the truth on every later turn.",
    "rank_after": "From one of your turns to your next, the rank that is due moves on by one for each player.",
}
_JOKERS = {"true_cards": "If you hold no card of the rank, one joker counts as one. Jokers are never spare."}
_HOLDS = {"needs": "most_held(view) >= 1", "needs_words": "you can play truly"}
_STARTS = {
    "quickest_start(view)": "the rank in your hand from which your own turns will meet all your other ranks soonest",
    "safest_start(view)": "the rank from which you could play truly on the most of your first 6 turns",
}


def vocabularies(rules: Any) -> list[Vocabulary]:
    """Return the vocabulary of each of the game's own decisions under these rules."""
    foreseen = rules.goes_up != rules.goes_down and not rules.any_rank  # whether one can count on to later ranks
    lacked = [
        Count(f"you lack {{}} of the ranks due on your next {n} turns", f"ranks_lacked(view, {n})") for n in (3, 5)
    ]
    lacks = Flag(
        "you lack the rank due on your next turn",
        "next_due(view) not in view.hand",
        opposite="you hold the rank due on your next turn",
    )
    ahead = [lacks, *lacked] if foreseen else []
    held = Count("you hold {} of the rank to be claimed", "most_held(view)", "card")
    leads = rules.passing or rules.winner_leads or rules.loser_leads
    # While I have a choice of rank, nothing says which will be due later.
    own_ahead = [replace(count, needs="len(view.allowed) == 1") for count in ahead] if leads or rules.stays else ahead
    play = Vocabulary(
        "play",
        "On your turn",
        [_OPENING, *[_LEAD] * leads, held, *COUNTS_AT_A_CHOICE, *own_ahead],
        [*_plays(rules, foreseen, _LEAD if leads else _OPENING)],
        key_case=_OPENING if rules.opening_rank == "any" else None,
        notes=_NOTES | _JOKERS if rules.jokers else _NOTES,
    )
    moves = [Move("call", "True"), Move("do not call", "False")]
    counts = [*_claim_counts(rules, foreseen), *COUNTS_AT_A_CHOICE, *ahead]
    return [play, Vocabulary("doubt", "When somebody else plays", counts, moves, _LAST_PLAY, _NOTES)]


def _plays(rules: Any, foreseen: bool, lead: Flag) -> Iterator[Move]:
    most, rank = rules.copies if rules.max_cards == "all" else rules.max_cards, "usual_rank(view)"
    sizes = range(1, min(most, 4) + 1)
    yield Move("play all your true cards" if most > 1 else "play a true card", f"truth(view, {rank})", **_HOLDS)
    if rules.passing:
        yield Move("pass", "PASS", "view.may_pass", "you may pass")
    if rules.miscount:
        yield Move("slip in one more card than you claim, a false one", f"slipped(view, {rank})")
    yield Move("lie with one card of the rank that you hold most of", f"bluff_with(view, {rank}, True)")
    yield Move("lie with one card of the rank that you hold fewest of", f"bluff_with(view, {rank}, False)")
    yield Move("lay your lowest card", f"lay(view.hand.lowest, {rank})")
    for size in sizes if foreseen else ():
        yield Move(f"lie with {counted(size, 'spare card')}", f"bluff(view, {rank}, {size})")
        if size > 1:
            yield Move(f"play any true cards, and add spare ones to make {size}", f"padded(view, {rank}, {size})")
        for start, words in _STARTS.items() if size < 4 else ():
            fill = f"add spare cards to make {size}" if size > 1 else "play truly if you can"
            yield Move(f"claim {words}, and {fill}", f"padded(view, {start}, {size})", lead.code, lead.words)
    every = f"[lay(view.hand.of(card, 1), rank) for rank in [{rank}] for card in view.hand]"
    yield Move("lay any one card", f"lay(view.hand.pick(view.dice), {rank})", among=every)


def _claim_counts(rules: Any, foreseen: bool) -> Iterator[Count]:
    yield _LAST_PLAY
    yield Flag(
        "your own cards, in hand or in the pile, disprove the claim",
        "is_impossible(view)",
        opposite="your own cards do not disprove the claim",
    )
    if rules.miscount:
        yield Flag("you spot a miscount", "view.spotted_miscount", opposite="you spot no miscount")
    if rules.max_cards != 1:
        yield Count("they claim {}", "view.count", "card")
        total = "view.count + view.hand.count(view.rank)"
        yield Count("their claim and your hand make {} of that rank", total, "card")
    yield Count("you hold {} of the rank claimed", "view.hand.count(view.rank)", "card")
    yield Count("they have {} left", "view.mover.hand_size", "card")
    yield Count("they have {} more than you", "max(view.mover.hand_size - len(view.hand), 0)", "card")
    yield Count("you have {} more than they do", "max(len(view.hand) - view.mover.hand_size, 0)", "card")
    yield Flag("you play next", "turns_until_mine(view) == 1", opposite="you do not play next")
    if foreseen:
        needed = "turns_until_needed(view, {})"
        yield Count(
            "you lack the rank claimed and will need it in {} of yours",
            needed.format("view.pile_claims.of(view.rank)"),
            "turn",
            [AT_MOST],
            span=(1, 8),
        )
        yield Count(
            "the pile is said to hold a rank that you lack and will need in {} of yours",
            needed.format("view.pile_claims"),
            "turn",
            [AT_MOST],
            span=(1, 8),
        )
