"""A Cheat strategy that judges opponents by the last dozen turns, and claims ranks they are not known to hold."""

from collections import Counter

from bluffsim.cheat import Chance, PastTurn, Play, View, lay

WINDOW = 12


def risky_ranks(turns: list[PastTurn], me: int) -> set[int]:
    """The ranks that an opponent has lately been seen to pick up."""
    ranks = set()
    for turn in turns:
        if turn.called and turn.taker != me:
            ranks.update(list(turn.shown))
    return ranks


def play(view: View, greed: Chance = 0.4) -> Play:
    recent = view.history[-WINDOW:]
    held = Counter(view.hand)
    honest = set(view.allowed) & set(held)
    risky = risky_ranks(recent, view.me.seat)
    callers = {turn.caller for turn in recent if turn.called and turn.mover == view.me.seat}
    junk = min(held, key=lambda rank: (held[rank], rank))

    if not honest:
        safe = set(view.allowed) - risky
        rank = max(sorted(safe or set(view.allowed)), key=lambda each: (view.unseen.count(each), each))
        return lay(view.hand.of(junk, 1), rank)

    rank = max(sorted(honest), key=lambda each: (held[each], each))
    cards = view.hand.of(rank, view.rules.max_cards)
    has_room = junk != rank and len(cards) < min(view.rules.max_cards, len(view.hand) - 1, 3)
    if has_room and not callers and rank not in risky and view.luck < greed:
        cards += view.hand.of(junk, 1)
    return lay(cards, rank)


def doubt(view: View, nerve: Chance = 0.3) -> bool:
    if view.is_last_play or view.count > view.unseen.count(view.rank):
        return True
    recent = view.history[-WINDOW:]
    called = Counter(turn.mover for turn in recent if turn.called)
    caught = Counter(turn.mover for turn in recent if turn.caught)
    seat = view.mover.seat
    suspicion = (caught[seat] + 0.5) / (called[seat] + 2)
    claimed_by_others = {turn.rank for turn in recent if turn.mover != seat and not turn.passed and not turn.called}
    if view.rank in claimed_by_others:
        suspicion *= 2
    return view.luck < nerve * suspicion * view.count / (1 + view.pile_size / 8)
