"""Builds Cheat's cards and views from short descriptions, for a strategy's unit tests.

`bluffsim.cheat` exports both.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from typing import Any

from bluffsim.sim.core.variant_like import VariantLike
from bluffsim.sim.engine.batch.game_kernels import GameKernels
from bluffsim.sim.errors import InputError
from bluffsim.sim.games.cheat import GAME
from bluffsim.sim.games.cheat.cards import (
    ACE,
    EVERY_RANK,
    JACK,
    JOKER,
    KING,
    NO_CARDS,
    QUEEN,
    Cards,
    Ranks,
    as_claimed,
    is_lie,
    only,
)
from bluffsim.sim.games.cheat.kernels.block import OUT, PILE, STOCK
from bluffsim.sim.games.cheat.rules import RANK_NAMES
from bluffsim.sim.games.cheat.view import Move, PastTurn, Player, Rules, View
from bluffsim.sim.interactive import view_builder
from bluffsim.sim.util.text import quoted

_RANKS = {name.lower(): rank for rank, name in RANK_NAMES.items()} | {str(rank): rank for rank in RANK_NAMES}
_RANKS |= {"t": 10, "jack": JACK, "queen": QUEEN, "king": KING, "ace": ACE}


def _rank(word: object) -> int:
    if (rank := _RANKS.get(str(word).lower())) is None:
        raise InputError(f"{quoted(word)} is not a card. Write 2 to 10, J, Q, K, A or joker, with spaces between.")
    return rank


def make_cards(cards: str | int | Iterable[str | int]) -> Cards:
    """Return the cards named in text or a list: `make_cards("2 2 10 K joker")` or `make_cards([2, 2, 10, KING])`."""
    try:
        return sum((Cards(1 << 4 * _rank(word)) for word in view_builder.words(cards)), NO_CARDS)
    except OverflowError:
        raise InputError("That is more cards of one rank than any game has.") from None


def make_view(
    decision: str,
    *,
    variant: VariantLike = "classic",
    settings: Mapping[str, object] | None = None,
    players: int | None = None,
    seed: int = 0,
    **fields: Any,
) -> View:
    """Return a view for the decision `"play"` or `"doubt"`, to test a strategy with.

    For example: `make_view("doubt", hand="2 2 K", rank="K", mover={"hand_size": 1})`.

    Give any of the view's fields, and the others are derived from them and from the rules. You may write cards and
    ranks as text, and a player or a turn of the `history` as a dict. `seed` sets `luck` and `dice`.
    """
    view_builder.check_names(View, fields)
    ruleset, t = view_builder.empty_block(GAME, decision, variant, settings, players)
    settings_used: Any = ruleset.rules
    doubting, specified = decision == "doubt", _parse_fields(fields)
    rules: Rules = view_builder.changed(GameKernels.of(GAME).readers["rules"](t, 0, 0), specified.pop("rules", {}))
    in_play, mine = specified.get("in_play", Ranks(t.ranks)), specified.get("my_pile", NO_CARDS)
    deck = Cards(t.deck).among(in_play) + Cards(t.deck).of(JOKER)
    hand = specified.get("hand", Cards((deck - mine).ranks.bits))
    if extra := hand + mine - deck:
        raise InputError(f"The hand and my_pile hold cards that this game lacks: {extra}.")
    history = specified["history"] = _history(
        specified.get("history", ()), _seats(specified, doubting, t.players)[1], t.players
    )
    specified["moves"] = _moves(specified.get("moves", ()), len(history), t.players)
    last = next((turn for turn in reversed(history) if not turn.passed), None)
    due = following(last.rank, in_play, rules, False) or in_play if last else in_play
    rank = specified.get("rank", specified.get("allowed", due).lowest if doubting else last.rank if last else 0)
    count = specified.get("count", last.count if last and not doubting else int(rank != 0))
    passes = len(list(takewhile(lambda turn: turn.passed, reversed(history))))
    turn = history[-1].turn + 1 if history else 1 + (rank != 0)
    is_lead = specified.get("is_lead", rank == 0 and "allowed" not in specified and not specified.get("may_pass"))
    allowed = in_play if is_lead or rules.any_rank else following(rank, in_play, rules, doubting)
    pile_size = specified.get(
        "pile_size", len(mine) + count + (settings_used.undealt if settings_used.leftover == "pile" else 0)
    )
    stock_size = specified.get("stock_size", settings_used.undealt if settings_used.leftover == "stock" else 0)
    aside = settings_used.undealt if settings_used.leftover == "aside" else 0
    defaults: dict[str, Any] = {
        **{"hand": hand, "allowed": allowed, "may_pass": rules.passing and not is_lead, "is_lead": is_lead},
        **{"rank": rank, "count": count, "spotted_miscount": False, "pile_size": pile_size, "my_pile": mine},
        **{"unseen": deck - hand - mine, "in_play": in_play, "passes": passes, "turn": turn, "rules": rules},
        "stock_size": stock_size,
        "pile_claims": mine + Cards(max(min(count, 15 - mine.count(rank), pile_size - len(mine)), 0) << 4 * rank),
    }
    player_fields = _players(
        specified, doubting, t.players, hand, len(deck) - len(hand) - pile_size - stock_size - aside
    )
    defaults["is_last_play"] = doubting and player_fields["mover"].hand_size == 0
    holders = sum(other.hand_size > 0 for other in player_fields["opponents"])
    defaults["players_in"] = 1 + holders + defaults["is_last_play"]
    private = view_builder.private_view_fields(seed, specified, settings_used)
    return view_builder.with_origin(View(**defaults | specified | player_fields | private), ruleset, decision)


def _parse_fields(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Return the fields, with any text converted to cards and ranks."""
    parsed = dict(fields)
    for name, value in fields.items():
        if name in ("hand", "my_pile", "pile_claims", "unseen", "seen", "rumoured", "laid", "shown", "cards"):
            parsed[name] = make_cards(value)
        elif name in ("allowed", "in_play", "claimed"):
            parsed[name] = make_cards(value).ranks
        elif name == "rank" and value != 0:
            parsed[name] = _rank(value)
        elif name in ("me", "mover") and isinstance(value, Mapping):
            parsed[name] = _parse_fields(value)
        elif name == "opponents" and isinstance(value, list | tuple):
            parsed[name] = [
                _parse_fields(opponent) if isinstance(opponent, Mapping) else opponent for opponent in value
            ]
    return parsed


