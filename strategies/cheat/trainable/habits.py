"""The behaviour statistics that describe how a learned player of Cheat plays. `learner.py` gives them to training."""

from bluffsim.cheat import JOKER, Cards, Play, View
from bluffsim.strategies.cheat.helpers.plays import players_in
from bluffsim.strategies.learned.learner_spec import Habit, Test, When, cases, kinds

_BIG_PILE, _NEARLY_OUT, _SOON = 5, 2, 3


def _false_cards(play: Play) -> Cards:
    return play.cards - play.cards.of(play.rank) - play.cards.of(JOKER)


def _lies(view: View, play: Play) -> bool:
    """Return whether the play is a lie. A pass is not, and has no rank."""
    return play.count > 0 and (bool(_false_cards(play)) or len(play.cards) != play.count)


def _can_play_truly(view: View) -> bool:
    return bool(view.hand.among(view.allowed)) or JOKER in view.hand


def _not_due_soon(view: View, play: Play) -> bool | None:
    """Return whether the false cards are not due in the next few turns, or None if that cannot be known."""
    rules, rank, due = view.rules, play.rank, set()
    if rules.goes_up == rules.goes_down or rules.stays or rules.passing or rules.winner_leads or rules.loser_leads:
        return None
    for turn in range(1, _SOON * players_in(view) + 1):
        rank = (view.in_play.above(rank) if rules.goes_up else view.in_play.below(rank)).lowest
        if turn % players_in(view) == 0:
            due.add(rank)
    return due.isdisjoint(_false_cards(play).ranks) if _false_cards(play) else None


def _slack(view: View) -> int:
    """Return how many more cards of the rank the mover could have held than they claimed."""
    return view.unseen.count(view.rank) + view.unseen.count(JOKER) - view.count


def _is_uncertain(view: View) -> bool:
    return not view.is_last_play and not view.spotted_miscount and _slack(view) >= 0


_FREE: dict[str, When] = {
    f"with under {_BIG_PILE} cards in the pile": lambda view: view.pile_size < _BIG_PILE,
    "with a bigger pile": lambda view: view.pile_size >= _BIG_PILE,
    f"with {_NEARLY_OUT} cards left": lambda view: len(view.hand) == _NEARLY_OUT,
}
_KINDS_OF_LIE: dict[str, Test] = {
    "of one card": lambda view, play: len(play.cards) == 1 if view.rules.max_cards > 1 else None,
    "hidden among true cards": lambda view, play: play.rank in play.cards if view.rules.max_cards > 1 else None,
    "miscounts": lambda view, play: len(play.cards) != play.count if view.rules.miscount else None,
    f"of ranks not due in its next {_SOON} turns": _not_due_soon,
    "of the last card that it holds of a rank": lambda view, play: any(
        rank not in view.hand - play.cards for rank in _false_cards(play).ranks
    ),
}
_MAY_PASS: dict[str, When] = {
    "with no true play": lambda view: view.may_pass and not _can_play_truly(view),
    "with a true play in hand": lambda view: view.may_pass and _can_play_truly(view),
}
_SURE: dict[str, When] = {
    "when a play empties a hand": lambda view: view.is_last_play,
    "when its own cards disprove the claim": lambda view: _slack(view) < 0,
    "when it spots a miscount": lambda view: view.spotted_miscount,
}
_UNSURE: dict[str, When] = {
    f"when the mover is down to {_NEARLY_OUT} cards": lambda view: view.mover.hand_size <= _NEARLY_OUT,
    "when the claim needs every card of the rank that it can't see": lambda view: _slack(view) == 0,
    "when the play is all of the pile": lambda view: view.pile_size == view.count,
    f"with {_BIG_PILE} or more cards in the pile": lambda view: view.pile_size >= _BIG_PILE,
}

HABITS = (
    Habit("Holding a true play, it {} lies", "play", cases(_lies, _FREE, only_if=_can_play_truly)),
    Habit("Its lies are {}", "play", kinds(_lies, _KINDS_OF_LIE)),
    Habit("It {} passes", "play", cases(lambda view, play: not play.count, _MAY_PASS)),
    Habit("It {} calls", "doubt", cases(lambda view, calls: calls, _SURE)),
    Habit("Otherwise it {} calls", "doubt", cases(lambda view, calls: calls, _UNSURE, only_if=_is_uncertain)),
)
