"""A Cheat strategy that lists its possible plays, scores each by cards shed and risk run, and takes the best."""

from bluffsim.cheat import Play, View, lay

Candidate = tuple[int, int, int, int]  # the rank claimed, true cards, the rank of any false cards, false cards


def candidates(view: View) -> list[Candidate]:
    plays = []
    for rank in view.allowed:
        true = min(view.hand.count(rank), view.rules.max_cards)
        if true:
            plays.append((rank, true, rank, 0))
        for other in sorted(set(view.hand) - {rank}):
            most = min(view.hand.count(other), view.rules.max_cards - true)
            plays.extend((rank, true, other, false) for false in range(1, most + 1))
    return plays


def score(view: View, candidate: Candidate, caution: float) -> float:
    """The number of cards that a play can be expected to shed, with a bonus for clearing a rank."""
    rank, true, other, false = candidate
    count = true + false
    if false == 0:
        return count + 0.5
    if count == len(view.hand):
        return -100.0
    eagerness = sum((player.calls + 1) / (player.chances + 10) for player in view.opponents)
    risk = min(1.0, eagerness * count / 2 + 0.1 * false * view.unseen.count(rank))
    bonus = 0.3 if false == view.hand.count(other) else 0.0
    return (1 - risk) * (count + bonus) - caution * risk * view.pile_size


def play(view: View, caution: float = 0.5) -> Play:
    scored = [(score(view, each, caution) + 0.2 * view.dice.random(), each) for each in candidates(view)]
    _, (rank, true, other, false) = max(scored)
    return lay(view.hand.of(rank, true) + view.hand.of(other, false), rank)


def doubt(view: View) -> bool:
    possible = view.unseen.count(view.rank)
    if view.is_last_play or view.count > possible:
        return True
    return view.luck < 0.4 * view.count / possible / (1 + view.pile_size / 4)
