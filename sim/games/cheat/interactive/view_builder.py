"""Cards and views written by hand, for a strategy's unit tests."""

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
        raise InputError(f"{quoted(word)} is no card. Write 2 to 10, J, Q, K, A or joker, with spaces between.")
    return rank


def make_cards(cards: str | int | Iterable[str | int]) -> Cards:
    """`make_cards("2 2 10 K joker")`, or `make_cards([2, 2, 10, KING, JOKER])`."""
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
    """A view for `"play"` or `"doubt"`: `make_view("doubt", hand="2 2 K", rank="K", mover={"hand_size": 1})`.

    Give any of the view's fields; the others follow from them and from the rules. Cards and ranks may be written as
    text, and a player, or each turn of the `history`, as a dict. `seed` sets `luck` and `dice`.
    """
    view_builder.check_names(View, fields)
    chosen, t = view_builder.empty_block(GAME, decision, variant, settings, players)
    doubting, given = decision == "doubt", _understood(fields)
    rules: Rules = view_builder.changed(GameKernels.of(GAME).readers["rules"](t, 0, 0), given.pop("rules", {}))
    in_play, mine = given.get("in_play", Ranks(t.ranks)), given.get("my_pile", NO_CARDS)
    deck = Cards(t.deck).among(in_play) + Cards(t.deck).of(JOKER)
    hand = given.get("hand", Cards((deck - mine).ranks.bits))
    if extra := hand + mine - deck:
        raise InputError(f"The hand and my_pile hold cards that this game lacks: {extra}.")
    history = given["history"] = _history(given.get("history", ()), _seats(given, doubting, t.players)[1], t.players)
    given["moves"] = _moves(given.get("moves", ()), len(history), t.players)
    last = next((turn for turn in reversed(history) if not turn.passed), None)
    due = _following(last.rank, in_play, rules, False) or in_play if last else in_play
    rank = given.get("rank", given.get("allowed", due).lowest if doubting else last.rank if last else 0)
    count = given.get("count", last.count if last and not doubting else int(rank != 0))
    passes = len(list(takewhile(lambda turn: turn.passed, reversed(history))))
    turn = history[-1].turn + 1 if history else 1 + (rank != 0)
    is_lead = given.get("is_lead", rank == 0 and "allowed" not in given and not given.get("may_pass"))
    allowed = in_play if is_lead or rules.any_rank else _following(rank, in_play, rules, doubting)
    pile_size = given.get("pile_size", len(mine) + count + (chosen.undealt if chosen.leftover == "pile" else 0))
    stock_size = given.get("stock_size", chosen.undealt if chosen.leftover == "stock" else 0)
    aside = chosen.undealt if chosen.leftover == "aside" else 0
    usual: dict[str, Any] = {
        **{"hand": hand, "allowed": allowed, "may_pass": rules.passing and not is_lead, "is_lead": is_lead},
        **{"rank": rank, "count": count, "spotted_miscount": False, "pile_size": pile_size, "my_pile": mine},
        **{"unseen": deck - hand - mine, "in_play": in_play, "passes": passes, "turn": turn, "rules": rules},
        "stock_size": stock_size,
        "pile_claims": mine + Cards(max(min(count, 15 - mine.count(rank), pile_size - len(mine)), 0) << 4 * rank),
    }
    people = _people(given, doubting, t.players, hand, len(deck) - len(hand) - pile_size - stock_size - aside)
    usual["is_last_play"] = doubting and people["mover"].hand_size == 0
    return View(**usual | given | people | view_builder.private_view_fields(seed, given, chosen))


def _understood(fields: Mapping[str, Any]) -> dict[str, Any]:
    """The fields, with whatever is written as text turned into cards and ranks."""
    given = dict(fields)
    for name, thing in fields.items():
        if name in ("hand", "my_pile", "pile_claims", "unseen", "seen", "rumoured", "laid", "shown", "cards"):
            given[name] = make_cards(thing)
        elif name in ("allowed", "in_play", "claimed"):
            given[name] = make_cards(thing).ranks
        elif name == "rank" and thing != 0:
            given[name] = _rank(thing)
        elif name in ("me", "mover") and isinstance(thing, Mapping):
            given[name] = _understood(thing)
        elif name == "opponents" and isinstance(thing, list | tuple):
            given[name] = [_understood(one) if isinstance(one, Mapping) else one for one in thing]
    return given


def _following(rank: int, in_play: Ranks, rules: Rules, doubting: bool) -> Ranks:
    same = only(rank) & in_play
    if doubting:
        return same
    ways = ((in_play.above(rank), rules.goes_up), (in_play.below(rank), rules.goes_down), (same, rules.stays))
    return Cards(sum(ranks.bits for ranks, legal in ways if legal)).ranks


