"""Cards and views written by hand, for a strategy's unit tests."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from bluffsim.sim.core.variant_like import VariantLike
from bluffsim.sim.engine.batch.game_kernels import GameKernels
from bluffsim.sim.errors import InputError
from bluffsim.sim.games.donut import GAME
from bluffsim.sim.games.donut.cards import ANIMAL, CLOTHING, DONUT, NO_PLACE, NUMBER, Card, Cards, Claim, Claims, Deck
from bluffsim.sim.games.donut.kernels.block import deck_from, deck_of, for_seat, of_seat
from bluffsim.sim.games.donut.rules import DonutRules
from bluffsim.sim.games.donut.view import Lives, PastTurn, Player, Responses, Turn, View
from bluffsim.sim.interactive import view_builder
from bluffsim.sim.util.text import quoted, suggest


def make_cards(cards: str | int | Iterable[str | int | Card], deck: str | Path = "assumed") -> Cards:
    """By number or animal: `make_cards("1 2 crocodile")`, or `make_cards([1, 2, 12])`. `deck` may name a CSV file."""
    return _cards(cards, deck_from(DonutRules.checked({"deck": deck, "players": 2})))


def _cards(cards: Any, deck: Deck) -> Cards:
    return Cards(sum({1 << _card(word, deck).place for word in view_builder.words(cards)}), deck)


def _card(word: object, deck: Deck) -> Card:
    return word if isinstance(word, Card) else Card(_claim(word, deck, NUMBER, ANIMAL, noun="card").value, deck)


def _claims(style: int, deck: Deck) -> Claims:
    return Claims(style, {CLOTHING: 0b111, DONUT: 0b11}.get(style, deck.cards), deck)


def _claim(word: object, deck: Deck, *styles: int, noun: str = "claim") -> Claim:
    if isinstance(word, Claim):
        return word
    styles = styles or (NUMBER, CLOTHING, ANIMAL, DONUT)
    known = {str(claim).casefold(): claim for style in reversed(styles) for claim in _claims(style, deck)}
    if (claim := known.get(str(word).casefold())) is None:
        raise InputError(f"{quoted(word)} is no {noun} here. {suggest(str(word), known)}")
    return claim


def _responses(given: Any, players: int) -> Responses:
    if isinstance(given, Responses):
        return given
    if not isinstance(given, Mapping):
        raise InputError("The responses are a dict from seat to answer, such as {2: HIGHER}.")
    return Responses(
        sum(for_seat(answer, view_builder.seat_of({"seat": at}, 0, players)) for at, answer in given.items())
    )


def make_view(
    decision: str,
    *,
    variant: VariantLike = "number-bluff",
    settings: Mapping[str, object] | None = None,
    players: int | None = None,
    seed: int = 0,
    **fields: Any,
) -> View:
    """A view for a decision: `make_view("guess", card=7, claim="hat", discards="1 2", speaker={"lives": 1})`.

    Give any of the view's fields; the others follow from them and from the rules. A card is its number or animal, a
    claim is what is said, and a player, or each turn of the `history`, is a dict. `seed` sets `luck` and `dice`.
    """
    view_builder.check_names(View, fields)
    rules, t = view_builder.empty_block(GAME, decision, variant, settings, players)
    deck, speaking = deck_of(t), decision in ("claim", "declare")
    given = _understood(fields, deck, t.players)
    history = given["history"] = _history(given.get("history", ()), _seats(given, decision, t.players)[1], rules, deck)
    every, discards = Cards(deck.cards, deck), given.get("discards", _since_the_shuffle(history, deck, t.players))
    style = given.get("style", given["claim"].style if "claim" in given else t.first_style)
    held = decision != "judge" and every - discards
    card = given.get("card", held[0] if held else Card(NO_PLACE, deck))
    if card in discards:
        raise InputError(f"My card, {card}, cannot be among the discards.")
    claims, true, unseen = _claims(style, deck), card.claims(style), every - discards - Cards(1 << card.place, deck)
    nothing = Claim(style, NO_PLACE, deck)
    people = _people(given, decision, rules.starting_lives)
    first = Turn(0, Claim(NUMBER, NO_PLACE, deck), Card(NO_PLACE, deck), 0, 0, Responses(0))
    last = Turn(*(getattr(history[-1], name) for name in vars(first))) if history else first
    usual = {
        **{"card": card, "style": style, "claims": claims, "truth": (true or claims).lowest, "lies": claims - true},
        **{"can_tell_truth": bool(true), "claim": nothing if speaking else (unseen.claims(style) or claims).lowest},
        **{"responses": Responses(0), "sound_seems_wrong": False, "deck": every, "discards": discards},
        **{"unseen": unseen, "turn": 1 + (history[-1].turn if history else len(discards))},
        "living": sum(player.lives > 0 for player in (people["me"], *people["opponents"])),
        "last_turn": view_builder.changed(last, given.pop("last_turn", {})),
        "rules": view_builder.changed(GameKernels.of(GAME).readers["rules"](t, 0, 0), given.pop("rules", {})),
    }
    return View(**usual | given | people | view_builder.private_view_fields(seed, given, rules))


def _understood(fields: Mapping[str, Any], deck: Deck, players: int) -> dict[str, Any]:
    """The fields, with whatever is written as text turned into cards and claims."""
    given = dict(fields)
    for name, thing in fields.items():
        if name == "card":
            given[name] = _card(thing, deck)
        elif name in ("deck", "discards", "unseen"):
            given[name] = _cards(thing, deck)
        elif name in ("claim", "truth"):
            given[name] = _claim(thing, deck)
        elif name in ("claims", "lies") and not isinstance(thing, Claims):
            said = [_claim(word, deck) for word in view_builder.words(thing)]
            given[name] = Claims(said[0].style if said else NUMBER, sum({1 << claim.value for claim in said}), deck)
        elif name == "responses":
            given[name] = _responses(thing, players)
        elif name == "last_turn" and isinstance(thing, Mapping):
            given[name] = _understood(thing, deck, players)
    return given


def _history(given: Any, speaker: int, rules: DonutRules, deck: Deck) -> tuple[PastTurn, ...]:
    """The turn has gone clockwise up to the speaker. Unless told, a claim was true and believed, and cost no life."""
    players, turns, lives = rules.players, list[PastTurn](), _lives(rules.starting_lives, rules.players)
    for back, entry in enumerate(view_builder.entries(PastTurn, "history", given), -len(given)):
        told = _understood(entry, deck, players)
        if "claim" not in told and not told.get("card"):
            raise InputError("In the history, a turn needs its claim or its card.")
        seat = view_builder.seat_of({"seat": told.get("speaker", (speaker + back) % players + 1)}, 0, players)
        guesser = view_builder.seat_of({"seat": told.get("guesser", (seat + 1) % players + 1)}, 0, players)
        card = told.get("card", Card(NO_PLACE, deck))
        claim = told.get("claim", Claim(NUMBER, card.place, deck))
        responses = told.get("responses", Responses(for_seat(told.get("guess", claim.believed), guesser)))
        losers = view_builder.seats(told.get("losers", ()), players)
        left = [max(of_seat(lives.by_seat, at) - (at + 1 in losers), 0) for at in range(players)]
        lives = _lives(told.get("lives", left), players)
        usual: dict[str, Any] = {
            "turn": turns[-1].turn + 1 if turns else 1,
            "claim": claim,
            "card": card,
            "responses": responses,
        }
        usual |= {"guess": of_seat(responses.by_seat, guesser), "discards": _cards([card] if card else [], deck)}
        people: dict[str, Any] = {"speaker": seat + 1, "guesser": guesser + 1, "losers": losers, "lives": lives}
        people |= {"declined": view_builder.seats(told.get("declined", ()), players)}
        people |= {"challenger": view_builder.seat_or_nobody(told.get("challenger", 0), players)}
        turns.append(PastTurn(**usual | told | people))
    return tuple(turns)


def _lives(given: Any, players: int) -> Lives:
    if isinstance(given, Lives):
        return given
    if not isinstance(given, list | tuple) or len(given) != players or not all(each in range(256) for each in given):
        raise InputError(f"A turn's lives are a list of {players} whole numbers, one for each seat.")
    return Lives(sum(for_seat(int(lives), seat) for seat, lives in enumerate(given)))


def _since_the_shuffle(history: Sequence[PastTurn], deck: Deck, players: int) -> Cards:
    discards = none = Cards(0, deck)
    for turn in history:
        discards |= turn.discards
        discards = none if len(discards) > deck.cards.bit_count() - players else discards
    return discards


def _record(history: Sequence[PastTurn], player: Player) -> Player:
    """With the counts of those turns. One whose card is forgotten was no lie, and had no right guess."""
    right = [(turn, turn.claim.answer_for(turn.card)) for turn in history if turn.card]
    lies = [(turn, answer) for turn, answer in right if turn.speaker == player.seat and answer != turn.claim.believed]
    return replace(
        player,
        claims=sum(turn.speaker == player.seat for turn in history),
        lies=len(lies),
        caught=sum(turn.responses.count(answer) > 0 for turn, answer in lies),
        guesses=sum(turn.responses.of(player) != 0 for turn in history),
        doubts=sum(player.seat in turn.doubters for turn in history),
        right_guesses=sum(turn.responses.of(player) == answer for turn, answer in right),
    )


def _seats(given: Mapping[str, Any], decision: str, players: int) -> tuple[int, int]:
    """Mine and the speaker's. I am seat 1. Another speaker is on my right, or one further round if I join or judge."""
    me = view_builder.seat_of(given.get("me"), 0, players)
    away = {"claim": 0, "declare": 0, "guess": 1, "challenge": 1}.get(decision, min(2, players - 1))
    return me, view_builder.seat_of(given.get("speaker"), (me - away) % players, players)


def _people(given: Mapping[str, Any], decision: str, lives: tuple[int, ...]) -> dict[str, Any]:
    players, history = len(lives), given["history"]
    me, speaker = _seats(given, decision, players)
    lives = tuple(of_seat(history[-1].lives.by_seat, seat) for seat in range(players)) if history else lives
    mine = {"declare": 1, "judge": 0}.get(decision, lives[me])
    table = [Player(seat + 1, mine if seat == me else lives[seat], 0, 0, 0, 0, 0, 0) for seat in range(players)]
    table = [_record(history, player) for player in table]
    named = [(me, given.get("me", {})), (speaker, given.get("speaker", {}))]
    table = view_builder.seated(table, me, given.get("opponents", ()), named)
    left = [(speaker + step) % players for step in range(1, players)]
    neighbour = view_builder.seat_of(
        given.get("neighbour"), next((at for at in left if table[at].lives), left[0]), players
    )
    table[neighbour] = view_builder.changed(table[neighbour], given.get("neighbour", {}))
    opponents = (*table[me + 1 :], *table[:me])
    return {"me": table[me], "speaker": table[speaker], "neighbour": table[neighbour], "opponents": opponents}