def following(rank: int, in_play: Ranks, rules: Rules, doubting: bool) -> Ranks:
    """Return the ranks allowed after `rank`. In `doubt`, that is just the rank in question."""
    same = only(rank) & in_play
    if doubting:
        return same
    directions = ((in_play.above(rank), rules.goes_up), (in_play.below(rank), rules.goes_down), (same, rules.stays))
    return Cards(sum(ranks.bits for ranks, legal in directions if legal)).ranks


def _history(entries: Any, mover: int, players: int) -> tuple[PastTurn, ...]:
    """Build past turns from their descriptions. By default, turns and chances to call went clockwise up to `mover`."""
    turns: list[PastTurn] = []
    for back, entry in enumerate(map(_parse_fields, view_builder.entries(PastTurn, "history", entries)), -len(entries)):
        seat = view_builder.seat_of({"seat": entry.get("mover", (mover + back) % players + 1)}, 0, players)
        others = [(seat + step) % players + 1 for step in range(1, players)]
        cards = entry.get("shown") or entry.get("laid", NO_CARDS)
        is_called = entry.get("shown") or entry.get("caught")
        caller = view_builder.seat_or_nobody(entry.get("caller", others[0] if is_called else 0), players)
        if caller == seat + 1:
            raise InputError(f"In the history, seat {caller} calls its own play. Say who the mover was.")
        rank = entry.get("rank", cards.ranks.lowest)
        count = entry.get("count", len(cards) or int(rank != 0))
        if not rank and (count or caller):
            raise InputError("In the history, a play needs the rank that was claimed. A pass is an empty dict.")
        if caller and not cards:
            cards = as_claimed(Ranks(EVERY_RANK).above(rank).lowest if entry.get("caught") else rank, count)
        caught = bool(caller and is_lie(cards, rank, count))
        asked = others[: others.index(caller)] if caller else others if count else []
        defaults: dict[str, Any] = {
            "turn": turns[-1].turn + 1 if turns else 1,
            "rank": rank,
            "count": count,
            "caught": caught,
        }
        defaults |= {"is_lead": not turns, "is_last_play": False, "spotted_miscount": False}
        defaults |= {"laid": cards, "shown": cards if caller else NO_CARDS}
        taker = view_builder.seat_or_nobody(entry.get("taker", seat + 1 if caught else caller), players)
        seat_fields: dict[str, Any] = {"mover": seat + 1, "caller": caller, "taker": taker}
        seat_fields["declined"] = view_builder.seats(entry.get("declined", asked), players)
        turns.append(PastTurn(**defaults | entry | seat_fields))
    return tuple(turns)