def _history(given: Any, mover: int, players: int) -> tuple[PastTurn, ...]:
    """The turn has gone clockwise up to the mover, and so has the chance to call."""
    turns: list[PastTurn] = []
    for back, told in enumerate(map(_understood, view_builder.entries(PastTurn, "history", given)), -len(given)):
        seat = view_builder.seat_of({"seat": told.get("mover", (mover + back) % players + 1)}, 0, players)
        others = [(seat + step) % players + 1 for step in range(1, players)]
        cards = told.get("shown") or told.get("laid", NO_CARDS)
        is_called = told.get("shown") or told.get("caught")
        caller = view_builder.seat_or_nobody(told.get("caller", others[0] if is_called else 0), players)
        if caller == seat + 1:
            raise InputError(f"In the history, seat {caller} calls its own play. Say who the mover was.")
        rank = told.get("rank", cards.ranks.lowest)
        count = told.get("count", len(cards) or int(rank != 0))
        if not rank and (count or caller):
            raise InputError("In the history, a play needs the rank that was claimed. A pass is an empty dict.")
        if caller and not cards:
            cards = as_claimed(Ranks(EVERY_RANK).above(rank).lowest if told.get("caught") else rank, count)
        caught = bool(caller and is_lie(cards, rank, count))
        asked = others[: others.index(caller)] if caller else others if count else []
        usual: dict[str, Any] = {
            "turn": turns[-1].turn + 1 if turns else 1,
            "rank": rank,
            "count": count,
            "caught": caught,
        }
        usual |= {"is_lead": not turns, "is_last_play": False, "spotted_miscount": False}
        usual |= {"laid": cards, "shown": cards if caller else NO_CARDS}
        taker = view_builder.seat_or_nobody(told.get("taker", seat + 1 if caught else caller), players)
        people: dict[str, Any] = {"mover": seat + 1, "caller": caller, "taker": taker}
        people["declined"] = view_builder.seats(told.get("declined", asked), players)
        turns.append(PastTurn(**usual | told | people))
    return tuple(turns)


def _moves(given: Any, turn: int, players: int) -> tuple[Move, ...]:
    moves = []
    for told in map(_understood, view_builder.entries(Move, "moves", given)):
        for end in ("source", "target"):
            if told.get(end) not in (PILE, STOCK, OUT, *range(1, players + 1)):
                raise InputError(f"A move needs a {end}: a seat from 1 to {players}, PILE, STOCK or OUT.")
        cards = told.get("cards", NO_CARDS)
        moves.append(Move(**{"turn": turn, "count": len(cards) or 1, "cards": cards} | told))
    return tuple(moves)


def _record(history: Sequence[PastTurn], seat: int) -> list[int]:
    """The counts of a `Player`."""
    own, calls = [turn for turn in history if turn.mover == seat], [turn for turn in history if turn.caller == seat]
    passes, declined = sum(turn.passed for turn in own), sum(seat in turn.declined for turn in history)
    of_plays = [len(own) - passes, passes, sum(turn.called for turn in own), sum(turn.caught for turn in own)]
    return [*of_plays, declined + len(calls), len(calls), sum(turn.caught for turn in calls)]


def _seats(given: Mapping[str, Any], doubting: bool, players: int) -> tuple[int, int]:
    """Mine and the mover's. I am seat 1, and the mover that I doubt is on my right."""
    me = view_builder.seat_of(given.get("me"), 0, players)
    mover = view_builder.seat_of(given.get("mover"), (me - doubting) % players, players)
    if doubting == (mover == me):
        raise InputError("The mover is an opponent in 'doubt', and myself in 'play'.")
    return me, mover


def _people(given: Mapping[str, Any], doubting: bool, players: int, hand: Cards, elsewhere: int) -> dict[str, Any]:
    """The others share the rest of the cards."""
    me, mover = _seats(given, doubting, players)
    table = []
    for seat in range(players):
        share = max((elsewhere + (seat - me - 1) % players) // (players - 1), 1)
        size = len(hand) if seat == me else 0 if seat == mover and given.get("is_last_play") else share
        record = _record(given["history"], seat + 1)
        table.append(Player(seat + 1, size, hand if seat == me else NO_CARDS, NO_CARDS, Ranks(0), *record))
    named = [(me, given.get("me", {})), (mover, given.get("mover", {}))]
    table = view_builder.seated(table, me, given.get("opponents", ()), named)
    return {"me": table[me], "mover": table[mover], "opponents": (*table[me + 1 :], *table[:me])}
