"""The helpers that a crib sheet of Cheat may call. Those that it needs are copied into its file, for people to read."""

from bluffsim.cheat import JOKER, Cards, Play, View, lay


def usual_rank(view: View) -> int:
    """Return the allowed rank that I hold most of. A tie is broken at random."""
    held = view.hand.among(view.allowed)
    return (held.commonest if held else view.allowed).pick(view.dice)


def most_held(view: View) -> int:
    """Return how many cards I hold of the allowed rank that I hold most of. A joker does if I have none."""
    held = view.hand.among(view.allowed)
    return held.count(held.commonest.lowest) if held else min(view.hand.count(JOKER), 1)


def true_cards(view: View, rank: int) -> Cards:
    """Return as many cards of this rank as one claim allows, or else a joker."""
    return view.hand.of(rank, view.rules.max_cards) if rank in view.hand else view.hand.of(JOKER, 1)


def false_cards(view: View, rank: int) -> Cards:
    return view.hand - view.hand.of(rank) - view.hand.of(JOKER)


def rank_after(view: View, rank: int, turns: int) -> int:
    """Return the rank that is due so many turns after this one."""
    for _ in range(turns):
        rank = (view.in_play.above(rank) if view.rules.goes_up else view.in_play.below(rank)).lowest
    return rank


def spare_cards(view: View, rank: int, count: int) -> Cards:
    """Return the false cards that I would play last, if I told the truth on every turn after claiming this rank."""
    cards = false_cards(view, rank)
    for _ in range(13 * view.rules.copies):
        if len(cards) <= count:
            break
        rank = rank_after(view, rank, view.players_in)
        cards -= cards.of(rank, min(len(cards) - count, view.rules.max_cards))
    return cards if len(cards) <= count else cards.sample(view.dice, count)  # some ranks never come round


def truth(view: View, rank: int) -> Play:
    return lay(true_cards(view, rank), rank)


def bluff(view: View, rank: int, count: int) -> Play:
    """Return a play of so many spare cards, or the truth if I have none."""
    cards = spare_cards(view, rank, count)
    return lay(cards if cards else true_cards(view, rank), rank)


def bluff_with(view: View, rank: int, commonest: bool) -> Play:
    """Return a play of one false card, of the rank that I hold most or fewest of, or the truth if I have none."""
    cards = false_cards(view, rank)
    card = cards.among(cards.commonest if commonest else cards.rarest).lowest
    return lay(card if cards else true_cards(view, rank), rank)


def padded(view: View, rank: int, total: int) -> Play:
    """Return a play of my true cards, with spare ones added to make up this total."""
    cards = true_cards(view, rank)
    return lay(cards + spare_cards(view, rank, max(total - len(cards), 0)), rank)


def slipped(view: View, rank: int) -> Play:
    """Return a play of my true cards, or else one false card, with one more card that I do not claim."""
    cards = true_cards(view, rank)
    extra = false_cards(view, rank).sample(view.dice, 1 if cards else 2)
    return lay(cards + extra, rank, max(len(cards), 1))


def quickest_start(view: View) -> int:
    """Return the rank, of those that I hold, from which my turns meet all my other ranks soonest."""
    best, fewest = view.allowed.lowest, 99
    for start in view.hand.ranks & view.allowed:
        rank, last = start, 0
        for turn in range(len(view.in_play)):
            last = turn if rank in view.hand else last
            rank = rank_after(view, rank, view.players_in)
        if last < fewest:
            best, fewest = start, last
    return best


def safest_start(view: View) -> int:
    """Return the rank from which I could play truly on the most of my first six turns."""
    best, most = 0, -1
    for start in view.allowed:
        rank, held = start, 0
        for _ in range(6):
            held += 1 if rank in view.hand else 0
            rank = rank_after(view, rank, view.players_in)
        if held > most:
            best, most = start, held
    return best


def turns_until_mine(view: View) -> int:
    """Return how many turns after the one under way mine comes, or 0 if it is mine. Whoever is out has none."""
    seats = (view.me.seat - view.mover.seat) % view.rules.players
    turns = seats
    for player in view.opponents:
        if player.hand_size == 0 and 0 < (player.seat - view.mover.seat) % view.rules.players < seats:
            turns -= 1
    return turns


def next_due(view: View) -> int:
    """Return the rank that is due on my next turn, after the one under way."""
    turns = turns_until_mine(view)
    if turns == 0:
        return rank_after(view, view.allowed.lowest, view.players_in)
    return rank_after(view, view.rank, turns)


def ranks_lacked(view: View, turns: int) -> int:
    """Return on how many of my next turns I would have no true card."""
    rank, lacked = next_due(view), 0
    for _ in range(turns):
        lacked += 0 if rank in view.hand else 1
        rank = rank_after(view, rank, view.players_in)
    return lacked


def turns_until_needed(view: View, cards: Cards) -> int:
    """Return in how many turns of mine one of these ranks is due, of those that I lack. It is 99 if none is."""
    rank, lacked = next_due(view), cards.ranks - view.hand.ranks
    for turn in range(1, 14 if lacked else 0):
        if rank in lacked:
            return turn
        rank = rank_after(view, rank, view.players_in)
    return 99


def fewest_cards(view: View) -> int:
    """Return the size of the smallest hand among the opponents who are still in."""
    fewest = 99
    for player in view.opponents:
        fewest = min(fewest, player.hand_size) if player.hand_size else fewest
    return fewest


def is_impossible(view: View) -> bool:
    """Return whether the claim needs cards that I hold, or that I put in the pile."""
    return view.count > view.unseen.count(view.rank) + view.unseen.count(JOKER)
