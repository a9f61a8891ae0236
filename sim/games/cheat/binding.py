"""Connects Cheat to strategies: how each field of a view is read from a block, and how each answer is checked.

The engine finds `KERNELS` here through `GameKernels.of`.
"""

from collections.abc import Callable

from bluffsim.sim.compiler.jit import shared
from bluffsim.sim.compiler.values import from_record
from bluffsim.sim.engine.batch.game_kernels import Decision, GameKernels, opponents_reader
from bluffsim.sim.engine.hooks.rule_counters import seen_counters
from bluffsim.sim.games.cheat import counters as c
from bluffsim.sim.games.cheat.cards import JOKERS, Cards, Play, Ranks, carried, is_lie
from bluffsim.sim.games.cheat.critic_features import write_critic_features
from bluffsim.sim.games.cheat.kernels import history
from bluffsim.sim.games.cheat.kernels.block import CheatBlock, set_up
from bluffsim.sim.games.cheat.kernels.deal import replace_games
from bluffsim.sim.games.cheat.kernels.turn import advance
from bluffsim.sim.games.cheat.view import Move, PastTurn, Player, Rules, View

view_rules = from_record(Rules)


@shared
def unseen(t: CheatBlock, i: int, seat: int) -> Cards:
    """Return the cards that this seat cannot locate in game `i`."""
    return Cards(t.deck - t.hand[seat, i] - t.my_pile[seat, i] - t.known_out[seat, i] & (t.in_play[i] * 15 | JOKERS))


@shared
def player(t: CheatBlock, i: int, seat: int, other: int) -> Player:
    """Return what `seat` knows of the seat `other` in game `i`."""
    hand, counts = Cards(t.hand[seat, i]), t.counts
    gone = t.hand[other, i] == 0  # an empty hand is always seen
    announced, seen = max(t.size[other, i], 1), Cards(t.seen[seat, other, i]) & unseen(t, i, seat)
    return Player(
        other + 1,
        len(hand) if other == seat else 0 if gone else announced,
        hand if other == seat else seen,
        Cards(t.rumoured[other, i]),
        Ranks(t.claimed[other, i]),
        counts[c.PLAYS, other, i],
        counts[c.PASSES, other, i],
        counts[c.CALLED, other, i],
        counts[c.CAUGHT, other, i],
        counts[c.CHANCES, other, i],
        counts[c.CALLS, other, i],
        counts[c.RIGHT_CALLS, other, i],
    )


READERS: dict[str, Callable[[CheatBlock, int, int], object]] = {
    "hand": lambda t, i, seat: Cards(t.hand[seat, i]),
    "allowed": lambda t, i, seat: Ranks(t.allowed[i]),
    "may_pass": lambda t, i, seat: t.rules.passing & (t.lead[i] == 0),
    "is_lead": lambda t, i, seat: t.lead[i] != 0,
    "rank": lambda t, i, seat: t.rank[i] & 15,  # the mask shows the compiler that it is a rank
    "count": lambda t, i, seat: t.count[i],
    "is_last_play": lambda t, i, seat: t.emptied[i] != 0,
    "spotted_miscount": lambda t, i, seat: t.spotted[i] != 0,
    "pile_size": lambda t, i, seat: t.pile_size[i],
    "my_pile": lambda t, i, seat: Cards(t.my_pile[seat, i]),
    "pile_claims": lambda t, i, seat: Cards(t.pile_claims[i]),
    "unseen": lambda t, i, seat: unseen(t, i, seat),
    "in_play": lambda t, i, seat: Ranks(t.in_play[i]),
    "passes": lambda t, i, seat: t.passes[i],
    "turn": lambda t, i, seat: t.turns[i] + 1,
    "me": lambda t, i, seat: player(t, i, seat, seat),
    "mover": lambda t, i, seat: player(t, i, seat, t.mover),
    "opponents": opponents_reader(player, Player, CheatBlock),
    "stock_size": lambda t, i, seat: len(Cards(t.stock[i])),
    "counters": seen_counters,
    "players_in": lambda t, i, seat: t.players_in[i] & 15,
    "history": history.TURNS.reader(history.known_turn, PastTurn, CheatBlock),
    "moves": history.MOVES.reader(history.known_move, Move, CheatBlock),
    "rules": lambda t, i, seat: view_rules(t.rules),
}

REASONS = (
    "a pass is not allowed here",
    "that rank may not be claimed now",
    "a play needs at least one card",
    "it does not hold those cards",
    "the count claimed must be from 1 to rules.max_cards",
    "the cards laid differ from the count claimed by more than rules.miscount",
)


@shared
def play_fault(t: CheatBlock, i: int, seat: int, laid: int, rank: int, count: int) -> int:
    """Return 0 if the play is legal, or else the number, from 1, of its reason in `REASONS`."""
    hand, allowed = t.hand[seat, i], Ranks(t.allowed[i])
    may_pass, max_cards, miscount = t.rules.passing & (t.lead[i] == 0), t.rules.max_cards, t.rules.miscount
    fault = 6 if abs(len(Cards(laid)) - count) > miscount else 0
    fault = 5 if (count < 1) | (count > max_cards) else fault
    fault = 4 if carried(hand - laid, laid, hand) | (laid < 0) | (laid > hand) else fault
    fault = 3 if laid == 0 else fault
    fault = fault if rank in allowed else 2
    return (0 if may_pass else 1) if (laid == 0) & (rank == -1) & (count == 0) else fault


@shared
def play_words(play: Play) -> tuple[int, ...]:
    """Return a play as the integers that the block's columns store."""
    return play.cards.bits, play.rank, play.count


@shared
def seat_asked(t: CheatBlock, i: int) -> int:
    return t.seat


@shared
def is_asked(t: CheatBlock, who: int) -> bool:
    return who >= 0  # every lane asks the same seat


HIDDEN_STATE: dict[str, tuple[object, Callable[[CheatBlock, int, int], object]]] = {
    "lie": (bool, lambda t, i, seat: is_lie(Cards(t.laid[i]), t.said_rank[i], t.said_count[i])),  # not a pass
    "laid": (Cards, lambda t, i, seat: Cards(t.laid[i])),
    "pile": (Cards, lambda t, i, seat: Cards(t.pile[i])),
    "hands": (tuple[Cards, ...], READERS["hand"]),
}

KERNELS = GameKernels(
    block=CheatBlock,
    advance=advance,
    replace_games=replace_games,
    set_up=set_up,
    decisions=(
        Decision(
            "play",
            "Your play",
            returns=Play,
            expected="lay(cards, rank) or PASS",
            columns=("laid", "said_rank", "said_count"),
            encode=play_words,
            decode=lambda t, i: Play(Cards(t.laid[i]), t.said_rank[i], t.said_count[i]),
            fault=play_fault,
            reasons=REASONS,
            hides=("pile", "hands"),
            reveals=("lie", "laid"),
        ),
        Decision("doubt", "Call it?", is_call=bool, hides=tuple(HIDDEN_STATE)),
    ),
    view=View,
    readers=READERS,
    logs={"history": history.TURNS, "moves": history.MOVES},
    constants={Rules: lambda t: view_rules(t.rules)},
    seat_asked=seat_asked,
    is_asked=is_asked,
    hidden_state=HIDDEN_STATE,
    critic_features=write_critic_features,
)