def _moves(entries: Any, turn: int, players: int) -> tuple[Move, ...]:
    moves = []
    for entry in map(_parse_fields, view_builder.entries(Move, "moves", entries)):
        for end in ("source", "target"):
            if entry.get(end) not in (PILE, STOCK, OUT, *range(1, players + 1)):
                raise InputError(f"A move needs a {end}: a seat from 1 to {players}, PILE, STOCK or OUT.")
        cards = entry.get("cards", NO_CARDS)
        moves.append(Move(**{"turn": turn, "count": len(cards) or 1, "cards": cards} | entry))
    return tuple(moves)


def _record(history: Sequence[PastTurn], seat: int) -> list[int]:
    """Return this seat's counts from the history, in the order of the fields of `Player`."""
    own, calls = [turn for turn in history if turn.mover == seat], [turn for turn in history if turn.caller == seat]
    passes, declined = sum(turn.passed for turn in own), sum(seat in turn.declined for turn in history)
    of_plays = [len(own) - passes, passes, sum(turn.called for turn in own), sum(turn.caught for turn in own)]
    return [*of_plays, declined + len(calls), len(calls), sum(turn.caught for turn in calls)]


def _seats(specified: Mapping[str, Any], doubting: bool, players: int) -> tuple[int, int]:
    """Return the viewer's seat and the mover's, from 0. By default the viewer is 0, and doubts the seat before."""
    me = view_builder.seat_of(specified.get("me"), 0, players)
    mover = view_builder.seat_of(specified.get("mover"), (me - doubting) % players, players)
    if doubting == (mover == me):
        raise InputError("The mover must be an opponent in 'doubt', and the same seat as me in 'play'.")
    return me, mover


def _players(specified: Mapping[str, Any], doubting: bool, players: int, hand: Cards, elsewhere: int) -> dict[str, Any]:
    """Return the fields `me`, `mover` and `opponents`. By default, the opponents share `elsewhere` cards evenly."""
    me, mover = _seats(specified, doubting, players)
    table = []
    for seat in range(players):
        share = max((elsewhere + (seat - me - 1) % players) // (players - 1), 1)
        size = len(hand) if seat == me else 0 if seat == mover and specified.get("is_last_play") else share
        record = _record(specified["history"], seat + 1)
        table.append(Player(seat + 1, size, hand if seat == me else NO_CARDS, NO_CARDS, Ranks(0), *record))
    named = [(me, specified.get("me", {})), (mover, specified.get("mover", {}))]
    table = view_builder.seated(table, me, specified.get("opponents", ()), named)
    return {"me": table[me], "mover": table[mover], "opponents": (*table[me + 1 :], *table[:me])}
